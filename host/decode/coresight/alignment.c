#include "decode/coresight/alignment.h"

#include "decode/coresight/parser.h"

/* The window that is judged starts at this size, and doubles until the answer is clear. */
#define WINDOW_MIN 128
#define WINDOW_MAX (ALIGNMENT_BYTES_MAX - FORMATTER_FRAME_SIZE)

/* The right alignment may still show this many faults and new IDs, as from a changed byte. */
#define FAULTS_MAX 2
/* A fault of the frames weighs as much as this many bad packets. */
#define FAULT_COST 4
/* Parsing starts in mid-packet, and may go wrong for this many bytes. */
#define SETTLING_BYTES 16
/* With a bad packet in so few bytes at every alignment, the source is of another protocol. */
#define BYTES_PER_BAD_PACKET_MIN 48
/* So many bad packets speak against frames that have no fault of their own. */
#define DAMNING_BAD_PACKETS 8
#define PARSED_SOURCES_MAX  4

/* One alignment, tried on one window. */
struct score {
	unsigned int impossible; /* things that no formatter writes */
	unsigned int unusual;    /* things that a formatter may write, but is not known to */
	unsigned int new_ids, known_id_bytes;
	unsigned int bad_packets, sync_points;
	bool seen[TRACE_ID_COUNT];
};

struct trial {
	const struct alignment_facts *facts;
	struct score *score;
	uint8_t id;
	size_t source_count;
	struct trial_source {
		uint8_t id;
		size_t size;
		uint8_t bytes[WINDOW_MAX];
	} sources[PARSED_SOURCES_MAX];
};

void alignment_learn_id(struct alignment_facts *facts, uint8_t id)
{
	if (facts->is_known[id])
		return;
	facts->is_known[id] = true;
	facts->only_id = facts->known_count++ ? FORMATTER_ID_UNKNOWN : id;
}

void alignment_facts_init(struct alignment_facts *facts, const struct trace_buffer *buffer,
			  bool has_syncs)
{
	*facts = (struct alignment_facts){ .has_syncs = has_syncs,
					   .is_known[FORMATTER_ID_UNKNOWN] = true,
					   .only_id = FORMATTER_ID_UNKNOWN };
	for (size_t i = 0; i < buffer->source_count; i++) {
		const struct trace_source *source = &buffer->sources[i];

		if (source->id && source->id < TRACE_ID_COUNT)
			alignment_learn_id(facts, source->id);
		for (unsigned int id = TRACE_ID_FIRST; id <= TRACE_ID_LAST; id++)
			if (source->protocol && (source->id == id || (source->id == TRACE_ID_ANY &&
								      !facts->sources[id])))
				facts->sources[id] = source;
	}
}

static unsigned int faults(const struct score *score)
{
	return score->impossible + score->unusual;
}

static bool is_plausible(const struct score *score)
{
	return faults(score) + score->new_ids <= FAULTS_MAX;
}

static bool is_flawless(const struct score *score)
{
	return !faults(score) && !score->new_ids && !score->bad_packets;
}

/* All alignments are judged from the same byte on, or one could win by starting after a fault. */
static bool is_judged(uint64_t offset)
{
	return offset >= FORMATTER_FRAME_SIZE;
}

static void score_id_bytes(struct trial *trial, const uint8_t *frame, uint64_t offset)
{
	struct score *score = trial->score;
	uint8_t previous = 0;

	score->impossible += is_judged(offset) && frame_has_bad_last_flag(frame);
	for (size_t i = 0; i < FORMATTER_FRAME_SIZE; i += 2) {
		uint8_t id = frame[i] >> 1;

		if (!(frame[i] & 1) || !is_judged(offset + i))
			continue;
		score->unusual += id && id == previous;
		previous = id;
		if (trial->facts->is_known[id]) {
			score->known_id_bytes++;
		} else if (id > TRACE_ID_LAST) {
			score->impossible += id != FORMATTER_ID_FLUSH && id != FORMATTER_ID_TRIGGER;
		} else if (id) {
			score->new_ids += !score->seen[id];
			score->seen[id] = true;
		}
	}
}

