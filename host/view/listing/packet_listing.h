/* Lists packets and frames as perf and OpenCSD do. */
#pragma once

#include "decode/coresight/capture_decode.h"
#include "view/listing/line_writer.h"

enum frame_detail {
	FRAMES_HIDDEN,
	FRAMES_DATA,
	FRAMES_PACKED, /* and the data */
};

struct packet_listing {
	struct line_writer *writer;
	bool with_bytes;
	enum frame_detail frames;
	bool has_id; /* list the frame data of one source only */
	uint8_t id;

	uint64_t origin; /* of the open buffer */
};

struct decode_sink packet_listing_sink(struct packet_listing *listing);
