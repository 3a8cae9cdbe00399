/* A log gives the same items whether its records come in runs or one by one. */
#include <inttypes.h>
#include <stdio.h>

#include "base/util.h"
#include "capture/log/call_run.h"
#include "support/unit.h"

struct listing {
	FILE *file;
	size_t in_runs;
};

static int list_item(void *ctx, const struct console_item *item)
{
	FILE *file = ((struct listing *)ctx)->file;

	fprintf(file, "%d %" PRIu64 " %zu %zu ", item->kind, item->line, item->size,
		item->ending_size);
	fwrite(item->bytes, 1, item->size, file);
	if (item->kind == CONSOLE_CALL || item->kind == CONSOLE_REPEATED_CALL)
		fprintf(file, " %" PRIx64 " %" PRIx64 " %u\n", item->call.callee, item->call.caller,
			item->call.digits);
	return 0;
}

static int list_run(void *ctx, const struct call_run *run)
{
	((struct listing *)ctx)->in_runs += run->count;
	for (size_t i = 0; i < run->count; i++) {
		const struct console_item item = call_run_item(run, i);

		list_item(ctx, &item);
	}
	return 0;
}

/* Returns how many records came in runs. */
static size_t compare(const char *log, size_t size)
{
	struct listing listing = { 0 };
	char *texts[2];
	size_t sizes[2];

	for (int with_runs = 0; with_runs < 2; with_runs++) {
		struct diag diag = { 0 };
		struct input input;

		listing.file = open_memstream(&texts[with_runs], &sizes[with_runs]);
		assert_non_null(listing.file);
		input_open_memory(&input, "log", log, size, &diag);
		assert_int_equal(
			console_scan_runs(&input, list_item, with_runs ? list_run : NULL, &listing),
			0);
		fclose(listing.file);
	}
	assert_int_equal(sizes[0], sizes[1]);
	assert_memory_equal(texts[0], texts[1], sizes[0]);
	free(texts[0]);
	free(texts[1]);
	return listing.in_runs;
}

static void every_line_ending_and_neighbour(void **state)
{
	static const char log[] = "~0x00104e9c(0x00100081)\r\n"
				  "~0x0010A034(0xFFFFFFF9)\r\n"
				  "~0x0010f4ae(0x00104ec4)\n"
				  "text ~0x00109d23(0x0010f4da)\n"
				  "last message repeated 3 times\n"
				  "~0x0010f287(0x0010f4df)\r"
				  "~0x0010f204(0x0010f29d) text\n"
				  "~0x00103ed4(0x0010f21a)\n"
				  "103e53(0x00103ef9)\n";

	(void)state;
	assert_int_equal(compare(log, sizeof(log) - 1), 5);
	for (size_t size = 0; size < sizeof(log) - 1; size++)
		compare(log, size);
}

static void any_byte_in_any_place(void **state)
{
	char log[] =
		"~0x00104e9c(0x00100081)\r\n~0x89abcdef(0x01234567)\r\n~0x0010f4ae(0x00104ec4)\r\n";
	const size_t line_size = (sizeof(log) - 1) / 3;

	(void)state;
	for (size_t at = line_size; at < 2 * line_size; at++) {
		char original = log[at];

		for (const char *c = "/09:@AFG`afg~x()\r\n \x10\xb0\xe1"; *c; c++) {
			log[at] = *c;
			compare(log, sizeof(log) - 1);
		}
		log[at] = original;
	}
}

static void more_than_one_buffer(void **state)
{
	const size_t records = 2 * INPUT_BUFFER_SIZE / 24;
	char *log;
	size_t size;
	FILE *file = open_memstream(&log, &size);

	(void)state;
	assert_non_null(file);
	for (uint32_t i = 0; i < records; i++)
		fprintf(file, "~0x%08x(0x%08x)\n", i * 0x9e3779b9, i);
	fclose(file);
	assert_in_range(compare(log, size), records - 2, records);
	free(log);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_line_ending_and_neighbour),
		cmocka_unit_test(any_byte_in_any_place),
		cmocka_unit_test(more_than_one_buffer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
