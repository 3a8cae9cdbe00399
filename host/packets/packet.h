/* One packet of any protocol, and its line in the listing. */
#pragma once

#include <stddef.h>

#include "packets/source.h"

struct packet {
	uint64_t offset; /* in the buffer */
	const uint8_t *bytes;
	size_t size;
};

#define PACKET_LINE_MAX 512

/* Writes "Idx:12; ID:14; ...", with a newline and no NUL, and returns its end. */
char *packet_format(const struct trace_source *source, const struct packet *packet, bool with_bytes,
		    char line[PACKET_LINE_MAX]);

/* What perf calls the protocol in a buffer's heading: ETMV3, PTM, ETMV4I or ETE. */
const char *packet_protocol_title(enum trace_protocol protocol);
