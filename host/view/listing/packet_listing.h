/* Lists packets and formatter frames in the words of perf and OpenCSD, misspellings included. */
#pragma once

#include "decode/coresight/capture_decode.h"
#include "view/listing/line_writer.h"

enum formatter_detail {
	LIST_FRAMES_HIDDEN,
	LIST_FRAMES_DATA,
	LIST_FRAMES_PACKED, /* and the data */
};

struct packet_listing {
	struct line_writer *writer;
	bool with_bytes;
	enum formatter_detail frames;
	bool has_id; /* list the frame data of one source only */
	uint8_t id;

	uint64_t origin; /* of the open buffer */
};

struct decode_sink packet_listing_sink(struct packet_listing *listing);

#define PACKET_LINE_MAX    512
#define FORMATTER_LINE_MAX 128

/* Each writes a line such as "Idx:12; ID:14; ...", with a newline and no NUL; returns its end. */
char *packet_format(const struct trace_source *source, const struct packet *packet, bool with_bytes,
		    char line[PACKET_LINE_MAX]);
char *formatter_chunk_format(const struct formatter_chunk *chunk, char line[FORMATTER_LINE_MAX]);
