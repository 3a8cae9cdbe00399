/* Runs the CoreSight decoder over every buffer of a capture. */
#pragma once

#include "capture/capture.h"
#include "decode/coresight/decoder.h"
#include "decode/coresight/summary.h"

#define DECODE_DEFAULT_THREADS_MAX 8

/* Any function may be NULL. They are never called at the same time. */
struct decode_sink {
	console_item_fn *console;
	call_run_fn *call_runs; /* as in struct capture_sink */
	void *console_ctx;

	/*
	 * Called before and after each buffer. No state carries over between buffers.
	 * Pointers to sources stay the same, and valid, until end() has returned.
	 */
	int (*begin)(void *ctx, const struct capture_buffer *buffer);
	int (*end)(void *ctx);
	int (*formatter_chunk)(void *ctx, const struct formatter_chunk *chunk);
	int (*packet)(void *ctx, const struct trace_source *source, const struct packet *packet);
	/* For sinks that copy a buffer: its bytes, its gaps, and the decoder's totals. */
	int (*data)(void *ctx, const uint8_t *bytes, size_t size);
	int (*gap)(void *ctx, uint64_t next_offset);
	int (*decoded)(void *ctx, const struct trace_decoder *decoder);
	void *ctx;

	/* NULL: flow is not decoded. A sink with no functions only counts the instructions. */
	const struct flow_sink *flow;
	bool wants_sizes; /* as in struct capture_sink */
};

/* Free the summary even after an error. capture_summary_report() reports an empty result. */
int capture_decode(const char *path, const struct capture_options *options,
		   const struct decode_sink *sink, struct diag *diag,
		   struct capture_summary *summary);

/* Reads code from the source's memory dumps or, failing that, from capture_buffer_images(). */
struct code_reader capture_buffer_code(const struct capture_buffer *buffer);

static inline enum gap_cause gap_cause_of(enum buffer_gap kind)
{
	return kind == BUFFER_GAP_WRAPPED ? GAP_WRAPPED : GAP_DAMAGED;
}
