#include "base/json.h"

#include <assert.h>

#include "base/quote.h"

#define SHORT_STRING_MAX 48

static void flush(struct json *json, const char *end)
{
	fwrite_unlocked(json->buffer, 1, end - json->buffer, json->file);
	json->used = 0;
}

/* Where to write next, with room for JSON_ITEM_MAX bytes. */
static char *make_room(struct json *json)
{
	if (unlikely(json->used > sizeof(json->buffer) - JSON_ITEM_MAX))
		flush(json, json->buffer + json->used);
	return json->buffer + json->used;
}

static char *put_newline(const struct json *json, char *at)
{
	*at++ = '\n';
	for (unsigned int i = 0; !json->compact && i < json->depth; i++)
		at = put(at, "  ");
	return at;
}

char *json_put_separator(struct json *json)
{
	char *at = make_room(json);
	bool has_lines = json->open[json->depth].layout == JSON_LINES;

	if (json->needs_comma)
		at = put(at, ", ") - (has_lines | json->compact);
	json->needs_comma = true;
	json->only_comma = !has_lines;
	return has_lines ? put_newline(json, at) : at;
}

/* Short text that needs no escaping, which is nearly all, stays in the buffer. */
void json_put_string(struct json *json, char *at, const char *text)
{
	size_t size = 0;

	for (char c; is_plain_ascii(c = text[size]) && size < SHORT_STRING_MAX; size++)
		at[size + 1] = c;
	if (text[size]) {
		flush(json, at);
		quote_json(json->file, text);
		return;
	}
	at[0] = at[size + 1] = '"';
	json->used = at + size + 2 - json->buffer;
}

void json_begin(struct json *json, const char *key, char bracket, enum json_layout layout)
{
	char *at = json_put_key(json, key);

	assert(json->depth < JSON_DEPTH_MAX);
	*at = bracket;
	json->used = at + 1 - json->buffer;
	json->needs_comma = json->only_comma = false;
	json->open[++json->depth].bracket = bracket;
	json->open[json->depth].layout = layout;
}

void json_end(struct json *json)
{
	char *at = make_room(json);
	unsigned int closed = json->depth--;

	/* An empty array or object inside another stays on one line. */
	if (json->open[closed].layout == JSON_LINES && (json->needs_comma || !json->depth))
		at = put_newline(json, at);
	*at++ = json->open[closed].bracket == '[' ? ']' : '}';
	json->needs_comma = json->depth;
	json->only_comma = false;
	flush(json, json->depth ? at : put(at, "\n"));
}

void json_literal(struct json *json, const char *key, const char *literal)
{
	json->used = put(json_put_key(json, key), literal) - json->buffer;
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	json_string(json, NULL, key);

	char *at = put(make_room(json), json->compact ? ":\"0x" : ": \"0x");

	json->used = put(put_hex(at, value, 1), "\"") - json->buffer;
}

void json_signed(struct json *json, const char *key, int64_t value)
{
	char *at = put(json_put_key(json, key), "-") - (value >= 0);

	json->used = put_decimal(at, value < 0 ? -(uint64_t)value : (uint64_t)value) - json->buffer;
}
