/* uthash, set up so that running out of memory is an error and not an exit. */
#pragma once

#include "base/util.h"

/* uthash's own function takes a byte at a time, and most keys here are a few words. */
static inline unsigned int hash_of_key(const void *key, size_t size)
{
	const uint8_t *bytes = key;
	uint64_t hash = size;

	for (; size >= sizeof(hash); size -= sizeof(hash), bytes += sizeof(hash)) {
		hash = (hash ^ read_le64(bytes)) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return (hash ^ read_uint(bytes, size, false)) * 0xff51afd7ed558ccd >> 32;
}

#define HASH_NONFATAL_OOM 1
#ifdef __clang_analyzer__
/* The analyser takes the bytes of a struct for garbage when they are hashed one by one. */
#define HASH_FUNCTION(key, size, hash) ((hash) = (size))
#else
#define HASH_FUNCTION(key, size, hash) ((hash) = hash_of_key(key, size))
#endif
#include <uthash.h>

/* Whether HASH_ADD found the memory to add `item`. */
#define HASH_ADDED(item) ((item)->hh.tbl != NULL)

/*
 * Adds a new item, zeroed but for the key in its member `field`, and returns it. NULL if memory ran
 * out. The member may be a flexible array, which then ends with a NUL.
 */
#define HASH_ADD_NEW(head, field, key, size)                                                     \
	({                                                                                       \
		__typeof__(head) new_ = calloc(                                                  \
			1, MAX(sizeof(*new_), offsetof(__typeof__(*new_), field) + (size) + 1)); \
		if (new_) {                                                                      \
			memcpy(&new_->field, key, size);                                         \
			HASH_ADD(hh, head, field, size, new_);                                   \
		}                                                                                \
		new_ && !HASH_ADDED(new_) ? (free(new_), NULL) : new_;                           \
	})

/* Empties a table, calling release() on each item. */
#define HASH_RELEASE(head, release)                              \
	do {                                                     \
		__typeof__(head) item_ = (head);                 \
		HASH_CLEAR(hh, head);                            \
		while (item_) {                                  \
			__typeof__(head) next_ = item_->hh.next; \
			release(item_);                          \
			item_ = next_;                           \
		}                                                \
	} while (0)
