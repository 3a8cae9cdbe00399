#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "view/listing/flow_listing.h"
#include "pipeline/pipeline.h"
#include "view/listing/packet_listing.h"
#include "view/totals.h"
#include "analysis/profile/call_graph.h"

static const struct {
	const char *name;
	fuzz_target *run;
} targets[] = {
	{ "console", fuzz_console }, { "packed", fuzz_checksummed }, { "dump", fuzz_checksummed },
	{ "hex", fuzz_hex },         { "frames", fuzz_frames },      { "etm3", fuzz_etm3 },
	{ "ptm", fuzz_ptm },         { "etm4", fuzz_etm4 },          { "ete", fuzz_ete },
	{ "itm", fuzz_itm },         { "perf", fuzz_perf },          { "snapshot", fuzz_snapshot },
	{ "symbols", fuzz_symbols }, { "blocks", fuzz_checksummed }, { "memory", fuzz_console },
	{ "probe", fuzz_probe },     { "samples", fuzz_samples },
};

fuzz_target *fuzz_target_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		if (!strcmp(name, targets[i].name))
			return targets[i].run;
	}
	fprintf(stderr, "there is no fuzz target '%s'\n", name);
	exit(2);
}

void fuzz_fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
	abort();
}

const char *fuzz_file(const uint8_t *bytes, size_t size)
{
	static char path[32];
	static int fd;

	if (!path[0]) {
		fd = memfd_create("capture", MFD_CLOEXEC);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	REQUIRE(pwrite(fd, bytes, size, 0) == (ssize_t)size && !ftruncate(fd, (off_t)size));
	return path;
}

const struct address_map *fuzz_images(void)
{
	static struct address_map images;
	static struct diag diag;
	struct mapping elf = { 0 }, table = { 0 };
	struct input input;

	if (images.mappings.count)
		return &images;
	REQUIRE(!image_open_elf("tests/fixtures/v1/dump.elf", &diag, &elf.image));
	REQUIRE(!input_open(&input, "tests/fixtures/v1/ring.sym", &diag));
	REQUIRE(!image_read_symbols(&input, &table.image));
	REQUIRE(!address_map_add(&images, elf) && !address_map_add(&images, table));
	input_close(&input);
	return &images;
}

static int check_point(void *ctx, const struct point *point)
{
	REQUIRE(point->kind != POINT_TEXT || point->text.ending_size <= point->text.size);
	return profile_sink(ctx).point(ctx, point);
}

void fuzz_profile(const char *path, const struct capture_options *options, unsigned int choice)
{
	const struct pipeline_options settings = {
		.capture = *options,
		.execution.unit = choice % 2 ? UNIT_TICKS : UNIT_NONE,
		.places_text = choice & FUZZ_PLACES_TEXT,
	};
	const struct graph_selection selection = { .most_nodes = 8 };
	struct profile profile = { 0 };
	struct event_sink sink = profile_sink(&profile);
	struct call_graph graph = { 0 };
	struct pipeline pipeline;
	struct diag diag = { 0 };

	sink.point = check_point;
	pipeline_init(&pipeline, &settings, &sink, &diag);

	int err = pipeline_run(&pipeline, path);

	REQUIRE(!err || diag.error[0]);
	if (!err) {
		REQUIRE(!profile_finish(&profile, &pipeline.events));
		REQUIRE(!call_graph_build(&graph, &profile, &selection, &diag));
	}
	call_graph_free(&graph);
	profile_free(&profile);
	pipeline_free(&pipeline);
}

static int profile_instructions(const char *path, const struct capture_options *options, bool fast,
				struct profile *profile)
{
	const struct pipeline_options settings = { .capture = *options,
						   .execution = { .unit = UNIT_INSTRUCTIONS,
								  .no_fast_path = !fast } };
	struct event_sink sink = profile_sink(profile);
	struct pipeline pipeline;
	struct diag diag = { 0 };

	pipeline_init(&pipeline, &settings, &sink, &diag);

	int err = pipeline_run(&pipeline, path);

	REQUIRE(err || !profile_finish(profile, &pipeline.events));
	pipeline_free(&pipeline);
	return err;
}

void fuzz_compare_profiles(const char *path, const struct capture_options *options)
{
	struct profile fast = { 0 }, slow = { 0 };

	REQUIRE(profile_instructions(path, options, true, &fast) ==
		profile_instructions(path, options, false, &slow));
	REQUIRE(fast.functions.count == slow.functions.count);
	REQUIRE(fast.calls.count == slow.calls.count);
	for (size_t i = 0; i < fast.functions.count; i++) {
		const struct function_cost *a = &fast.functions.items[i];
		const struct function_cost *b = &slow.functions.items[i];

		REQUIRE(a->self == b->self && a->total == b->total);
		REQUIRE(!memcmp(&a->whole, &b->whole, sizeof(a->whole)));
	}
	for (size_t i = 0; i < fast.calls.count; i++) {
		const struct call_cost *a = &fast.calls.items[i], *b = &slow.calls.items[i];

		REQUIRE(a->count == b->count && a->self == b->self && a->total == b->total);
	}
	profile_free(&fast);
	profile_free(&slow);
}

/* Writing fails after 256 KiB, because a few bytes of trace can give megabytes of listing. */
static void list(const char *path, const struct capture_options *options,
		 const struct decode_sink *sink, struct line_writer *writer,
		 struct capture_summary *summary)
{
	static char text[256 * 1024];
	struct diag diag = { 0 };
	struct output output = { fmemopen(text, sizeof(text), "w"), "listing", &diag, NULL, NULL };

	REQUIRE(output.file);
	line_writer_init(writer, &output);
	REQUIRE(!listing_run(path, options, sink, writer, summary) || diag.error[0]);
	source_table_write(output.file, &summary->totals);
	source_table_write_json(&(struct json){ .file = output.file }, &summary->totals);
	capture_summary_free(summary);
	fclose(output.file);
}

static struct line_writer writer;

void fuzz_list_flow(const char *path, const struct capture_options *options)
{
	static struct flow_listing listing;
	const struct flow_listing_style style = { .events = true, .details = true };
	const struct decode_sink sink = { .begin = flow_listing_begin,
					  .ctx = &listing,
					  .flow = &listing.sink };
	struct capture_summary summary = { 0 };

	flow_listing_init(&listing, style, &writer, &summary.info);
	list(path, options, &sink, &writer, &summary);
	flow_listing_free(&listing);
}

void fuzz_list_packets(const char *path, const struct capture_options *options)
{
	struct packet_listing listing = { .writer = &writer,
					  .with_bytes = true,
					  .frames = LIST_FRAMES_PACKED };
	const struct decode_sink sink = packet_listing_sink(&listing);
	struct capture_summary summary = { 0 };

	list(path, options, &sink, &writer, &summary);
}
