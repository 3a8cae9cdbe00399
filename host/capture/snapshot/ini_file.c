#include "capture/snapshot/snapshot.h"

#include <ctype.h>
#include <ini.h>
#include <inttypes.h>

#include "base/text.h"

struct ini_parse {
	struct ini_file *file;
	struct text text;
	/* inih's lines are short, so it is given only the key, and the value waits here. */
	const char *value;
	int err;
};

/* Removes a trailing comment, blanks and quotation marks. */
static const char *unquoted_value(char *value)
{
	char *end;

	for (end = value;
	     *end && !(strchr(";#", *end) && end > value && isblank((uint8_t)end[-1]));)
		end++;
	value = text_clean(value, end - value);
	end = value + strlen(value);
	if (end - value < 2 || value[0] != '"' || end[-1] != '"')
		return value;
	end[-1] = '\0';
	return value + 1;
}

static char *next_line(char *buffer, int size, void *ctx)
{
	struct ini_parse *parse = ctx;
	const struct input *input = parse->text.input;
	char *line, *equals;

	if (parse->err)
		return NULL;

	int got;

	if (MAX(input->size, input->offset) > INI_FILE_SIZE_MAX ||
	    parse->file->entries.count > INI_FILE_ENTRIES_MAX)
		got = diag_fail(
			input->diag, ERR_LIMIT,
			"%s: too large for an .ini file: the limits are %d MiB and %d entries",
			input->name, INI_FILE_SIZE_MAX >> 20, INI_FILE_ENTRIES_MAX);
	else
		got = text_line(&parse->text, &line);
	if (got <= 0) {
		parse->err = got;
		return NULL;
	}
	equals = line[0] == '[' ? NULL : strchr(line, '=');
	parse->value = equals ? unquoted_value(equals + 1) : NULL;
	/* A colon would end a key for inih, and TRCIDR0(id:0x78) has one in parentheses. */
	if (equals)
		line[strcspn(line, "(=")] = '\0';
	snprintf(buffer, size, "%.*s%s", size - 3, line, equals ? "=" : "");
	return buffer;
}

static char *trimmed_copy(const char *text)
{
	size_t size;

	text += strspn(text, " \t");
	for (size = strlen(text); size && isblank((uint8_t)text[size - 1]);)
		size--;
	return strndup(text, size);
}

static int add_entry(void *ctx, const char *section, const char *key, const char *value)
{
	struct ini_parse *parse = ctx;
	struct ini_file *file = parse->file;

	if (!array_reserve(&file->entries, file->entries.count + 1)) {
		parse->err = diag_no_memory(parse->text.input->diag);
		return 0;
	}

	struct ini_entry *entry = &file->entries.items[file->entries.count++];

	entry->section = trimmed_copy(section);
	entry->key = strdup(key);
	entry->value = strdup(parse->value ? parse->value : value);
	entry->line = parse->text.line_number;
	if (!entry->section || !entry->key || !entry->value)
		parse->err = diag_no_memory(parse->text.input->diag);
	return 1;
}

int ini_file_read(struct ini_file *file, struct input *input)
{
	struct ini_parse parse = { .file = file };

	*file = (struct ini_file){ .name = strdup(input->name) };
	if (!file->name)
		return diag_no_memory(input->diag);
	parse.err = text_open(&parse.text, input);
	ini_parse_stream(next_line, &parse, add_entry, &parse);
	text_close(&parse.text);
	return parse.err;
}

void ini_file_free(struct ini_file *file)
{
	for (size_t i = 0; i < file->entries.count; i++) {
		free(file->entries.items[i].section);
		free(file->entries.items[i].key);
		free(file->entries.items[i].value);
	}
	free(file->entries.items);
	free(file->name);
	*file = (struct ini_file){ 0 };
}

const struct ini_entry *ini_file_next(const struct ini_file *file, const char *section,
				      const struct ini_entry *previous)
{
	for (size_t i = previous ? previous - file->entries.items + 1 : 0; i < file->entries.count;
	     i++) {
		if (!strcasecmp(file->entries.items[i].section, section))
			return &file->entries.items[i];
	}
	return NULL;
}

const struct ini_entry *ini_file_find(const struct ini_file *file, const char *section,
				      const char *key)
{
	ini_file_for_each(entry, file, section) {
		if (!strcasecmp(entry->key, key))
			return entry;
	}
	return NULL;
}

const char *ini_file_value(const struct ini_file *file, const char *section, const char *key)
{
	const struct ini_entry *entry = ini_file_find(file, section, key);

	return entry ? entry->value : "";
}

int ini_file_number(const struct ini_file *file, const struct ini_entry *entry, struct diag *diag,
		    uint64_t *number)
{
	if (text_to_number(entry->value, strncasecmp(entry->value, "0x", 2) ? 10 : 16, UINT64_MAX,
			   number))
		return 0;
	return diag_fail(diag, ERR_FORMAT, "%s:%" PRIu64 ": %s should be a number, not '%s'",
			 file->name, entry->line, entry->key, entry->value);
}
