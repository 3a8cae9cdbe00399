/* The lines for packets and frames. The wording is OpenCSD's and perf's, misspellings included. */
#pragma once

#include "decode/coresight/formatter.h"
#include "decode/coresight/packet.h"

#define PACKET_LINE_MAX 512
#define FRAME_LINE_MAX  128

/* Each writes a line such as "Idx:12; ID:14; ...", with a newline and no NUL; returns its end. */
char *packet_format(const struct trace_source *source, const struct packet *packet, bool with_bytes,
		    char line[PACKET_LINE_MAX]);
char *frame_piece_format(const struct formatter_piece *piece, char line[FRAME_LINE_MAX]);
