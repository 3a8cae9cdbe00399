#include "decode/coresight/deformat.h"

#define FSYNC     0x7fffffffu
#define SYNC_BYTE 0xff

bool formatter_is_barrier(const uint8_t frame[FORMATTER_FRAME_SIZE])
{
	for (size_t i = 0; i < FORMATTER_FRAME_SIZE; i += 4)
		if (read_le32(frame + i) != FSYNC)
			return false;
	return true;
}

static struct formatter_chunk *start_chunk(struct formatter_frame *unpacked, uint64_t offset,
					   uint8_t id, const uint8_t *bytes)
{
	if (unpacked->count && !unpacked->chunks[unpacked->count - 1].size)
		unpacked->count--;
	unpacked->chunks[unpacked->count] =
		(struct formatter_chunk){ FORMATTER_DATA, offset, id, bytes, 0 };
	return &unpacked->chunks[unpacked->count++];
}

void formatter_unpack(const uint8_t frame[FORMATTER_FRAME_SIZE], uint64_t offset, uint8_t *id,
		      struct formatter_frame *unpacked)
{
	uint8_t *data = unpacked->data, flags = frame[FORMATTER_FRAME_SIZE - 1];
	struct formatter_chunk *chunk;

	unpacked->count = 0;
	chunk = start_chunk(unpacked, offset, *id, data);
	for (size_t i = 0; i < FORMATTER_FRAME_SIZE; i += 2, flags >>= 1) {
		bool has_odd_byte = i + 1 < FORMATTER_DATA_MAX;

		if (!(frame[i] & 1)) {
			*data++ = frame[i] | (flags & 1);
			chunk->size++;
		} else if (frame[i] >> 1 != *id) {
			if (has_odd_byte && (flags & 1)) { /* it still belongs to the old source */
				*data++ = frame[i + 1];
				chunk->size++;
				has_odd_byte = false;
			}
			*id = frame[i] >> 1;
			chunk = start_chunk(unpacked, offset + i, *id, data);
		}
		if (has_odd_byte) {
			*data++ = frame[i + 1];
			chunk->size++;
		}
	}
	unpacked->count -= !chunk->size;
}

void deformatter_restart(struct deformatter *deformatter, uint64_t offset, size_t skip)
{
	deformatter->bytes_lost += deformatter->filled;
	deformatter->filled = 0;
	deformatter->last_four = 0;
	deformatter->offset = offset;
	deformatter->skip = skip;
}

size_t deformatter_skip_after_loss(const struct deformatter *deformatter, uint64_t offset)
{
	uint64_t frame_start = deformatter->offset - deformatter->filled + deformatter->skip;

	return (frame_start - offset) % FORMATTER_FRAME_SIZE;
}

/* A halfword that starts with 0xff is an HSYNC or half an FSYNC, and no part of the frame. */
static int handle_port_sync(struct deformatter *deformatter, uint8_t byte)
{
	deformatter->last_four = deformatter->last_four >> 8 | (uint32_t)byte << 24;
	if (deformatter->filled % 2 == 0 &&
	    deformatter->frame[deformatter->filled - 2] == SYNC_BYTE)
		deformatter->filled -= 2;
	if (deformatter->last_four != FSYNC || !deformatter->filled)
		return 0;
	deformatter_restart(deformatter, deformatter->offset, 0);
	return deformatter->sink.slipped(deformatter->sink.ctx, deformatter->offset - 4);
}

static int handle_byte(struct deformatter *deformatter, uint8_t byte)
{
	int status = 0;

	if (!deformatter->filled)
		deformatter->frame_offset = deformatter->offset;
	deformatter->frame[deformatter->filled++] = byte;
	deformatter->offset++;
	if (deformatter->has_syncs)
		status = handle_port_sync(deformatter, byte);
	if (deformatter->filled < FORMATTER_FRAME_SIZE)
		return status;
	deformatter->filled = 0;
	return deformatter->sink.frames(deformatter->sink.ctx, deformatter->frame, 1,
					deformatter->frame_offset);
}

static bool may_hold_sync(const uint8_t frame[FORMATTER_FRAME_SIZE])
{
	for (size_t i = 0; i < FORMATTER_FRAME_SIZE; i += 2)
		if (frame[i] == SYNC_BYTE)
			return true;
	return false;
}

/* How many frames can be passed on in place, without a copy. */
static size_t count_whole_frames(const struct deformatter *deformatter, const uint8_t *bytes,
				 size_t size)
{
	size_t count = 0;

	if (deformatter->filled)
		return 0;
	if (!deformatter->has_syncs)
		return size / FORMATTER_FRAME_SIZE;
	if (deformatter->last_four >> 24 == SYNC_BYTE)
		return 0;
	while (count < size / FORMATTER_FRAME_SIZE &&
	       !may_hold_sync(bytes + count * FORMATTER_FRAME_SIZE)) {
		if (bytes[++count * FORMATTER_FRAME_SIZE - 1] == SYNC_BYTE)
			break;
	}
	return count;
}

int deformatter_feed(struct deformatter *deformatter, const uint8_t *bytes, size_t size)
{
	size_t used = MIN(deformatter->skip, size);
	int status = 0;

	deformatter->skip -= used;
	deformatter->bytes_lost += used;
	deformatter->offset += used;
	while (used < size && status >= 0) {
		size_t count = count_whole_frames(deformatter, bytes + used, size - used);

		if (!count) {
			status = handle_byte(deformatter, bytes[used++]);
			continue;
		}
		status = deformatter->sink.frames(deformatter->sink.ctx, bytes + used, count,
						  deformatter->offset);
		if (status < 0)
			break;
		used += count * FORMATTER_FRAME_SIZE;
		deformatter->offset += count * FORMATTER_FRAME_SIZE;
		deformatter->last_four = read_le32(bytes + used - 4);
	}
	return status;
}
