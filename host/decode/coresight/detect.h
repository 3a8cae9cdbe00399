/* Finds how a buffer is framed by trying each way, and seeing which gives the most packets. */
#pragma once

#include "decode/coresight/decoder.h"

struct detection {
	enum framing framing;
	size_t skip;   /* the bytes before the first frame */
	int64_t score; /* about the number of bytes that made sense; 0 or less if none did */
	/* A source went from sync to sync cleanly, and only with frames or only without. */
	bool is_proven;
};

/*
 * `buffer->framing` limits the choice. `offset` is that of the sample, which aligns
 * FRAMING_MEMORY. Returns 0 or ERR_MEMORY.
 */
int detect_framing(const struct trace_buffer *buffer, const uint8_t *sample, size_t size,
		   uint64_t offset, struct detection *best);

/* Whether it makes far more sense with the bytes of each word reversed: 1, 0 or ERR_MEMORY. */
int detect_byte_swap(const struct trace_buffer *buffer, const uint8_t *sample, size_t size);
