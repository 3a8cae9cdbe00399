/* A capture's CoreSight totals, its losses, and the reason for an empty result. */
#pragma once

#include "capture/capture.h"
#include "decode/coresight/decoder.h"

#define SUMMARY_SOURCES_MAX 8192

struct capture_summary {
	struct capture_info info; /* info.buffers is 0 if there was no CoreSight trace */
	struct trace_totals totals;

	uint64_t bytes;
	uint64_t bytes_lost; /* of no source: missing, or not in a formatter frame with an ID */
	/* By ID, the bytes of sources that nobody described and that had no sync point. */
	uint64_t unsynced_bytes[TRACE_ID_COUNT];
	uint64_t wrapped_buffers, filled_buffers;

	enum framing framing; /* of the last buffer */
	bool looks_byte_swapped, reversed_words;
	bool decoded_flow;         /* as opposed to listing packets */
	bool expects_instructions; /* flow was decoded, of a protocol that traces instructions */
	bool had_code;
};

/* Adds one buffer, after trace_decoder_finish(). */
int capture_summary_add(struct capture_summary *summary, const struct capture_buffer *buffer,
			const struct trace_decoder *decoder, struct diag *diag);
void capture_summary_free(struct capture_summary *summary);

/*
 * Notes the losses. If there is no result (no instructions or, without flow, no packets) it fails
 * with ERR_EMPTY and the reason, unless the trace is valid and nothing executed. It also fails if
 * there was no trace at all, so skip it for a log that gave function records instead.
 */
int capture_summary_report(const struct capture_summary *summary, struct diag *diag);
