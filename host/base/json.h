/*
 * A streaming JSON writer. Each function adds one value: a member of the open object or, where
 * `key` is NULL, an element of the open array. Keys are our own short words, and are not escaped.
 * The common functions are inline, because some views write millions of values.
 */
#pragma once

#include <stdio.h>

#include "base/put.h"
#include "base/util.h"

#define JSON_DEPTH_MAX 8
/* Room for a separator, a key of up to 32 bytes, and a number or a short string. */
#define JSON_ITEM_MAX 128

enum json_layout {
	JSON_INLINE, /* all on one line */
	JSON_LINES,  /* each member or element on its own line */
};

/* Initialise it as { .file = file }, with `compact` if wanted. */
struct json {
	FILE *file;
	bool compact; /* no indentation, and no blanks after commas and colons */

	bool needs_comma;
	bool only_comma; /* the next value needs a comma, and no new line */
	unsigned int depth;
	struct {
		char bracket;
		enum json_layout layout;
	} open[JSON_DEPTH_MAX + 1]; /* by depth, from 1 */
	size_t used;
	char buffer[4 * JSON_ITEM_MAX];
};

/* Internal. These write what goes before a value, and return where the value goes. */
char *json_put_separator(struct json *json);

__attribute__((always_inline)) static inline char *json_put_key(struct json *json, const char *key)
{
	bool only_comma = json->only_comma && json->used <= sizeof(json->buffer) - JSON_ITEM_MAX;
	char *at = likely(only_comma) ? put(json->buffer + json->used, ", ") - json->compact :
					json_put_separator(json);

	return key ? put(put(put(at, "\""), key), "\": ") - json->compact : at;
}

/* Internal. Writes a string value at `at`. */
void json_put_string(struct json *json, char *at, const char *text);

/* `bracket` is '{' or '['. */
void json_begin(struct json *json, const char *key, char bracket, enum json_layout layout);
/*
 * Closes the innermost object or array, and passes all the text so far to the file. The outermost
 * one ends with a newline. Write errors are left in the file, for ferror().
 */
void json_end(struct json *json);

/* `text` may hold any bytes: see quote.h. */
static inline void json_string(struct json *json, const char *key, const char *text)
{
	json_put_string(json, json_put_key(json, key), text);
}

/* For a short word of our own, which needs no escaping. */
__attribute__((always_inline)) static inline void json_word(struct json *json, const char *key,
							    const char *word)
{
	json->used = put(stpcpy(put(json_put_key(json, key), "\""), word), "\"") - json->buffer;
}

/* With 3 `decimals`, which is the most, 1250 becomes 1.250. */
__attribute__((always_inline)) static inline void json_fixed(struct json *json, const char *key,
							     uint64_t value, unsigned int decimals)
{
	json->used = put_fixed(json_put_key(json, key), value, decimals) - json->buffer;
}

#define json_number(json, key, value) json_fixed(json, key, value, 0)

void json_signed(struct json *json, const char *key, int64_t value);
/* `literal` is "true", "false" or "null". */
void json_literal(struct json *json, const char *key, const char *literal);
/* A member such as "pc": "0x1f". This `key` is escaped, so it may be a user's text. */
void json_hex(struct json *json, const char *key, uint64_t value);
