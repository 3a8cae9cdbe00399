/* Passes a buffer on with the bytes of each 32-bit word reversed. */
#pragma once

#include "capture/buffer.h"

struct word_reverser {
	struct buffer_sink next;
	uint8_t bytes[4096];
	size_t size;    /* of the partial word that waits in `bytes` */
	size_t to_skip; /* bytes still to come of a word that a gap cut */
};

struct buffer_sink word_reverser_init(struct word_reverser *reverser, struct buffer_sink next);

/* Reverses the bytes of each group, and of a shorter last one. */
void reverse_groups(uint8_t *bytes, size_t size, size_t group_size);
