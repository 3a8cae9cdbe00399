/* CoreSight formatter frames, which interleave the bytes of several sources (Arm IHI 0029). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FRAME_SIZE 16
/* The source of the bytes that come before the first ID. */
#define FRAME_ID_UNKNOWN 0x80

enum framing {
	FRAMING_AUTO,
	FRAMING_NONE,   /* the bytes of one source */
	FRAMING_MEMORY, /* frames, aligned to the start of the buffer */
	FRAMING_TPIU,   /* frames from a port: may start anywhere, and hold FSYNC and HSYNC */
};

/* As --framing spells them. */
const char *framing_name(enum framing framing);
bool framing_parse(const char *name, enum framing *framing);

enum frame_piece_kind {
	FRAME_PACKED,  /* a whole frame, before its FRAME_DATA pieces */
	FRAME_DATA,    /* a frame's consecutive bytes for one ID */
	FRAME_BARRIER, /* what Linux writes where the buffer wrapped */
};

struct formatter_piece {
	enum frame_piece_kind kind;
	uint64_t offset; /* in the buffer */
	uint8_t id;
	const uint8_t *bytes;
	size_t size;
};
