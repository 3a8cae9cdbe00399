/* Reads a table of symbols from nm, System.map or /proc/kallsyms. */
#include <ctype.h>
#include <elf.h>
#include <inttypes.h>

#include "base/text.h"
#include "image/internal.h"

#define SYMBOLS_MAX 4000000
/* How far the last function is taken to reach, when neither a size nor another symbol says. */
#define LAST_FUNCTION_SIZE 0x10000

struct entry {
	uint64_t address, size;
	bool sized;
	size_t digits;
	char type;
	char *name;
};

/* Takes a hex number of two digits or more, and the blanks after it. Returns its digits, or 0. */
static size_t take_number(char **cursor, uint64_t *value)
{
	char *start = *cursor + (strncasecmp(*cursor, "0x", 2) ? 0 : 2);
	size_t digits = hex_run_length(start);
	size_t blanks = strspn(start + digits, BLANKS);
	bool is_type_letter = digits == 1 && isalpha((unsigned char)**cursor);

	if (!digits || digits > 16 || !blanks || is_type_letter)
		return 0;
	*value = strtoull(start, NULL, 16);
	*cursor = start + digits + blanks;
	return digits;
}

static bool parse_entry(char *line, struct entry *entry)
{
	/* nm -A puts the file's name and a colon first. */
	char *colon = memrchr(line, ':', strcspn(line, BLANKS));

	if (colon)
		line = colon + 1;
	entry->digits = take_number(&line, &entry->address);
	if (!entry->digits)
		return false;
	entry->sized = take_number(&line, &entry->size);
	entry->type = line[0];
	if (!isalpha((unsigned char)line[0]) || !isblank((unsigned char)line[1]))
		return false;
	entry->name = line + 1 + strspn(line + 1, BLANKS);
	/* After a tab come nm -l's source line or a kernel module's name. */
	entry->name[strcspn(entry->name, "\t")] = '\0';
	return true;
}

static bool is_end_marker(const char *name)
{
	name += strspn(name, "_");
	return !strcasecmp(name, "etext") || !strcasecmp(name, "text_end");
}

static int add_entry(struct image *image, const struct entry *entry)
{
	struct image_internal *internal = image->internal;
	bool is_code = strchr("TtWw", entry->type) && !is_end_marker(entry->name);
	bool sized = is_code && entry->sized && entry->size;
	/* Other symbols get no size: they only end the function before them. */
	uint64_t size = sized ? entry->size : is_code ? LAST_FUNCTION_SIZE : 0;

	if (entry->name[0] == '$' || !strncmp(entry->name, ".L", 2) ||
	    strchr("AaNnUu", entry->type))
		return 0;

	char *name = strdup(entry->name);

	if (!name || !array_push(&internal->names, name)) {
		free(name);
		return ERR_MEMORY;
	}

	struct raw_symbol raw = {
		.symbol = { .name = name,
			    .start = entry->address,
			    .end = entry->address + size,
			    .local = entry->type == 't' },
		.sized = sized,
		.weak = tolower(entry->type) == 'w',
	};

	if (entry->digits > 8)
		image->pointer_size = 8;
	return array_push(&internal->symbols, raw) ? 0 : ERR_MEMORY;
}

static int read_entries(struct image *image, struct text *text)
{
	struct input *input = text->input;
	struct entry entry;
	char *line;
	int status;

	while ((status = text_line(text, &line)) > 0) {
		if (!parse_entry(line, &entry))
			continue;
		if (image->internal->symbols.count == SYMBOLS_MAX)
			return diag_fail(input->diag, ERR_LIMIT,
					 "%s: line %" PRIu64 ": more than %d symbols", input->name,
					 text->line_number, SYMBOLS_MAX);
		if (add_entry(image, &entry))
			return diag_no_memory(input->diag);
	}
	if (status < 0)
		return status;
	if (symbols_find_functions(image))
		return diag_no_memory(input->diag);
	if (!image->function_count)
		return diag_fail(input->diag, ERR_FORMAT,
				 "%s: no functions in %" PRIu64
				 " line%s; expected nm's output, such as '00100130 T main'",
				 input->name, text->line_number, plural(text->line_number));
	return 0;
}

int image_read_symbols(struct input *input, struct image **image)
{
	const uint8_t *start;
	struct text text;

	*image = NULL;
	if (input_peek(input, SELFMAG, &start) >= SELFMAG && !memcmp(start, ELFMAG, SELFMAG))
		return diag_fail(input->diag, ERR_FORMAT,
				 "%s: is an ELF file, not a symbol table; give it with -e",
				 input->name);
	*image = image_new(input->name);
	if (!*image)
		return diag_no_memory(input->diag);
	(*image)->pointer_size = 4;

	int err = text_open(&text, input);

	if (!err)
		err = read_entries(*image, &text);
	text_close(&text);
	if (err) {
		image_close(*image);
		*image = NULL;
	}
	return err;
}
