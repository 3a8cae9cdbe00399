/* Holds a buffer of unknown size back until its end, so that begin() can tell the size. */
#pragma once

#include "capture/buffer.h"
#include "capture/deadline.h"

/* Past either of these, the buffer goes on with its size unknown. */
#define SIZER_BYTES_MAX        ((size_t)32 << 20)
#define SIZER_MILLISECONDS_MAX 2000

struct held_gap {
	size_t after; /* this many held bytes */
	enum gap_cause cause;
	uint64_t missing;
};

struct sizer {
	struct buffer_sink next;
	bool is_holding;
	struct deadline deadline;
	struct capture_buffer buffer;
	uint64_t size;
	ARRAY(uint8_t) bytes;
	ARRAY(struct held_gap) gaps;
	int err; /* from sizer_before_read(), for the next call to return */
};

struct buffer_sink sizer_init(struct sizer *sizer, struct buffer_sink next);
void sizer_free(struct sizer *sizer);

/* Call before each read, so that a live input is not held up for long. */
void sizer_before_read(struct sizer *sizer, const struct input *input);
