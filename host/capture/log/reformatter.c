#include "capture/log/reformatter.h"

/* The last byte of a frame has a flag for each even byte: Arm IHI 0029, "Trace Formatter". */
#define FLAGS       (REFORMATTER_FRAME_SIZE - 1)
#define ID_BYTE(id) ((id) << 1 | 1)
#define ID_PADDING  0

static void take_frame(struct reformatter *reformatter, uint8_t *frame)
{
	memcpy(frame, reformatter->frame, REFORMATTER_FRAME_SIZE);
	memset(reformatter->frame, 0, REFORMATTER_FRAME_SIZE);
	reformatter->filled = 0;
}

size_t reformatter_feed(struct reformatter *reformatter, const uint8_t *bytes, size_t size,
			uint8_t *frames)
{
	uint8_t *frame = reformatter->frame;
	size_t made = 0;

	if (size && !reformatter->has_sent_id) {
		frame[reformatter->filled++] = ID_BYTE(reformatter->id);
		reformatter->has_sent_id = true;
	}
	for (size_t i = 0; i < size; i++) {
		size_t at = reformatter->filled++;
		unsigned int moved_bit = bytes[i] & ~at & 1;

		frame[at] = bytes[i] ^ moved_bit;
		frame[FLAGS] |= moved_bit << at / 2;
		if (reformatter->filled == FLAGS) {
			take_frame(reformatter, frames + made);
			made += REFORMATTER_FRAME_SIZE;
		}
	}
	return made;
}

void reformatter_pad(struct reformatter *reformatter, uint8_t frame[REFORMATTER_FRAME_SIZE])
{
	uint8_t *open = reformatter->frame;
	size_t at = reformatter->filled & ~(size_t)1;

	/* An ID must be at an even place. Its flag then says that the next byte is the old ID's. */
	if (reformatter->filled % 2) {
		open[at + 1] = open[at] | (open[FLAGS] >> at / 2 & 1);
		open[FLAGS] |= 1 << at / 2;
	}
	open[at] = ID_BYTE(ID_PADDING);
	take_frame(reformatter, frame);
	reformatter->has_sent_id = false;
}
