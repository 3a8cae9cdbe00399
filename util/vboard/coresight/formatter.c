#include "vboard/coresight/formatter.h"

#include <string.h>

#define FLAGS      (FORMATTER_FRAME_SIZE - 1)
#define PADDING_ID 0
/* An ID that does not change is repeated, so that a wrapped buffer can be read. */
#define ID_REPEAT_FRAMES 7

static void advance(struct formatter *formatter)
{
	if (++formatter->used < FLAGS)
		return;
	formatter->emit(formatter->ctx, formatter->frame);
	memset(formatter->frame, 0, FORMATTER_FRAME_SIZE);
	formatter->used = 0;
	formatter->frames_since_id++;
}

static void put_id(struct formatter *formatter, unsigned int id)
{
	uint8_t *frame = formatter->frame;
	unsigned int slot = formatter->used & ~1u, flag = 1u << slot / 2;

	/*
	 * An ID can go only in an even byte. If the next free byte is odd, move the last data byte
	 * into it, and set the flag that says that this byte still belongs to the previous ID.
	 */
	if (formatter->used & 1) {
		frame[slot + 1] = frame[slot] | !!(frame[FLAGS] & flag);
		frame[FLAGS] |= flag;
	}
	frame[slot] = (uint8_t)(id << 1 | 1);
	formatter->id = id;
	formatter->frames_since_id = 0;
	advance(formatter);
}

void formatter_put(struct formatter *formatter, unsigned int id, uint8_t byte)
{
	if (id != formatter->id ||
	    (!formatter->used && formatter->frames_since_id >= ID_REPEAT_FRAMES))
		put_id(formatter, id);
	if (formatter->used & 1) {
		formatter->frame[formatter->used] = byte;
	} else {
		formatter->frame[formatter->used] = byte & 0xfe;
		formatter->frame[FLAGS] |= (byte & 1) << formatter->used / 2;
	}
	advance(formatter);
}

void formatter_pad(struct formatter *formatter)
{
	if (formatter->used)
		put_id(formatter, PADDING_ID);
	while (formatter->used)
		advance(formatter);
}
