/*
 * Keeps a deformatter aligned after a dropped or stray byte. At a suspect frame it holds the
 * stream back until alignment.h has a verdict, and then carries on, moves the frames or drops junk.
 */
#pragma once

#include "decode/coresight/alignment.h"

/* The deformatter's sink returns this, after aligner_hold(). No caller sees it. */
#define ALIGNER_PAUSE (-1000)

struct aligner {
	struct deformatter *deformatter;
	/* Reports `size` bytes that were dropped, from `offset` on. */
	int (*dropped)(void *ctx, uint64_t offset, uint64_t size);
	struct alignment_facts facts;
	uint64_t trusted_until; /* frames that start before this offset have been judged */

	bool is_holding, is_lost;
	uint8_t suspect[FORMATTER_FRAME_SIZE];
	uint64_t suspect_offset;
	/* The bytes after the suspect frame. The first has the deformatter's offset. */
	uint8_t held[ALIGNMENT_BYTES_MAX];
	size_t held_size, wanted;
};

/* As deformatter_feed(). */
int aligner_feed(struct aligner *aligner, const uint8_t *bytes, size_t size);
/* Before a gap and at the end: decides about what is held. */
int aligner_flush(struct aligner *aligner);

/* For the deformatter's sink, which must not use the frame. Returns ALIGNER_PAUSE. */
int aligner_hold(struct aligner *aligner, const uint8_t *frame, uint64_t offset);
bool aligner_suspects_chunk(struct aligner *aligner, const struct formatter_chunk *chunk,
			    uint8_t id_before);

/*
 * Whether to hold a frame back. `id_before` was the current ID at its start. A frame that stays
 * with one source is never suspect, so fast paths need not ask.
 */
static inline bool aligner_suspects(struct aligner *aligner, const struct formatter_frame *frame,
				    uint64_t offset, uint8_t id_before)
{
	for (size_t i = 0; i < frame->count; i++)
		if (unlikely(!aligner->facts.is_known[frame->chunks[i].id]) &&
		    offset >= aligner->trusted_until &&
		    aligner_suspects_chunk(aligner, &frame->chunks[i], id_before))
			return true;
	return false;
}
