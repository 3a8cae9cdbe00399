#include "decode/coresight/aligner.h"

bool aligner_suspects_chunk(struct aligner *aligner, const struct formatter_chunk *chunk,
			    uint8_t id_before)
{
	if (!chunk->id)
		return !chunk_is_all_zeros(chunk);
	if (chunk->id > TRACE_ID_LAST)
		return chunk->id != id_before || !chunk_is_all_zeros(chunk);
	if (!aligner->facts.known_count)
		alignment_learn_id(&aligner->facts, chunk->id);
	return !aligner->facts.is_known[chunk->id] && chunk->id != id_before;
}

int aligner_hold(struct aligner *aligner, const uint8_t *frame, uint64_t offset)
{
	struct deformatter *deformatter = aligner->deformatter;

	memcpy(aligner->suspect, frame, FORMATTER_FRAME_SIZE);
	aligner->suspect_offset = offset;
	aligner->is_holding = true;
	aligner->wanted = 0;
	/* A frame that was put together byte by byte may have had HSYNCs in it. */
	if (frame != deformatter->frame) {
		deformatter->offset = offset + FORMATTER_FRAME_SIZE;
		deformatter->last_four = read_le32(frame + FORMATTER_FRAME_SIZE - 4);
	}
	return ALIGNER_PAUSE;
}

static void forget_held(struct aligner *aligner, size_t size)
{
	aligner->held_size -= size;
	memmove(aligner->held, aligner->held + size, aligner->held_size);
}

/* Feeds the deformatter up to the next suspect frame. `size` becomes the bytes that it took. */
static int pass_on(struct aligner *aligner, const uint8_t *bytes, size_t *size)
{
	uint64_t before = aligner->deformatter->offset;
	int status = deformatter_feed(aligner->deformatter, bytes, *size);

	*size = aligner->deformatter->offset - before;
	return status == ALIGNER_PAUSE ? 0 : status;
}

static int act_on(struct aligner *aligner, struct alignment_verdict verdict)
{
	struct deformatter *deformatter = aligner->deformatter;
	void *ctx = deformatter->sink.ctx;

	if (verdict.kind == ALIGNMENT_HOLDS) {
		aligner->is_holding = false;
		aligner->trusted_until = deformatter->offset + verdict.size;
		return deformatter->sink.frames(ctx, aligner->suspect, 1, aligner->suspect_offset);
	}
	forget_held(aligner, verdict.size);
	deformatter_restart(deformatter, deformatter->offset + verdict.size, 0);
	aligner->is_holding = aligner->is_lost = verdict.kind == ALIGNMENT_JUNK;
	return aligner->is_lost ? 0 :
				  aligner->dropped(ctx, aligner->suspect_offset,
						   deformatter->offset - aligner->suspect_offset);
}

/* Goes on until nothing is held, or a verdict needs more bytes. */
static int resolve(struct aligner *aligner, bool at_end)
{
	int status = 0;

	while (aligner->is_holding && status >= 0) {
		struct alignment_verdict verdict =
			alignment_judge(&aligner->facts, aligner->held, aligner->held_size,
					aligner->is_lost ? ALIGNMENT_LOST : 0, at_end);

		if (verdict.kind == ALIGNMENT_NEEDS_MORE) {
			aligner->wanted = verdict.size;
			break;
		}
		status = act_on(aligner, verdict);
		if (status >= 0 && !aligner->is_holding) {
			size_t size = aligner->held_size;

			status = pass_on(aligner, aligner->held, &size);
			forget_held(aligner, size);
		}
	}
	return status;
}

int aligner_feed(struct aligner *aligner, const uint8_t *bytes, size_t size)
{
	int status = 0;

	while (size && status >= 0) {
		size_t used = size;

		if (aligner->is_holding) {
			used = MIN(size, sizeof(aligner->held) - aligner->held_size);
			memcpy(aligner->held + aligner->held_size, bytes, used);
			aligner->held_size += used;
			if (aligner->held_size >= aligner->wanted)
				status = resolve(aligner, false);
		} else {
			status = pass_on(aligner, bytes, &used);
		}
		bytes += used;
		size -= used;
	}
	return status;
}

int aligner_flush(struct aligner *aligner)
{
	return resolve(aligner, true);
}
