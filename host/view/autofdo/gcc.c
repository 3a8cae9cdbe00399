#include "view/autofdo/autofdo.h"

#define MAGIC                0x67636461 /* "gcda" */
#define VERSION              2
#define TAG_NAMES            0xaa000000
#define TAG_FUNCTIONS        0xac000000
#define TAG_MODULES          0xae000000
#define HISTOGRAM_OF_CALLEES 7

/* With no file it only counts bytes, for the length that comes before each section. */
struct writer {
	FILE *file;
	uint32_t size;
};

static void put_bytes(struct writer *writer, const void *bytes, size_t size)
{
	if (writer->file)
		fwrite(bytes, 1, size, writer->file);
	writer->size += size;
}

static void put32(struct writer *writer, uint32_t value)
{
	const uint8_t bytes[] = { value, value >> 8, value >> 16, value >> 24 };

	put_bytes(writer, bytes, sizeof(bytes));
}

static void put64(struct writer *writer, uint64_t value)
{
	put32(writer, value);
	put32(writer, value >> 32);
}

/* Since GCC 12 a string's length counts bytes, and no padding follows it. */
static void put_string(struct writer *writer, const char *text)
{
	put32(writer, strlen(text) + 1);
	put_bytes(writer, text, strlen(text) + 1);
}

static void put_names(struct writer *writer, const struct samples *samples)
{
	put32(writer, HASH_COUNT(samples->names) + 1);
	put_string(writer, ""); /* GCC takes index 0 for no name */
	for (const struct sample_name *name = samples->names; name; name = name->hh.next)
		put_string(writer, name->text);
}

static void put_location(struct writer *writer, const struct sample *sample)
{
	put32(writer, (uint32_t)sample->key.offset << 16 | sample->key.discriminator);
}

static void put_line(struct writer *writer, const struct sample *line)
{
	put_location(writer, line);
	put32(writer, line->children.count);
	put64(writer, line->count);
	for (size_t i = 0; i < line->children.count; i++) {
		put32(writer, HISTOGRAM_OF_CALLEES);
		put64(writer, line->children.items[i]->key.name->index);
		put64(writer, line->children.items[i]->count);
	}
}

/*
 * Up to version 12, GCC drops the discriminators and keeps the last count of each line. So the
 * highest goes last: a loop must not get the count of its initialisation.
 */
static void put_lines(struct writer *writer, struct sample *const *lines, size_t count)
{
	for (size_t first = 0, end; first < count; first = end) {
		size_t highest = first;

		for (end = first; end < count && lines[end]->key.offset == lines[first]->key.offset;
		     end++)
			if (lines[end]->count > lines[highest]->count)
				highest = end;
		for (size_t i = first; i < end; i++)
			if (i != highest)
				put_line(writer, lines[i]);
		put_line(writer, lines[highest]);
	}
}

static void put_function(struct writer *writer, const struct sample *function)
{
	size_t lines = sample_line_count(function);

	put32(writer, function->key.name->index);
	put32(writer, lines);
	put32(writer, function->children.count - lines);
	put_lines(writer, function->children.items, lines);
	for (size_t i = lines; i < function->children.count; i++) {
		put_location(writer, function->children.items[i]);
		put_function(writer, function->children.items[i]);
	}
}

static void put_functions(struct writer *writer, const struct samples *samples)
{
	put32(writer, samples->root.children.count);
	for (size_t i = 0; i < samples->root.children.count; i++) {
		put64(writer, samples->root.children.items[i]->count);
		put_function(writer, samples->root.children.items[i]);
	}
}

static void put_section(struct writer *writer, uint32_t tag,
			void (*put)(struct writer *, const struct samples *),
			const struct samples *samples)
{
	struct writer measure = { 0 };

	put(&measure, samples);
	put32(writer, tag);
	put32(writer, measure.size);
	put(writer, samples);
}

void autofdo_write_gcc(FILE *file, const struct samples *samples)
{
	struct writer writer = { .file = file };

	put32(&writer, MAGIC);
	put32(&writer, VERSION);
	put32(&writer, 0);
	put_section(&writer, TAG_NAMES, put_names, samples);
	put_section(&writer, TAG_FUNCTIONS, put_functions, samples);
	put32(&writer, TAG_MODULES);
	put32(&writer, sizeof(uint32_t));
	put32(&writer, 0); /* the number of modules */
}
