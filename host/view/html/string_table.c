#include "view/html/string_table.h"

struct numbered_string {
	UT_hash_handle hh;
	uint32_t number;
	char text[];
};

uint32_t string_table_add(struct string_table *table, const char *text)
{
	struct numbered_string *string;

	if (!text)
		return 0;

	size_t size = strlen(text);

	HASH_FIND(hh, table->by_text, text, size, string);
	if (!string && HASH_COUNT(table->by_text) < STRING_TABLE_MAX) {
		string = HASH_ADD_NEW(table->by_text, text, text, size);
		if (string)
			string->number = HASH_COUNT(table->by_text);
		table->ran_out_of_memory |= !string;
	}
	return string ? string->number : 0;
}

void string_table_write(const struct string_table *table, struct json *json, const char *key)
{
	json_begin(json, key, '[', JSON_INLINE);
	json_string(json, NULL, "");
	for (const struct numbered_string *string = table->by_text; string;
	     string = string->hh.next)
		json_string(json, NULL, string->text);
	json_end(json);
}

void string_table_free(struct string_table *table)
{
	HASH_RELEASE(table->by_text, free);
}
