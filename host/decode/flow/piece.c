#include "decode/flow/piece.h"

#include "decode/coresight/parser.h"

/* Sync points are usually no further apart than this. */
#define SYNC_SEARCH_SIZE 4608

bool piece_note_origin(struct piece *piece, uint64_t offset)
{
	return array_push(&piece->origins, (struct piece_origin){ offset, piece->bytes.count });
}

/* An A-sync in the later part of the piece with a whole warm-up after it, or NULL. */
static const uint8_t *find_cut_sync(const struct piece *piece,
				    const struct trace_protocol *protocol)
{
	size_t end = piece->bytes.count - PACKET_SIZE_MAX - protocol->warm_up_size;
	size_t near = end - SYNC_SEARCH_SIZE, far = PIECE_SIZE / 4;
	const uint8_t *sync = packet_find_async(protocol, piece->bytes.items + near, end - near);

	return sync ? sync : packet_find_async(protocol, piece->bytes.items + far, end - far);
}

/* Starts `next` with the bytes of `full` from `from` on. */
static bool carry_over(const struct piece *full, size_t from, struct piece *next)
{
	size_t cursor = 0;

	next->bytes.count = full->bytes.count - from;
	memcpy(next->bytes.items, full->bytes.items + from, next->bytes.count);
	next->start = full->end - from;
	piece_offset(full, from, &cursor);
	for (; cursor < full->origins.count; cursor++) {
		struct piece_origin origin = full->origins.items[cursor];

		origin.position -= from;
		if (!array_push(&next->origins, origin))
			return false;
	}
	return true;
}

/* Gives `full` all the bytes, and `filling` the memory that `full` had. */
static bool move_bytes(struct piece *filling, struct piece *full)
{
	struct piece spare = *full;

	*full = *filling;
	full->end = full->bytes.count;
	*filling = (struct piece){ .source_index = full->source_index,
				   .framed = full->framed,
				   .bytes = spare.bytes,
				   .origins = spare.origins };
	filling->bytes.count = filling->origins.count = 0;
	return array_reserve(&filling->bytes, PIECE_CAPACITY);
}

bool piece_cut_at(struct piece *filling, size_t end, struct piece *full)
{
	if (!move_bytes(filling, full))
		return false;
	full->end = end;
	filling->start_kind = PIECE_NEEDS_PREVIOUS;
	return carry_over(full, end, filling);
}

bool piece_cut(struct piece *filling, const struct trace_protocol *protocol, bool is_last,
	       struct piece *full)
{
	filling->is_last = is_last;
	if (is_last)
		return move_bytes(filling, full);

	const uint8_t *sync = find_cut_sync(filling, protocol);

	if (!sync)
		return piece_cut_at(filling, filling->bytes.count - PACKET_SIZE_MAX, full);

	size_t sync_at = sync - filling->bytes.items;

	if (!move_bytes(filling, full))
		return false;
	full->end = sync_at + protocol->warm_up_size;
	filling->start_kind = PIECE_HAS_WARM_UP;
	return carry_over(full, sync_at, filling);
}

void piece_free(struct piece *piece)
{
	free(piece->bytes.items);
	free(piece->origins.items);
}
