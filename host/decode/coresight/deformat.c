#include "decode/coresight/deformat.h"

#define FSYNC     0x7fffffffu
#define SYNC_BYTE 0xff

bool frame_is_barrier(const uint8_t frame[FRAME_SIZE])
{
	for (size_t i = 0; i < FRAME_SIZE; i += 4)
		if (read_le32(frame + i) != FSYNC)
			return false;
	return true;
}

static struct formatter_piece *start_piece(struct unpacked_frame *unpacked, uint64_t offset,
					   uint8_t id, const uint8_t *bytes)
{
	if (unpacked->count && !unpacked->pieces[unpacked->count - 1].size)
		unpacked->count--;
	unpacked->pieces[unpacked->count] =
		(struct formatter_piece){ FRAME_DATA, offset, id, bytes, 0 };
	return &unpacked->pieces[unpacked->count++];
}

void frame_unpack(const uint8_t frame[FRAME_SIZE], uint64_t offset, uint8_t *id,
		  struct unpacked_frame *unpacked)
{
	uint8_t *data = unpacked->data, flags = frame[FRAME_SIZE - 1];
	struct formatter_piece *piece;

	unpacked->count = 0;
	piece = start_piece(unpacked, offset, *id, data);
	for (size_t i = 0; i < FRAME_SIZE; i += 2, flags >>= 1) {
		bool has_odd_byte = i + 1 < FRAME_DATA_MAX;

		if (!(frame[i] & 1)) {
			*data++ = frame[i] | (flags & 1);
			piece->size++;
		} else if (frame[i] >> 1 != *id) {
			if (has_odd_byte && (flags & 1)) { /* it still belongs to the old source */
				*data++ = frame[i + 1];
				piece->size++;
				has_odd_byte = false;
			}
			*id = frame[i] >> 1;
			piece = start_piece(unpacked, offset + i, *id, data);
		}
		if (has_odd_byte) {
			*data++ = frame[i + 1];
			piece->size++;
		}
	}
	unpacked->count -= !piece->size;
}

void framer_restart(struct framer *framer, uint64_t offset, size_t skip)
{
	framer->bytes_lost += framer->filled;
	framer->filled = 0;
	framer->last_four = 0;
	framer->offset = offset;
	framer->skip = skip;
}

size_t framer_skip_after_loss(const struct framer *framer, uint64_t offset)
{
	uint64_t frame_start = framer->offset - framer->filled + framer->skip;

	return ((framer->has_syncs ? frame_start : 0) - offset) % FRAME_SIZE;
}

/* A halfword that starts with 0xff is an HSYNC or half an FSYNC, and no part of the frame. */
static int take_port_sync(struct framer *framer, uint8_t byte)
{
	framer->last_four = framer->last_four >> 8 | (uint32_t)byte << 24;
	if (framer->filled % 2 == 0 && framer->frame[framer->filled - 2] == SYNC_BYTE)
		framer->filled -= 2;
	if (framer->last_four != FSYNC || !framer->filled)
		return 0;
	framer_restart(framer, framer->offset, 0);
	return framer->sink.slipped(framer->sink.ctx, framer->offset - 4);
}

static int take_byte(struct framer *framer, uint8_t byte)
{
	int status = 0;

	if (!framer->filled)
		framer->frame_offset = framer->offset;
	framer->frame[framer->filled++] = byte;
	framer->offset++;
	if (framer->has_syncs)
		status = take_port_sync(framer, byte);
	if (framer->filled < FRAME_SIZE)
		return status;
	framer->filled = 0;
	return framer->sink.frames(framer->sink.ctx, framer->frame, 1, framer->frame_offset);
}

static bool may_hold_sync(const uint8_t frame[FRAME_SIZE])
{
	for (size_t i = 0; i < FRAME_SIZE; i += 2)
		if (frame[i] == SYNC_BYTE)
			return true;
	return false;
}

/* How many frames can be passed on from where they are. */
static size_t count_whole_frames(const struct framer *framer, const uint8_t *bytes, size_t size)
{
	size_t count = 0;

	if (framer->filled)
		return 0;
	if (!framer->has_syncs)
		return size / FRAME_SIZE;
	if (framer->last_four >> 24 == SYNC_BYTE)
		return 0;
	while (count < size / FRAME_SIZE && !may_hold_sync(bytes + count * FRAME_SIZE)) {
		if (bytes[++count * FRAME_SIZE - 1] == SYNC_BYTE)
			break;
	}
	return count;
}

int framer_feed(struct framer *framer, const uint8_t *bytes, size_t size)
{
	size_t used = MIN(framer->skip, size);
	int status = 0;

	framer->skip -= used;
	framer->bytes_lost += used;
	framer->offset += used;
	while (used < size && status >= 0) {
		size_t count = count_whole_frames(framer, bytes + used, size - used);

		if (!count) {
			status = take_byte(framer, bytes[used++]);
			continue;
		}
		status = framer->sink.frames(framer->sink.ctx, bytes + used, count, framer->offset);
		used += count * FRAME_SIZE;
		framer->offset += count * FRAME_SIZE;
		framer->last_four = read_le32(bytes + used - 4);
	}
	return status;
}
