/* Packs the bytes of several sources into 16-byte formatter frames (Arm IHI 0029). */
#pragma once

#include <stdint.h>

#define FORMATTER_FRAME_SIZE 16

struct formatter {
	void (*emit)(void *ctx, const uint8_t frame[FORMATTER_FRAME_SIZE]);
	void *ctx;
	uint8_t frame[FORMATTER_FRAME_SIZE];
	unsigned int used, id, frames_since_id;
};

void formatter_put(struct formatter *formatter, unsigned int id, uint8_t byte);
/* Fills the last frame with padding. */
void formatter_pad(struct formatter *formatter);
