/* list_events CAPTURE [KEY=VALUE...]: prints all that libfwtrace reports, a line for each event. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pipeline/api/reader.h"

#define LIST_MAX 16

static long events_left = -1;

static int stops(void)
{
	return --events_left == 0;
}

static int on_call(void *ctx, const struct fwtrace_function *caller,
		   const struct fwtrace_function *callee, uint64_t count)
{
	fprintf(ctx, "call\t%s\t%s\t%" PRIu64 "\n", caller->name, callee->name, count);
	return stops();
}

static int on_enter(void *ctx, const struct fwtrace_activation *activation)
{
	fprintf(ctx, "enter\t%s\t%s\t%u\n", activation->function.name, activation->track,
		activation->depth);
	return stops();
}

static int on_leave(void *ctx, const struct fwtrace_activation *activation)
{
	fprintf(ctx, "leave\t%s\t%s\t%u\t%" PRIu64 "\n", activation->function.name,
		activation->track, activation->depth, activation->self);
	return stops();
}

static int on_executed(void *ctx, unsigned int core, uint64_t start, uint64_t end,
		       unsigned int count)
{
	fprintf(ctx, "executed\t%u\t%" PRIx64 "\t%" PRIx64 "\t%u\n", core, start, end, count);
	return stops();
}

static int on_gap(void *ctx, const char *cause)
{
	fprintf(ctx, "gap\t%s\n", cause);
	return stops();
}

static int on_totals(void *ctx, const struct fwtrace_totals *totals)
{
	fprintf(ctx, "totals\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", totals->function.name,
		totals->calls, totals->self, totals->total);
	return stops();
}

static void on_note(void *ctx, const char *message)
{
	fprintf(ctx, "note\t%s\n", message);
}

static struct fwtrace_options parse(int count, char **settings)
{
	static struct fwtrace_image images[LIST_MAX];
	static struct fwtrace_trace_register registers[LIST_MAX];
	struct fwtrace_options options = { .images = images, .registers = registers };

	for (int i = 0; i < count && i < LIST_MAX; i++) {
		char *value = settings[i];
		const char *key = strsep(&value, "=");

		if (!strcmp(key, "elf") || !strcmp(key, "symbols"))
			images[options.image_count++] =
				(struct fwtrace_image){ value, 0, key[0] == 's' };
		else if (!strcmp(key, "use"))
			options.use = value[0] == 'r' ? FWTRACE_USE_RECORDS : FWTRACE_USE_TRACE;
		else if (!strcmp(key, "core"))
			options.core = value;
		else if (!strcmp(key, "stop"))
			events_left = strtol(value, NULL, 0);
		else
			registers[options.register_count++] =
				(struct fwtrace_trace_register){ key, strtoul(value, NULL, 0) };
	}
	return options;
}

int main(int argc, char **argv)
{
	const struct fwtrace_listener listener = { stdout,      on_call, on_enter,  on_leave,
						   on_executed, on_gap,  on_totals, on_note };
	const struct fwtrace_options options = parse(argc - 2, argv + 2);
	struct fwtrace_result result;
	enum fwtrace_status status = fwtrace_read(argv[1], &options, &listener, &result);

	printf("result\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%s\t%s\n", result.calls,
	       result.instructions, result.gaps, result.unit, result.error);
	return status;
}
