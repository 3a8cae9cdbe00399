/* Small helpers for arrays and bytes. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h> /* MIN, MAX */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define COMPARE(a, b)     (((a) > (b)) - ((a) < (b)))
#define likely(x)         __builtin_expect(!!(x), 1)
#define unlikely(x)       __builtin_expect(!!(x), 0)

/* Fuzzing builds get small limits, so that short inputs reach them. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define SMALLER_IF_FUZZING(usual, small) (small)
#else
#define SMALLER_IF_FUZZING(usual, small) (usual)
#endif

/* A growing array. All zero is an empty one. Free `items` when done. */
#define ARRAY(type)                      \
	struct {                         \
		__typeof__(type) *items; \
		size_t count, capacity;  \
	}

/* Makes room for `wanted` items, the new ones zeroed. False if memory ran out. */
#define array_reserve(array, wanted)                                                              \
	((wanted) <= (array)->capacity || array_grow(&(array)->items, &(array)->capacity, wanted, \
						     sizeof(__typeof__(*(array)->items))))

/* False if memory ran out. */
#define array_push(array, ...)                       \
	(array_reserve(array, (array)->count + 1) && \
	 ((array)->items[(array)->count++] = (__VA_ARGS__), true))

/* Appends a new zeroed object to an array of pointers, and returns it. NULL if memory ran out. */
#define array_push_new(array)                                                                     \
	(array_reserve(array, (array)->count + 1) &&                                              \
			 ((array)->items[(array)->count] = calloc(1, sizeof(**(array)->items))) ? \
		 (array)->items[(array)->count++] :                                               \
		 NULL)

/* Binary search: the first `index` below `count` for which `is_before` is false; or `count`. */
#define PARTITION_POINT(index, count, is_before)                                                 \
	({                                                                                       \
		size_t low_ = 0;                                                                 \
		for (size_t high_ = (count), index; (index) = (low_ + high_) / 2, low_ < high_;) \
			(is_before) ? (low_ = (index) + 1) : (high_ = (index));                  \
		low_;                                                                            \
	})

#define array_sort(array, compare)                                              \
	((array)->count ? qsort((array)->items, (array)->count,                 \
				sizeof(__typeof__(*(array)->items)), compare) : \
			  (void)0)

/* Sorts an ARRAY, and merges items that compare equal into the first with add(&sum, &item). */
#define array_merge(array, compare, add)                                        \
	do {                                                                    \
		__typeof__((array)->items) items_ = (array)->items;             \
		size_t kept_ = 0;                                               \
		array_sort(array, compare);                                     \
		for (size_t i_ = 0; i_ < (array)->count; i_++) {                \
			if (kept_ && !compare(&items_[kept_ - 1], &items_[i_])) \
				add(&items_[kept_ - 1], &items_[i_]);           \
			else                                                    \
				items_[kept_++] = items_[i_];                   \
		}                                                               \
		(array)->count = kept_;                                         \
	} while (0)

static inline bool array_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t size)
{
	size_t grown = MAX(wanted, *capacity * 2 + 8);
	char *items;

	memcpy(&items, items_pointer, sizeof(items));
	items = reallocarray(items, grown, size);
	if (!items)
		return false;
	memset(items + *capacity * size, 0, (grown - *capacity) * size);
	memcpy(items_pointer, &items, sizeof(items));
	*capacity = grown;
	return true;
}

static inline uint16_t read_le16(const uint8_t *bytes)
{
	return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t read_le32(const uint8_t *bytes)
{
	return read_le16(bytes) | (uint32_t)read_le16(bytes + 2) << 16;
}

static inline uint64_t read_le64(const uint8_t *bytes)
{
	return read_le32(bytes) | (uint64_t)read_le32(bytes + 4) << 32;
}

static inline uint64_t read_uint(const uint8_t *bytes, size_t size, bool big_endian)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[big_endian ? i : size - 1 - i];
	return value;
}

/* The value of a hex digit of either case, or -1. */
static inline int hex_digit(int c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* The same for a character that is known to be a hex digit. It needs no branch. */
static inline int hex_value(char digit)
{
	return (digit & 15) + 9 * (digit >> 6);
}

/* How many hex digits `text` starts with. */
static inline size_t hex_run_length(const char *text)
{
	size_t length = 0;

	while (isxdigit((uint8_t)text[length]))
		length++;
	return length;
}

/* Undoes zigzag encoding, which has the sign in bit 0. */
static inline int64_t unfold_sign(uint64_t value)
{
	return (int64_t)(value >> 1 ^ -(value & 1));
}
