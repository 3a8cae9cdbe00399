#include "decode/coresight/capture_decode.h"

#include <unistd.h>

#include "base/clock.h"

/* The decoder catches up each time that a live input has kept it waiting for this long in all. */
#define LAG_MILLISECONDS 200

struct decode {
	const struct capture_options *options;
	const struct decode_sink *sink;
	struct capture_summary *summary;
	struct diag *diag;
	bool is_live;

	const struct capture_buffer *buffer;
	struct trace_decoder *decoder;
	uint64_t offset;
	struct deadline deadline;
};

/* A space is N, S, H (Hyp), or a level with an optional state (EL2, EL1N). Others always match. */
static bool space_holds(const char *space, const struct core_context *context)
{
	if (!*space)
		return true;
	if (!strcasecmp(space, "H"))
		space = "EL2";
	if (!strncasecmp(space, "EL", 2) && space[2]) {
		/* EL0 shares the addresses of EL1. */
		if (context->has_exception_level &&
		    MAX(context->exception_level, 1) != MAX(space[2] - '0', 1))
			return false;
		space += 3;
	}
	if (!strcasecmp(space, "S"))
		return context->security == SECURITY_SECURE;
	if (!strcasecmp(space, "N") || !strcasecmp(space, "NS"))
		return context->security == SECURITY_NON_SECURE;
	return true;
}

static const uint8_t *read_code(void *ctx, const struct trace_source *source,
				const struct core_context *context, uint64_t address,
				size_t *available)
{
	const struct traced_core *core = source->user;

	for (size_t i = 0; core && i < core->dump_count; i++) {
		const struct memory_dump *dump = &core->dumps[i];
		uint64_t offset = address - dump->address;

		if (offset < dump->size && space_holds(dump->space, context)) {
			*available = dump->size - offset;
			return dump->bytes + offset;
		}
	}
	return address_map_code(capture_buffer_images(ctx, source, context), address, available);
}

struct code_reader capture_buffer_code(const struct capture_buffer *buffer)
{
	return (struct code_reader){ read_code, (void *)buffer, buffer->process_images != NULL };
}

static unsigned int thread_count(const struct decode *decode)
{
	long processors = sysconf(_SC_NPROCESSORS_ONLN);

	/* Workers would call the flow sink while this thread calls another, or flushes output. */
	if (decode->is_live || decode->sink->formatter_chunk || decode->sink->packet ||
	    (decode->sink->console && decode->summary->info.kind == CAPTURE_LOG))
		return 1;
	if (decode->options->threads)
		return decode->options->threads;
	return (unsigned int)MIN(MAX(processors, 1), DECODE_DEFAULT_THREADS_MAX);
}

static int begin(void *ctx, const struct capture_buffer *buffer)
{
	struct decode *decode = ctx;
	const struct decode_sink *sink = decode->sink;
	const struct decoder_options options = {
		.formatter_chunk = sink->formatter_chunk,
		.packet = sink->packet,
		.ctx = sink->ctx,
		.flow = sink->flow,
		.code = capture_buffer_code(buffer),
		.threads = thread_count(decode),
	};
	int err = sink->begin ? sink->begin(sink->ctx, buffer) : 0;

	decode->buffer = buffer;
	decode->offset = 0;
	decode->deadline.milliseconds = LAG_MILLISECONDS;
	return err ? err :
		     trace_decoder_new(&buffer->trace, &options, decode->diag, &decode->decoder);
}

static int data(void *ctx, const uint8_t *bytes, size_t size)
{
	struct decode *decode = ctx;
	const struct decode_sink *sink = decode->sink;
	int err = sink->data ? sink->data(sink->ctx, bytes, size) : 0;

	decode->offset += size;
	return err ? err : trace_decoder_feed(decode->decoder, bytes, size);
}

static int gap(void *ctx, enum buffer_gap kind, uint64_t missing)
{
	struct decode *decode = ctx;
	const struct decode_sink *sink = decode->sink;

	decode->offset += missing;

	int err = sink->gap ? sink->gap(sink->ctx, decode->offset) : 0;

	return err ? err : trace_decoder_gap(decode->decoder, gap_cause_of(kind), decode->offset);
}

/* Also runs after a failure: the decoder's threads must stop before their code is freed. */
static void free_decoder(void *ctx)
{
	struct decode *decode = ctx;

	trace_decoder_free(decode->decoder);
	decode->decoder = NULL;
}

static int end(void *ctx)
{
	struct decode *decode = ctx;
	const struct decode_sink *sink = decode->sink;
	int err = trace_decoder_finish(decode->decoder);

	if (!err)
		err = capture_summary_add(decode->summary, decode->buffer, decode->decoder,
					  decode->diag);
	if (!err && sink->decoded)
		err = sink->decoded(sink->ctx, decode->decoder);
	if (!err && sink->end)
		err = sink->end(sink->ctx);
	free_decoder(decode);
	return err;
}

static void call_before_read(const struct decode *decode, const struct input *input)
{
	if (decode->options->before_read)
		decode->options->before_read(decode->options->ctx, input);
}

/* The caller's hook flushes its output, so it runs again after the decoder has caught up. */
static void before_read(void *ctx, const struct input *input)
{
	struct decode *decode = ctx;

	decode->is_live = input->live;
	call_before_read(decode, input);
	if (!decode->decoder || !deadline_passed(&decode->deadline, input))
		return;
	/* The decoder keeps an error, and returns it from the next call. */
	trace_decoder_catch_up(decode->decoder);
	decode->deadline.milliseconds = LAG_MILLISECONDS;
	call_before_read(decode, input);
}

int capture_decode(const char *path, const struct capture_options *options,
		   const struct decode_sink *sink, struct diag *diag,
		   struct capture_summary *summary)
{
	struct decode decode = {
		.options = options, .sink = sink, .summary = summary, .diag = diag
	};
	const struct capture_sink bytes = {
		.console = sink->console,
		.call_runs = sink->call_runs,
		.console_ctx = sink->console_ctx,
		.buffers = { begin, data, gap, end, &decode },
		.abandon = free_decoder,
		.wants_sizes = sink->wants_sizes,
	};
	struct capture_options watched = *options;

	watched.before_read = before_read;
	watched.ctx = &decode;
	*summary = (struct capture_summary){ .decoded_flow = sink->flow != NULL,
					     .reversed_words = options->reverse_words };
	return capture_read(path, &watched, &bytes, diag, &summary->info);
}
