/* A piece is the unit of work of a thread: consecutive bytes of one source. */
#pragma once

#include "base/util.h"
#include "decode/flow/flow.h"

/* From `position` in a piece, the bytes come from `offset` in the buffer. */
struct piece_origin {
	uint64_t offset;
	int64_t position; /* negative if that was before the piece */
};

enum piece_start {
	PIECE_STARTS_AFRESH,  /* at the start of the buffer, or after a gap */
	PIECE_HAS_WARM_UP,    /* the bytes before `start` begin with an A-sync */
	PIECE_NEEDS_PREVIOUS, /* no sync point was near, or the protocol has none */
};

/* A piece owns the packets that begin from `start` up to `end`; the last may reach beyond. */
struct piece {
	size_t source_index;
	ARRAY(uint8_t) bytes;
	ARRAY(struct piece_origin) origins;
	bool framed; /* after an origin, every 15 bytes took 16 in the buffer */
	size_t start, end;
	enum piece_start start_kind;
	bool is_last;   /* of the buffer, or before a gap */
	bool is_silent; /* its end gives no event, since the source may be junk */
	bool has_gap;
	struct flow_event gap;
};

/* The offset of a byte in the buffer. `cursor` starts at 0 and makes ascending calls fast. */
static inline uint64_t piece_offset(const struct piece *piece, size_t position, size_t *cursor)
{
	const struct piece_origin *origins = piece->origins.items;
	uint64_t distance;

	while (*cursor + 1 < piece->origins.count &&
	       origins[*cursor + 1].position <= (int64_t)position)
		++*cursor;
	distance = position - origins[*cursor].position;
	return origins[*cursor].offset + distance + (piece->framed ? distance / 15 : 0);
}

/*
 * A source's bytes collect in a piece until there are this many. Where it is then cut depends on
 * nothing but those bytes.
 */
#define PIECE_SIZE 32768
/* With room for the last formatter frame. */
#define PIECE_CAPACITY (PIECE_SIZE + 64)

/* Records the buffer offset of the next bytes. False if memory ran out. */
bool piece_note_origin(struct piece *piece, uint64_t offset);

/*
 * Moves the bytes of `filling` to `full`. Unless `is_last`, `filling` keeps those that the next
 * piece starts with. False if memory ran out.
 */
bool piece_cut(struct piece *filling, const struct trace_protocol *protocol, bool is_last,
	       struct piece *full);
/* The same at a given place, where the packets that begin before it have all their bytes. */
bool piece_cut_at(struct piece *filling, size_t end, struct piece *full);
void piece_free(struct piece *piece);