static void gather(struct trial *trial, const struct formatter_chunk *chunk)
{
	struct trial_source *source = trial->sources;

	while (source < trial->sources + trial->source_count && source->id != chunk->id)
		source++;
	if (source == trial->sources + PARSED_SOURCES_MAX)
		return;
	if (source == trial->sources + trial->source_count) {
		trial->source_count++;
		source->id = chunk->id;
		source->size = 0;
	}
	memcpy(source->bytes + source->size, chunk->bytes, chunk->size);
	source->size += chunk->size;
}

static int score_frames(void *ctx, const uint8_t *frames, size_t count, uint64_t offset)
{
	struct trial *trial = ctx;
	struct formatter_frame unpacked;

	/* A few faults settle it, which keeps a long run of junk cheap. */
	for (; count-- && trial->score->impossible <= FAULTS_MAX; frames += FORMATTER_FRAME_SIZE) {
		score_id_bytes(trial, frames, offset);
		formatter_unpack(frames, offset, &trial->id, &unpacked);
		offset += FORMATTER_FRAME_SIZE;
		for (size_t i = 0; i < unpacked.count; i++) {
			const struct formatter_chunk *chunk = &unpacked.chunks[i];

			if (chunk->id == FORMATTER_ID_UNKNOWN)
				continue;
			if (trial->facts->sources[chunk->id])
				gather(trial, chunk);
			else if (!chunk->id || chunk->id > TRACE_ID_LAST)
				trial->score->unusual +=
					is_judged(chunk->offset) && !chunk_is_all_zeros(chunk);
		}
	}
	return 0;
}

/* Does not wait for a sync point, which may be kilobytes away: packets soon fall into step. */
static void score_packets(struct trial *trial, const struct trial_source *source)
{
	struct packet_parser parser = { 0 };
	struct packet packet;

	for (size_t at = 0; at < source->size; at += packet.size) {
		parser.synced = true;
		if (!packet_parse(&parser, trial->facts->sources[source->id], source->bytes + at,
				  source->size - at, false, &packet))
			break;
		trial->score->bad_packets += packet_is_lost_bytes(&packet) && at >= SETTLING_BYTES;
		trial->score->sync_points += packet.kind == PACKET_ASYNC;
	}
}

static int ignore_slip(void *ctx, uint64_t offset)
{
	(void)ctx;
	(void)offset;
	return 0;
}

/* How many bytes to skip so that `start` bytes of frames are skipped: HSYNCs are no part of them.
 */
static size_t bytes_before(const struct alignment_facts *facts, const uint8_t *bytes, size_t size,
			   size_t start)
{
	for (size_t at = start % 2; facts->has_syncs && at < start && at < size; at += 2)
		if (bytes[at] == 0xff)
			start += 2;
	return MIN(start, size);
}

static void try_start(const struct alignment_facts *facts, const uint8_t *bytes, size_t size,
		      size_t start, struct score *score)
{
	struct trial trial;
	struct deformatter deformatter = { .has_syncs = facts->has_syncs,
					   .skip = bytes_before(facts, bytes, size, start),
					   .sink = { score_frames, ignore_slip, &trial } };

	*score = (struct score){ 0 };
	trial.facts = facts;
	trial.score = score;
	trial.id = facts->only_id;
	trial.source_count = 0;
	deformatter_feed(&deformatter, bytes, size);
	for (size_t i = 0; i < trial.source_count && is_plausible(score); i++)
		score_packets(&trial, &trial.sources[i]);
}

/* The plausible start that scores best, or -1. Sets `is_clear` if no other comes near it. */
static int best_start(const struct score *scores, size_t size, size_t start, bool *is_clear)
{
	/* Of equals, the first wins: no slip, then the slips that take the fewest bytes. */
	static const uint8_t slips[] = { 0, 1, 15, 2, 14, 3, 13, 4, 12, 5, 11, 6, 10, 7, 9, 8 };
	unsigned int least = UINT16_MAX, second = UINT16_MAX;
	bool packets_tell = false;
	int best = -1;

	for (size_t i = 0; i < FORMATTER_FRAME_SIZE; i++)
		packets_tell |= is_plausible(&scores[i]) &&
				scores[i].bad_packets <= size / BYTES_PER_BAD_PACKET_MIN;
	for (size_t i = 0; i < FORMATTER_FRAME_SIZE; i++) {
		size_t candidate = (start + slips[i]) % FORMATTER_FRAME_SIZE;
		const struct score *score = &scores[candidate];
		unsigned int cost = FAULT_COST * faults(score) + score->new_ids +
				    (packets_tell ? score->bad_packets : 0);

		if (!is_plausible(score))
			continue;
		second = MIN(second, MAX(cost, least));
		if (cost < least) {
			least = cost;
			best = candidate;
		}
	}
	*is_clear = second >= 2 * least + 2;
	return best;
}

