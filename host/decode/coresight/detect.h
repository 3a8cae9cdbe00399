/* Detects a buffer's framing: tries each candidate, and keeps the one that parses best. */
#pragma once

#include "decode/coresight/decoder.h"

struct detection {
	enum framing framing;
	size_t skip;   /* the bytes before the first frame */
	int64_t score; /* roughly the bytes in valid packets; 0 or less if there were none */
	/*
	 * A source got from one sync packet to the next with no bad packet, and did not do so both
	 * with frames and without. Never true for a protocol that has no sync packet.
	 */
	bool is_proven;
	bool has_stray_ids; /* as from a slip, so `skip` may not hold at the start */
};

/*
 * `buffer->framing` limits the choice. `offset`, that of the bytes in the buffer, aligns
 * FRAMING_MEMORY. Returns 0 or ERR_MEMORY.
 */
int detect_framing(const struct trace_buffer *buffer, const uint8_t *prefix, size_t size,
		   uint64_t offset, struct detection *best);

/* Whether it parses far better with the bytes of each word reversed: 1, 0 or ERR_MEMORY. */
int detect_byte_swap(const struct trace_buffer *buffer, const uint8_t *prefix, size_t size);
