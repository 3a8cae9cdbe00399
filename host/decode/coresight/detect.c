#include "decode/coresight/detect.h"

#include "decode/coresight/deformat.h"
#include "decode/coresight/parser.h"

/* HSYNCs can make the first, partial frame of a port's stream longer than a whole one. */
#define PORT_SKIP_MAX (2 * FORMATTER_FRAME_SIZE)
/* Unframed trace, read as frames, seems to come from nearly every source there is. */
#define PLAUSIBLE_IDS_MAX 12
#define UNSYNCED_IDS_MAX  2
/* Wrong framing gives good packets for a while too, so a bad one costs this many bytes. */
#define BAD_PACKET_COST         16
#define SLIP_COST               1024
#define IMPLAUSIBLE_PACKET_COST 32

struct trial {
	struct packet_stream streams[TRACE_ID_COUNT];
	bool seen[TRACE_ID_COUNT], had_sync[TRACE_ID_COUNT];
	bool in_sync[TRACE_ID_COUNT], is_proven;
	uint8_t fed_id; /* the stream that packets come from */
	uint8_t id;
	int64_t score;
	/* Streams of a protocol with `is_plausible` are scored apart, as some may be other units'.
	 */
	int64_t own_scores[TRACE_ID_COUNT];
};

static int score_packet(void *ctx, const struct trace_source *source, const struct packet *packet)
{
	struct trial *trial = ctx;
	bool *in_sync = &trial->in_sync[trial->fed_id];

	trial->is_proven |= *in_sync && packet->kind == PACKET_ASYNC;
	*in_sync = !packet_is_lost_bytes(packet);
	if (packet->kind == PACKET_ASYNC)
		trial->had_sync[trial->fed_id] = true;
	if (source->protocol->is_plausible && !source->protocol->is_plausible(packet))
		trial->own_scores[trial->fed_id] -= IMPLAUSIBLE_PACKET_COST;
	else if (source->protocol->is_plausible)
		trial->own_scores[trial->fed_id] +=
			packet->kind == PACKET_IGNORE ? 0 : packet->size;
	else if (!packet_is_lost_bytes(packet))
		trial->score += packet->size;
	else if (packet->kind != PACKET_NOT_SYNC)
		trial->score -= MIN(BAD_PACKET_COST, trial->score / 2);
	return 0;
}

static void lose_sync(struct trial *trial)
{
	for (size_t id = 0; id < TRACE_ID_COUNT; id++) {
		trial->streams[id].parser = (struct packet_parser){ 0 };
		trial->streams[id].held_size = 0;
		trial->in_sync[id] = false;
	}
	trial->id = FORMATTER_ID_UNKNOWN;
}

static int score_frames(void *ctx, const uint8_t *frames, size_t count, uint64_t offset)
{
	struct trial *trial = ctx;
	struct formatter_frame unpacked;

	for (; count--; frames += FORMATTER_FRAME_SIZE) {
		if (formatter_is_barrier(frames)) {
			lose_sync(trial);
			continue;
		}
		formatter_unpack(frames, offset, &trial->id, &unpacked);
		for (size_t i = 0; i < unpacked.count; i++) {
			const struct formatter_chunk *chunk = &unpacked.chunks[i];

			if (chunk->id == FORMATTER_ID_UNKNOWN)
				continue;
			trial->seen[chunk->id] = true;
			trial->fed_id = chunk->id;
			if (trial->streams[chunk->id].source)
				packet_stream_feed(&trial->streams[chunk->id], chunk->bytes,
						   chunk->size, 0);
		}
	}
	return 0;
}

static int score_slip(void *ctx, uint64_t offset)
{
	struct trial *trial = ctx;

	(void)offset;
	lose_sync(trial);
	trial->score -= MIN(SLIP_COST, trial->score / 2);
	return 0;
}

/* An ID that was not described is most likely a source like the first. */
static const struct trace_source *source_for(const struct trace_buffer *buffer, unsigned int id)
{
	const struct trace_source *found = NULL;

	for (size_t i = 0; i < buffer->source_count; i++) {
		const struct trace_source *source = &buffer->sources[i];

		if (source->protocol && (!found || source->id == id))
			found = source;
	}
	return found;
}

static void start_trial(struct trial *trial, const struct trace_buffer *buffer)
{
	memset(trial, 0, sizeof(*trial));
	trial->id = FORMATTER_ID_UNKNOWN;
	for (unsigned int id = TRACE_ID_FIRST; id <= TRACE_ID_LAST; id++)
		packet_stream_init(&trial->streams[id], source_for(buffer, id), score_packet,
				   trial);
}

