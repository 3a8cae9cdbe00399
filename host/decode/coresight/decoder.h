/*
 * Decodes one CoreSight buffer: bytes in; formatter frames, packets and flow out.
 *
 * The result does not depend on how the bytes are split between calls, or on the number of
 * threads. Unless the framing is FRAMING_NONE or FRAMING_MEMORY, the first 64 KiB are held back,
 * gaps included, to detect the framing; until then there are no sources. So they are if a source
 * may be an ITM, for itm/survey.h. Frames and packets come in the order of the buffer. Flow comes
 * in order for each source, with the sources taking turns of many kilobytes, and lags behind the
 * input until trace_decoder_catch_up() or trace_decoder_finish(). Sinks are never called at the
 * same time, but with more than one thread the flow sink may be called from any of them, also
 * between calls to the decoder.
 */
#pragma once

#include "base/diag.h"
#include "decode/coresight/deformat.h"
#include "decode/coresight/packet.h"
#include "decode/flow/flow.h"

/* Any sink may be left out. With no flow sink no code is read, and no instructions are counted. */
struct decoder_options {
	int (*formatter_chunk)(void *ctx, const struct formatter_chunk *chunk);
	int (*packet)(void *ctx, const struct trace_source *source, const struct packet *packet);
	void *ctx; /* for those two; a negative return stops the decoder with that error */
	const struct flow_sink *flow;
	/* Without code, only ETMv3 gives ranges, and only for A32 with branch broadcast. */
	struct code_reader code;
	unsigned int threads; /* for flow; 0 is as 1 */
};

struct buffer_stats {
	enum framing framing; /* as given, or as detected */
	uint64_t bytes;
	uint64_t bytes_lost; /* missing, outside a whole frame, or before the first ID; or junk */
	uint64_t barriers;
	/* Every ID that frames had data for, described or not. ID 0 is padding. */
	uint64_t id_bytes[TRACE_ID_COUNT];
	/* The start of the buffer decodes far better with the bytes of each word reversed. */
	bool looks_byte_swapped;
};

struct trace_decoder;

/* Copies the buffer's description and the options. */
int trace_decoder_new(const struct trace_buffer *buffer, const struct decoder_options *options,
		      struct diag *diag, struct trace_decoder **decoder);
void trace_decoder_free(struct trace_decoder *decoder);

int trace_decoder_feed(struct trace_decoder *decoder, const uint8_t *bytes, size_t size);

/*
 * The next byte does not continue the last, and has the offset `next_offset`; with FRAMING_MEMORY
 * frames start at multiples of 16. `cause` is GAP_DAMAGED, for which the offsets skipped count as
 * lost, or GAP_WRAPPED. All that came before has reached the sinks when this returns.
 */
int trace_decoder_gap(struct trace_decoder *decoder, enum gap_cause cause, uint64_t next_offset);

/*
 * For a live input that pauses: gives the sinks all that is certain so far, at some cost in speed.
 * The framing is then detected from the bytes so far, if enough of them parse.
 */
int trace_decoder_catch_up(struct trace_decoder *decoder);

int trace_decoder_finish(struct trace_decoder *decoder);

/*
 * The totals, complete after trace_decoder_finish(). The sources are those described, in order,
 * and then one for each ID that matched TRACE_ID_ANY. Sinks are given these same pointers.
 */
const struct buffer_stats *trace_decoder_stats(const struct trace_decoder *decoder);
size_t trace_decoder_source_count(const struct trace_decoder *decoder);
const struct trace_source *trace_decoder_source(const struct trace_decoder *decoder, size_t index);
/* It matched TRACE_ID_ANY and had no sync point, so it may be junk. It gave no flow. */
bool trace_decoder_source_is_tentative(const struct trace_decoder *decoder, size_t index);
const struct source_stats *trace_decoder_source_stats(const struct trace_decoder *decoder,
						      size_t index);
