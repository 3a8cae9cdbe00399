/* Holds a buffer of unknown size back until its end, so that begin() can tell the size. */
#pragma once

#include "base/clock.h"
#include "capture/buffer.h"

/* Past either of these, the buffer goes on with its size unknown. */
#define LOOKAHEAD_BYTES_MAX        ((size_t)32 << 20)
#define LOOKAHEAD_MILLISECONDS_MAX 2000

struct held_gap {
	size_t offset; /* in the held bytes */
	enum buffer_gap cause;
	uint64_t missing;
};

struct size_lookahead {
	struct buffer_sink next;
	bool is_holding;
	struct deadline deadline;
	struct capture_buffer buffer;
	uint64_t size;
	ARRAY(uint8_t) bytes;
	ARRAY(struct held_gap) gaps;
	int err; /* from size_lookahead_before_read(), for the next call to return */
};

struct buffer_sink size_lookahead_init(struct size_lookahead *lookahead, struct buffer_sink next);
void size_lookahead_free(struct size_lookahead *lookahead);

/* Call before each read, so that a live input is not held up for long. */
void size_lookahead_before_read(struct size_lookahead *lookahead, const struct input *input);
