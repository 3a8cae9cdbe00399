/* Hands the bytes of a buffer whose framing is known to their sources. */
#pragma once

#include "decode/coresight/aligner.h"
#include "decode/flow/workers.h"

/* One source, with its packet parser and its flow decoder's input. */
struct channel {
	struct trace_source source;
	struct source_stats stats;
	struct demux *demux;
	uint64_t bytes, bytes_at_last_gap;
	/* Nobody described its ID, and no sync point has shown yet that it is more than junk. */
	bool is_tentative;
	unsigned int zeros; /* the latest bytes that were zero, while it is tentative */

	struct packet_stream stream; /* for the packet sink, and for counting without a flow sink */
	bool unsynced;

	struct source_flow *flow; /* for the flow sink; made when the first byte comes */
	struct piece filling;
	uint64_t next_offset; /* bytes from this offset need no new piece_origin */
};

struct demux {
	struct decoder_options options;
	struct workers *workers; /* NULL without a flow sink */
	struct buffer_stats stats;
	ARRAY(struct channel *) channels;
	struct channel *by_id[FORMATTER_ID_UNKNOWN + 1];
	struct trace_source
		wildcard; /* the template for undescribed IDs, if its ID is TRACE_ID_ANY */

	struct deformatter deformatter; /* also tracks the offset of an unframed buffer */
	uint8_t id;
	bool may_slip; /* the frames are not known to be aligned, so `aligner` watches them */
	struct aligner aligner;
};

/* These return 0, ERR_MEMORY or a sink's error. Free the demux even if init failed. */
int demux_init(struct demux *demux, const struct decoder_options *options);
void demux_free(struct demux *demux);

/* Once, before the first byte. `skip` bytes come before the first frame. */
int demux_start(struct demux *demux, const struct trace_buffer *buffer, enum framing framing,
		size_t skip);
/* Takes `skip` from the first bytes alone, since detection may have gone by those after a slip. */
void demux_check_start(struct demux *demux, const uint8_t *bytes, size_t size);
int demux_feed(struct demux *demux, const uint8_t *bytes, size_t size);
int demux_gap(struct demux *demux, enum gap_cause cause, uint64_t next_offset);
int demux_catch_up(struct demux *demux);
int demux_finish(struct demux *demux);
