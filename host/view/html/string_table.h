/* Numbers the strings that a page repeats, such as paths, so that each is written once. */
#pragma once

#include "base/hash.h"
#include "base/json.h"

/* Labels can combine two names that a capture gives, so their number needs a limit. */
#define STRING_TABLE_MAX 65536

/* All zero is empty. */
struct string_table {
	struct numbered_string *by_text;
	bool ran_out_of_memory;
};

/* Numbers count from 1. 0 is the empty string, and stands for NULL and for what did not fit. */
uint32_t string_table_add(struct string_table *table, const char *text);
void string_table_write(const struct string_table *table, struct json *json, const char *key);
void string_table_free(struct string_table *table);
