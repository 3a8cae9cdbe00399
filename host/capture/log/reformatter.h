/* Puts the bytes of one trace source back into formatter frames. */
#pragma once

#include "base/util.h"

#define REFORMATTER_FRAME_SIZE 16

/* All zero but for `id` is a new one. */
struct reformatter {
	uint8_t id;
	bool has_sent_id;
	size_t filled;
	uint8_t frame[REFORMATTER_FRAME_SIZE];
};

/* The most that reformatter_feed() can make of so many bytes. */
#define REFORMATTED_MAX(size) (((size) / (REFORMATTER_FRAME_SIZE - 1) + 2) * REFORMATTER_FRAME_SIZE)

/* Stores the frames that the bytes complete, and returns their size. */
size_t reformatter_feed(struct reformatter *reformatter, const uint8_t *bytes, size_t size,
			uint8_t *frames);
/* Stores a frame with what is left, if anything, and then padding. The next byte starts afresh. */
void reformatter_pad(struct reformatter *reformatter, uint8_t frame[REFORMATTER_FRAME_SIZE]);
