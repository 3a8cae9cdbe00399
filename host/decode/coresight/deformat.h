/* Finds the frames in a buffer or in a port's stream, and takes them apart. */
#pragma once

#include <endian.h>

#include "base/util.h"

#define FRAME_SIZE 16
/* The source of the bytes that come before the first ID. */
#define FRAME_ID_UNKNOWN 0x80
#define FRAME_DATA_MAX   15
/* An ID that no source may have, so that a frame never holds a port's sync pattern. */
#define FRAME_ID_FORBIDDEN 0x7f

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

/* A negative return stops the framer, which returns that. */
struct frame_sink {
	int (*frames)(void *ctx, const uint8_t *frames, size_t count, uint64_t offset);
	/* A port's FSYNC came in mid-frame: bytes went missing, or what came before was misread. */
	int (*slipped)(void *ctx, uint64_t offset);
	void *ctx;
};

struct framer {
	bool has_syncs; /* FRAMING_TPIU */
	struct frame_sink sink;
	uint64_t offset;     /* of the next byte */
	uint64_t bytes_lost; /* outside a whole frame */
	size_t skip;         /* the bytes before the next frame starts */

	uint8_t frame[FRAME_SIZE];
	size_t filled;
	uint64_t frame_offset;
	uint32_t last_four;
};

int framer_feed(struct framer *framer, const uint8_t *bytes, size_t size);
/* Drops a partial frame. The next byte has that offset, and frames start `skip` bytes later. */
void framer_restart(struct framer *framer, uint64_t offset, size_t skip);
/* The `skip` that keeps the frames in step if the bytes up to `offset` are missing. */
size_t framer_skip_after_loss(const struct framer *framer, uint64_t offset);

/* Linux overwrites a frame with four FSYNCs where the buffer wrapped. */
bool frame_is_barrier(const uint8_t frame[FRAME_SIZE]);

struct unpacked_frame {
	/* A piece's offset is that of the ID byte which starts it, or else of the frame. */
	struct formatter_piece pieces[FRAME_SIZE / 2 + 1];
	size_t count;
	uint8_t data[FRAME_DATA_MAX];
};

/* `id` is the source that the frame before left current, and is updated. */
void frame_unpack(const uint8_t frame[FRAME_SIZE], uint64_t offset, uint8_t *id,
		  struct unpacked_frame *unpacked);

/*
 * The usual frame has no ID byte, or one that only repeats `id`. If so, writes its data and
 * returns how much that is; else returns 0. `data` must have room for two frames.
 */
static inline size_t frame_unpack_plain(const uint8_t frame[FRAME_SIZE], uint8_t id, uint8_t *data)
{
	const uint64_t even_bytes = 0x0001000100010001, spread = 0x0000200040008001;
	uint64_t low = read_le64(frame), high = read_le64(frame + 8);
	uint64_t id_marks = (low & even_bytes) | (high & even_bytes) << 1;
	uint8_t flags = frame[FRAME_SIZE - 1], rest[FRAME_SIZE];
	size_t mark, at;

	low = htole64(low | ((flags & 15) * spread & even_bytes));
	high = htole64(high | ((flags >> 4) * spread & even_bytes));
	memcpy(data, &low, sizeof(low));
	memcpy(data + sizeof(low), &high, sizeof(high));
	if (likely(!id_marks))
		return FRAME_DATA_MAX;

	mark = __builtin_ctzll(id_marks);
	at = mark / 8 + mark % 2 * 8;
	if ((id_marks & (id_marks - 1)) || frame[at] >> 1 != id)
		return 0;
	memcpy(rest, data + at + 1, sizeof(rest));
	memcpy(data + at, rest, sizeof(rest));
	return FRAME_DATA_MAX - 1;
}
