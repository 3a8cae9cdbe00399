/* uthash, set up so that running out of memory is an error and not an exit. */
#pragma once

#define HASH_NONFATAL_OOM 1
#ifdef __clang_analyzer__
/* The analyser takes the bytes of a struct for garbage when they are hashed one by one. */
#define HASH_FUNCTION(key, size, hash) ((hash) = (size))
#endif
#include <uthash.h>

/* Whether HASH_ADD found the memory to add `item`. */
#define HASH_ADDED(item) ((item)->hh.tbl != NULL)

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