static bool has_plausible_ids(const struct trial *trial)
{
	unsigned int count = 0;

	for (unsigned int id = TRACE_ID_FIRST; id < TRACE_ID_COUNT; id++)
		count += trial->seen[id];
	return count && count <= PLAUSIBLE_IDS_MAX && !trial->seen[FORMATTER_ID_FORBIDDEN];
}

/* Reserved IDs, or more that never have a sync point than a real buffer would hold. */
static bool has_stray_ids(const struct trial *trial)
{
	unsigned int unsynced = 0;

	for (unsigned int id = TRACE_ID_FIRST; id < TRACE_ID_COUNT; id++) {
		if (!trial->seen[id] || id == FORMATTER_ID_FLUSH || id == FORMATTER_ID_TRIGGER)
			continue;
		if (id > TRACE_ID_LAST)
			return true;
		unsynced += !trial->had_sync[id];
	}
	return unsynced > UNSYNCED_IDS_MAX;
}

static struct detection try_framing(struct trial *trial, const struct trace_buffer *buffer,
				    struct detection candidate, const uint8_t *prefix, size_t size)
{
	struct deformatter deformatter = { .has_syncs = candidate.framing == FRAMING_TPIU,
					   .skip = candidate.skip,
					   .sink = { score_frames, score_slip, trial } };
	struct packet_stream *first = &trial->streams[TRACE_ID_FIRST];

	start_trial(trial, buffer);
	if (candidate.framing != FRAMING_NONE)
		deformatter_feed(&deformatter, prefix, size);
	else if (first->source)
		packet_stream_feed(first, prefix, size, 0);

	candidate.score = trial->score;
	candidate.is_proven = trial->is_proven;
	candidate.has_stray_ids = has_stray_ids(trial);
	/* The bonus offsets the frames' overhead, and breaks the tie if no sync was found. */
	if (has_plausible_ids(trial))
		candidate.score += candidate.score / 4 + 1;
	/* These get no bonus: they parse well enough in the wrong frames to win by it. */
	for (size_t id = 0; id < TRACE_ID_COUNT; id++)
		candidate.score += MAX(trial->own_scores[id], 0);
	return candidate;
}

int detect_framing(const struct trace_buffer *buffer, const uint8_t *prefix, size_t size,
		   uint64_t offset, struct detection *best)
{
	struct trial *trial = malloc(sizeof(*trial));
	enum framing given = buffer->framing;
	struct detection candidate = { .framing = FRAMING_MEMORY,
				       .skip = -offset % FORMATTER_FRAME_SIZE };
	size_t memory_skip = candidate.skip;
	bool like_memory = false, proven_unframed, proven_framed = false;

	if (!trial)
		return ERR_MEMORY;
	*best = (struct detection){ .framing = given, .score = -1 };
	if (given == FRAMING_AUTO || given == FRAMING_NONE)
		*best = try_framing(trial, buffer, (struct detection){ .framing = FRAMING_NONE },
				    prefix, size);
	proven_unframed = best->is_proven;
	if (given == FRAMING_AUTO || given == FRAMING_MEMORY) {
		candidate = try_framing(trial, buffer, candidate, prefix, size);
		like_memory = !trial->seen[FORMATTER_ID_FORBIDDEN];
		proven_framed |= candidate.is_proven;
		if (candidate.score > best->score)
			*best = candidate;
	}
	for (size_t skip = 0;
	     skip < PORT_SKIP_MAX && (given == FRAMING_AUTO || given == FRAMING_TPIU); skip++) {
		/* This would repeat FRAMING_MEMORY, but read a barrier as an idle port. */
		if (like_memory && skip % FORMATTER_FRAME_SIZE == memory_skip)
			continue;
		candidate = try_framing(trial, buffer,
					(struct detection){ .framing = FRAMING_TPIU, .skip = skip },
					prefix, size);
		proven_framed |= candidate.is_proven;
		if (candidate.score > best->score && (candidate.score > 1 || given == FRAMING_TPIU))
			*best = candidate;
	}
	best->is_proven &= !(proven_unframed && proven_framed);
	free(trial);
	return 0;
}

int detect_byte_swap(const struct trace_buffer *buffer, const uint8_t *prefix, size_t size)
{
	struct detection plain, swapped;
	uint8_t *reversed = calloc(1, size + 1);
	int status;

	if (!reversed)
		return ERR_MEMORY;
	for (size_t i = 0; i < size / 4 * 4; i++)
		reversed[i] = prefix[i ^ 3];
	status = detect_framing(buffer, prefix, size, 0, &plain);
	if (!status)
		status = detect_framing(buffer, reversed, size / 4 * 4, 0, &swapped);
	free(reversed);
	return status ? status : swapped.score > 2 * plain.score + 1;
}
