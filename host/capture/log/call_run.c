#include "capture/log/call_run.h"

#include "capture/log/console_fast.h"

/* Where the fields of "~0x01234567(0x01234567)" are. */
#define CALLEE_AT 3
#define CALLER_AT 14

/* GCC and Clang use vector registers for these where the host has them. */
typedef uint64_t two_words __attribute__((vector_size(16)));
typedef uint8_t sixteen_bytes __attribute__((vector_size(16)));

/* As parse_hex8(), for two numbers at once. */
static inline bool parse_two_hex8(two_words chars, two_words *values)
{
	sixteen_bytes bytes = (sixteen_bytes)chars;
	sixteen_bytes is_digit = (sixteen_bytes)(bytes - '0' < 10);
	sixteen_bytes is_letter = (sixteen_bytes)((bytes | 0x20) - 'a' < 6);
	two_words valid = (two_words)(is_digit | is_letter);
	two_words n = (two_words)((bytes & 0x0f) + (is_letter & 9));

	n = (n << 4 | n >> 8) & 0x00ff00ff00ff00ff;
	n = (n << 8 | n >> 16) & 0x0000ffff0000ffff;
	*values = n << 16 | n >> 32;
	return (valid[0] & valid[1]) == UINT64_MAX;
}

/* It reads four bytes, so that one comparison is enough. */
static inline bool starts_with_three(const uint8_t *bytes, const char *three)
{
	return (read_le32(bytes) & 0xffffff) == read_le32((const uint8_t *)three);
}

/* Compiled once for each line ending. */
static inline __attribute__((always_inline)) bool
parse_lines(const char *at, size_t size, const char *ending, struct call_run *run)
{
	size_t ending_size = strlen(ending), line_size = PLAIN_CALL_SIZE + ending_size;
	size_t count = 0, limit = MIN(size / line_size, CALL_RUN_MAX);

	run->bytes = at;
	for (; count < limit; count++, at += line_size) {
		const uint8_t *bytes = (const uint8_t *)at;
		two_words chars = { read_le64(bytes + CALLEE_AT), read_le64(bytes + CALLER_AT) };
		two_words values;

		if (!starts_with_three(bytes, "~0x") ||
		    !starts_with_three(bytes + CALLER_AT - 3, "(0x") ||
		    at[PLAIN_CALL_SIZE - 1] != ')' ||
		    memcmp(at + PLAIN_CALL_SIZE, ending, ending_size) ||
		    !parse_two_hex8(chars, &values))
			break;
		run->records[count].callee = (uint32_t)values[0];
		run->records[count].caller = (uint32_t)values[1];
	}
	run->count = count;
	run->line_size = line_size;
	run->ending_size = ending_size;
	return count;
}

bool parse_call_run(const char *at, size_t size, struct call_run *run)
{
	return parse_lines(at, size, "\r\n", run) || parse_lines(at, size, "\n", run);
}
