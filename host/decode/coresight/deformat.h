/* Finds and unpacks formatter frames, which interleave several sources (Arm IHI 0029). */
#pragma once

#include <endian.h>

#include "base/util.h"

#define FORMATTER_FRAME_SIZE 16
/* Stands for the unknown source of the bytes before the first ID byte. */
#define FORMATTER_ID_UNKNOWN 0x80
#define FORMATTER_DATA_MAX   15
#define FORMATTER_ID_FLUSH   0x7b
#define FORMATTER_ID_TRIGGER 0x7d
/* An ID that no source may have, so that a frame never holds a port's sync pattern. */
#define FORMATTER_ID_FORBIDDEN 0x7f

enum formatter_chunk_kind {
	FORMATTER_PACKED,  /* a whole frame, before its FORMATTER_DATA chunks */
	FORMATTER_DATA,    /* a frame's consecutive bytes for one ID */
	FORMATTER_BARRIER, /* what Linux writes where the buffer wrapped */
};

struct formatter_chunk {
	enum formatter_chunk_kind kind;
	uint64_t offset; /* in the buffer */
	uint8_t id;
	const uint8_t *bytes;
	size_t size;
};

/* A negative return stops the deformatter with that error. */
struct formatter_sink {
	int (*frames)(void *ctx, const uint8_t *frames, size_t count, uint64_t offset);
	/* An FSYNC came inside a frame: bytes were lost, or the frames were misaligned. */
	int (*slipped)(void *ctx, uint64_t offset);
	void *ctx;
};

struct deformatter {
	bool has_syncs; /* FRAMING_TPIU */
	struct formatter_sink sink;
	uint64_t offset;     /* of the next byte */
	uint64_t bytes_lost; /* outside a whole frame */
	size_t skip;         /* the bytes before the next frame starts */

	uint8_t frame[FORMATTER_FRAME_SIZE];
	size_t filled;
	uint64_t frame_offset;
	uint32_t last_four;
};

int deformatter_feed(struct deformatter *deformatter, const uint8_t *bytes, size_t size);
/* Drops a partial frame. The next byte has that offset, and frames start `skip` bytes later. */
void deformatter_restart(struct deformatter *deformatter, uint64_t offset, size_t skip);
/* The `skip` that keeps the frames aligned if the bytes up to `offset` are missing. */
size_t deformatter_skip_after_loss(const struct deformatter *deformatter, uint64_t offset);

/* Linux overwrites a frame with four FSYNCs where the buffer wrapped. */
bool formatter_is_barrier(const uint8_t frame[FORMATTER_FRAME_SIZE]);

struct formatter_frame {
	/* A chunk's offset is that of the ID byte which starts it, or else of the frame. */
	struct formatter_chunk chunks[FORMATTER_FRAME_SIZE / 2 + 1];
	size_t count;
	uint8_t data[FORMATTER_DATA_MAX];
};

/* `id` is the current trace ID, which carries over from frame to frame. */
void formatter_unpack(const uint8_t frame[FORMATTER_FRAME_SIZE], uint64_t offset, uint8_t *id,
		      struct formatter_frame *unpacked);

/*
 * Fast path for a frame with no ID byte, or one that only repeats `id`: writes its data and
 * returns the size. Returns 0 for any other frame. `data` must have room for two frames.
 */
static inline size_t formatter_unpack_plain(const uint8_t frame[FORMATTER_FRAME_SIZE], uint8_t id,
					    uint8_t *data)
{
	const uint64_t even_bytes = 0x0001000100010001, spread = 0x0000200040008001;
	uint64_t low = read_le64(frame), high = read_le64(frame + 8);
	uint64_t id_marks = (low & even_bytes) | (high & even_bytes) << 1;
	uint8_t flags = frame[FORMATTER_FRAME_SIZE - 1], rest[FORMATTER_FRAME_SIZE];
	size_t mark, at;

	low = htole64(low | ((flags & 15) * spread & even_bytes));
	high = htole64(high | ((flags >> 4) * spread & even_bytes));
	memcpy(data, &low, sizeof(low));
	memcpy(data + sizeof(low), &high, sizeof(high));
	if (likely(!id_marks))
		return FORMATTER_DATA_MAX;

	mark = __builtin_ctzll(id_marks);
	at = mark / 8 + mark % 2 * 8;
	if ((id_marks & (id_marks - 1)) || frame[at] >> 1 != id)
		return 0;
	memcpy(rest, data + at + 1, sizeof(rest));
	memcpy(data + at, rest, sizeof(rest));
	return FORMATTER_DATA_MAX - 1;
}
