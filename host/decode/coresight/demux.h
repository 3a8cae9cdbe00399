/* Hands the bytes of a buffer whose framing is known to their sources. */
#pragma once

#include "decode/coresight/deformat.h"
#include "decode/flow/workers.h"

/* One source, and the stages that its bytes go through. */
struct channel {
	struct trace_source source;
	struct source_stats stats;
	struct demux *demux;
	uint64_t bytes, bytes_at_last_gap;

	struct packet_stream stream; /* for the packet sink, and for counting without a flow sink */
	bool unsynced;

	struct followed_source *followed; /* for the flow sink; made when the first byte comes */
	struct piece filling;
	uint64_t next_offset; /* from where bytes need no new origin */
};

struct demux {
	struct decoder_options options;
	struct workers *workers; /* NULL without a flow sink */
	struct buffer_stats stats;
	ARRAY(struct channel *) channels;
	struct channel *by_id[FRAME_ID_UNKNOWN + 1];
	struct trace_source wildcard; /* if its ID is TRACE_ID_ANY */

	struct framer framer; /* which also keeps the offset where there are no frames */
	uint8_t id;
};

/* These return 0, ERR_MEMORY or a sink's error. Free the demux even if init failed. */
int demux_init(struct demux *demux, const struct decoder_options *options);
void demux_free(struct demux *demux);

/* Once, before the first byte. `skip` bytes come before the first frame. */
int demux_start(struct demux *demux, const struct trace_buffer *buffer, enum framing framing,
		size_t skip);
int demux_feed(struct demux *demux, const uint8_t *bytes, size_t size);
int demux_gap(struct demux *demux, enum gap_cause cause, uint64_t next_offset);
int demux_catch_up(struct demux *demux);
int demux_finish(struct demux *demux);
