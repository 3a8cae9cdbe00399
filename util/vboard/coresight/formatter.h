/* Packs the bytes of several sources into 16-byte frames (Arm IHI 0029). */
#pragma once

#include <stdint.h>

#define FRAME_SIZE 16

struct formatter {
	void (*emit)(void *ctx, const uint8_t frame[FRAME_SIZE]);
	void *ctx;
	uint8_t frame[FRAME_SIZE];
	unsigned int used, id, frames_since_id;
};

void formatter_put(struct formatter *formatter, unsigned int id, uint8_t byte);
/* Fills the last frame with padding. */
void formatter_pad(struct formatter *formatter);
