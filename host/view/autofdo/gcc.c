#include "view/autofdo/autofdo.h"

#define MAGIC                0x67636461 /* "gcda" */
#define TAG_SUMMARY          0xa8000000
#define TAG_NAMES            0xaa000000
#define TAG_FUNCTIONS        0xac000000
#define TAG_MODULES          0xae000000
#define HISTOGRAM_OF_CALLEES 7
#define NO_FILE              0xffffffff
#define MILLION              1000000

/* With no file it only counts bytes, for the length that comes before each section. */
struct writer {
	FILE *file;
	unsigned int version;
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

static void put_name(struct writer *writer, const char *name)
{
	put_string(writer, name);
	if (writer->version >= 3)
		put32(writer, NO_FILE);
}

static void put_names(struct writer *writer, const struct samples *samples)
{
	if (writer->version >= 3)
		put32(writer, 0); /* the number of source files */
	put32(writer, HASH_COUNT(samples->names) + 1);
	put_name(writer, ""); /* GCC takes index 0 for no name */
	for (const struct sample_name *name = samples->names; name; name = name->hh.next)
		put_name(writer, name->text);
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
		if (writer->version >= 3)
			put64(writer, 0); /* when it first ran: not known */
		put_function(writer, samples->root.children.items[i]);
	}
}

static void put_section(struct writer *writer, uint32_t tag,
			void (*put)(struct writer *, const struct samples *),
			const struct samples *samples)
{
	struct writer measure = { .version = writer->version };

	put(&measure, samples);
	put32(writer, tag);
	put32(writer, measure.size);
	put(writer, samples);
}

static int highest_first(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* For each share of the total, the lowest count among the hottest lines that make it up. */
static void put_cutoffs(struct writer *writer, const uint64_t *counts, size_t count, uint64_t total)
{
	/* In millionths. GCC expects these sixteen. */
	static const uint32_t cutoffs[] = { 10000,  100000, 200000, 300000, 400000, 500000,
					    600000, 700000, 800000, 900000, 950000, 990000,
					    999000, 999900, 999990, 999999 };
	uint64_t sum = 0, lowest = 0;
	size_t taken = 0;

	put64(writer, ARRAY_SIZE(cutoffs));
	for (size_t i = 0; i < ARRAY_SIZE(cutoffs); i++) {
		uint64_t share =
			total / MILLION * cutoffs[i] + total % MILLION * cutoffs[i] / MILLION;

		while (taken < count && (!taken || sum < share || counts[taken] == lowest)) {
			lowest = counts[taken++];
			sum += lowest;
		}
		put32(writer, cutoffs[i]);
		put64(writer, lowest);
		put64(writer, taken);
	}
}

/* GCC sets its threshold for hot code by this. False if memory ran out. */
static bool put_summary(struct writer *writer, const struct samples *samples)
{
	ARRAY(uint64_t) counts = { 0 };
	uint64_t most_entries = 0;

	if (!array_reserve(&counts, (size_t)HASH_COUNT(samples->index) + 1))
		return false;
	for (const struct sample *sample = samples->index; sample; sample = sample->hh.next)
		if (sample->key.kind == SAMPLE_LINE)
			counts.items[counts.count++] = sample->count;
		else if (sample->key.parent == &samples->root)
			most_entries = MAX(most_entries, sample->count);
	array_sort(&counts, highest_first);
	put32(writer, TAG_SUMMARY);
	put64(writer, samples->root.total);
	put64(writer, counts.count ? counts.items[0] : 0);
	put64(writer, most_entries);
	put64(writer, counts.count);
	put64(writer, samples->root.children.count);
	put_cutoffs(writer, counts.items, counts.count, samples->root.total);
	free(counts.items);
	return true;
}

int autofdo_write_gcc(FILE *file, const struct samples *samples, unsigned int version)
{
	struct writer writer = { .file = file, .version = version };

	put32(&writer, MAGIC);
	put32(&writer, version);
	put32(&writer, 0);
	if (version >= 3 && !put_summary(&writer, samples))
		return ERR_MEMORY;
	put_section(&writer, TAG_NAMES, put_names, samples);
	put_section(&writer, TAG_FUNCTIONS, put_functions, samples);
	put32(&writer, TAG_MODULES);
	put32(&writer, sizeof(uint32_t));
	put32(&writer, 0); /* the number of modules */
	return 0;
}