/*
 * Frames with no fault may only have brought a new source. They give way only to flawless frames
 * with a sync point, and only if they have lost every known source or do not parse.
 */
static bool may_replace(const struct score *current, const struct score *other)
{
	if (faults(current))
		return true;
	return is_flawless(other) && other->sync_points && other->known_id_bytes > 1 &&
	       (!current->known_id_bytes || current->bad_packets >= DAMNING_BAD_PACKETS);
}

/* Whether a longer window might yet speak against frames that have no fault so far. */
static bool has_rival(const struct score *scores, size_t start)
{
	const struct score *current = &scores[start];

	for (size_t i = 0; i < FORMATTER_FRAME_SIZE; i++) {
		bool has_other_id_bytes = (i ^ start) & 1;

		if (has_other_id_bytes && !faults(&scores[i]) && !scores[i].new_ids &&
		    (current->new_ids || !current->known_id_bytes))
			return true;
		if (i != start && is_flawless(&scores[i]) && current->bad_packets)
			return true;
	}
	return false;
}

/* The start that one window speaks for, or -1. Sets `is_clear` unless a longer one is needed. */
static int choose(const struct score *scores, size_t size, size_t start, bool *is_clear)
{
	int best = best_start(scores, size, start, is_clear);

	if (start == ALIGNMENT_LOST)
		return best;

	const struct score *current = &scores[start];

	if (best >= 0 && (size_t)best != start && may_replace(current, &scores[best]))
		return best;
	if (!faults(current))
		*is_clear = !has_rival(scores, start);
	return best < 0 && current->impossible ? -1 : (int)start;
}

struct alignment_verdict alignment_judge(struct alignment_facts *facts, const uint8_t *bytes,
					 size_t size, size_t start, bool at_end)
{
	struct alignment_verdict verdict = { ALIGNMENT_JUNK, MIN(size, WINDOW_MIN / 2) };
	struct score scores[FORMATTER_FRAME_SIZE], chosen = { 0 };
	bool is_clear = false;

	for (size_t window = WINDOW_MIN; window <= WINDOW_MAX && !is_clear; window *= 2) {
		size_t wanted = window + FORMATTER_FRAME_SIZE - 1, used = MIN(size, wanted);
		const uint8_t *fsync = memmem(bytes, used, "\xff\xff\xff\x7f", 4);

		if (size < wanted && !at_end)
			return (struct alignment_verdict){ ALIGNMENT_NEEDS_MORE, wanted };
		/* The deformatter aligns itself at an FSYNC, and a barrier is made of them. */
		if (fsync) {
			used = fsync - bytes;
			if (window == WINDOW_MIN)
				return (struct alignment_verdict){ start == ALIGNMENT_LOST ?
									   ALIGNMENT_FOUND :
									   ALIGNMENT_HOLDS,
								   used };
		}
		for (size_t i = 0; i < FORMATTER_FRAME_SIZE; i++)
			try_start(facts, bytes, used, i, &scores[i]);

		int best = choose(scores, used, start, &is_clear);

		/* A second slip spoils the longer window, so the shorter one's verdict stands. */
		if (best < 0 || (window > WINDOW_MIN && faults(&scores[best]) > FAULTS_MAX))
			break;
		verdict = (size_t)best == start ?
				  (struct alignment_verdict){ ALIGNMENT_HOLDS, MIN(used, window) } :
				  (struct alignment_verdict){
					  ALIGNMENT_FOUND, bytes_before(facts, bytes, used, best)
				  };
		chosen = scores[best];
		is_clear |= used < wanted;
	}
	for (unsigned int id = TRACE_ID_FIRST; id <= TRACE_ID_LAST && !chosen.impossible; id++)
		if (chosen.seen[id])
			alignment_learn_id(facts, id);
	return verdict;
}
