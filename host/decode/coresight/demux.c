#include "decode/coresight/demux.h"

#define NO_OFFSET UINT64_MAX

static void count_packet(struct channel *channel, const struct packet *packet)
{
	enum gap_cause cause;

	stats_count_packet(&channel->stats, packet);
	if (packet_is_gap(packet, &cause))
		stats_count_gap(&channel->stats, cause, 0);
	if (packet->kind == PACKET_NOT_SYNC && !channel->unsynced)
		stats_count_gap(&channel->stats, GAP_UNSYNCED, 0);
	channel->unsynced = packet->kind == PACKET_NOT_SYNC;
}

static int list_packet(void *ctx, const struct trace_source *source, const struct packet *packet)
{
	struct channel *channel = ctx;
	const struct decoder_options *options = &channel->demux->options;

	/* With a flow sink, the flow decoder counts. Atoms, the commonest packets, are never gaps.
	 */
	if (!channel->demux->workers && packet->kind == PACKET_ATOMS)
		channel->stats.packets++;
	else if (!channel->demux->workers)
		count_packet(channel, packet);
	return options->packet ? options->packet(options->ctx, source, packet) : 0;
}

static bool lists_packets(const struct demux *demux)
{
	return demux->options.packet || !demux->workers;
}

static struct channel *add_channel(struct demux *demux, const struct trace_source *source,
				   uint8_t id)
{
	struct channel *channel = array_push_new(&demux->channels);

	if (!channel)
		return NULL;
	channel->source = *source;
	channel->source.id = id;
	channel->demux = demux;
	packet_stream_init(&channel->stream, &channel->source, list_packet, channel);
	channel->filling.source_index = demux->channels.count - 1;
	channel->filling.framed = demux->stats.framing != FRAMING_NONE;
	channel->next_offset = NO_OFFSET;
	if (id < TRACE_ID_COUNT && !demux->by_id[id])
		demux->by_id[id] = channel;
	return channel;
}

static bool start_flow(struct channel *channel)
{
	if (!array_reserve(&channel->filling.bytes, PIECE_CAPACITY))
		return false;
	channel->flow = malloc(sizeof(*channel->flow));
	if (!channel->flow)
		return false;
	channel->flow->source = &channel->source;
	channel->flow->stats = &channel->stats;
	flow_state_init(&channel->flow->state, channel->source.protocol);
	return true;
}

static int submit_if_full(struct channel *channel)
{
	if (channel->filling.bytes.count < PIECE_SIZE)
		return 0;
	return workers_submit(channel->demux->workers, channel->flow, &channel->filling, false);
}

/* Appends to the piece, which must have room for the bytes. */
static int collect(struct channel *channel, const uint8_t *bytes, size_t size, uint64_t offset)
{
	struct piece *piece = &channel->filling;

	if ((!channel->flow && !start_flow(channel)) ||
	    (offset != channel->next_offset && !piece_note_origin(piece, offset)))
		return ERR_MEMORY;
	memcpy(piece->bytes.items + piece->bytes.count, bytes, size);
	piece->bytes.count += size;
	if (!piece->framed)
		channel->next_offset = offset + size;
	else if (size == FORMATTER_DATA_MAX)
		channel->next_offset = offset + FORMATTER_FRAME_SIZE;
	else
		channel->next_offset = NO_OFFSET;
	return submit_if_full(channel);
}

static void look_for_sync(struct channel *channel, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (bytes[i] == 0x80 && channel->zeros >= channel->source.protocol->sync_zeros)
			channel->is_tentative = false;
		channel->zeros = bytes[i] ? 0 : channel->zeros + 1;
	}
}

/* Lists and counts the bytes before an ITM's first sync packet. Returns how many of these are. */
static ssize_t skip_unsynced(struct channel *channel, const uint8_t *bytes, size_t size,
			     uint64_t offset)
{
	const struct decoder_options *options = &channel->demux->options;
	size_t count = MIN(size, channel->source.survey.unsynced_bytes - channel->stats.bytes_lost);
	struct packet packet = { .kind = PACKET_NOT_SYNC };

	if (!channel->stats.bytes_lost)
		stats_count_gap(&channel->stats, GAP_UNSYNCED, 0);
	channel->stats.bytes_lost += count;
	for (size_t at = 0; options->packet && at < count; at += packet.size) {
		packet.offset = offset + at;
		packet.bytes = bytes + at;
		packet.size = MIN(count - at, NOT_SYNC_SIZE);

		int status = options->packet(options->ctx, &channel->source, &packet);

		if (status < 0)
			return status;
	}
	return count;
}

static int channel_feed(struct channel *channel, const uint8_t *bytes, size_t size, uint64_t offset)
{
	int status = 0;

	channel->bytes += size;
	if (!channel->source.protocol)
		return 0;
	if (unlikely(channel->bytes - size < channel->source.survey.unsynced_bytes)) {
		ssize_t skipped = skip_unsynced(channel, bytes, size, offset);

		if (skipped < 0)
			return skipped;
		bytes += skipped;
		offset += skipped;
		size -= skipped;
	}
	if (unlikely(channel->is_tentative))
		look_for_sync(channel, bytes, size);
	if (lists_packets(channel->demux))
		status = packet_stream_feed(&channel->stream, bytes, size, offset);
	while (channel->demux->workers && size && status >= 0) {
		size_t room =
			channel->filling.framed ? size : PIECE_SIZE - channel->filling.bytes.count;
		size_t part = MIN(size, room);

		status = collect(channel, bytes, part, offset);
		bytes += part;
		offset += part;
		size -= part;
	}
	return status;
}

/* Ends the source's trace, at a gap or, if `gap` is NULL, at the end of the buffer. */
static int channel_end(struct channel *channel, const struct flow_event *gap)
{
	struct demux *demux = channel->demux;
	int status;

	if (channel->bytes == channel->bytes_at_last_gap || !channel->source.protocol)
		return 0;
	channel->bytes_at_last_gap = channel->bytes;
	status = packet_stream_finish(&channel->stream);
	channel->unsynced = false;
	channel->zeros = 0;
	if (gap && !demux->workers)
		stats_count_gap(&channel->stats, gap->cause, 0);
	if (status < 0 || !channel->flow)
		return status;

	channel->next_offset = NO_OFFSET;
	channel->filling.is_silent = channel->is_tentative;
	channel->filling.has_gap = gap;
	if (gap)
		channel->filling.gap = *gap;
	return workers_submit(demux->workers, channel->flow, &channel->filling, true);
}

static int end_channels(struct demux *demux, const struct flow_event *gap)
{
	int status = 0;

	demux->id = FORMATTER_ID_UNKNOWN;
	for (size_t i = 0; i < demux->channels.count && status >= 0; i++)
		status = channel_end(demux->channels.items[i], gap);
	return status;
}

static int end_channels_at_gap(struct demux *demux, enum gap_cause cause, uint64_t offset,
			       uint64_t missing)
{
	return end_channels(demux, &(struct flow_event){ .kind = FLOW_GAP,
							 .cause = cause,
							 .offset = offset,
							 .value = missing });
}

static int emit_chunk(struct demux *demux, const struct formatter_chunk *chunk)
{
	return demux->options.formatter_chunk ?
		       demux->options.formatter_chunk(demux->options.ctx, chunk) :
		       0;
}

static int handle_chunk(struct demux *demux, const struct formatter_chunk *chunk)
{
	uint8_t id = chunk->id;

	if (id == FORMATTER_ID_UNKNOWN) {
		demux->stats.bytes_lost += chunk->size;
		return 0;
	}
	demux->stats.id_bytes[id] += chunk->size;
	if (!demux->by_id[id] && demux->wildcard.id == TRACE_ID_ANY && id >= TRACE_ID_FIRST &&
	    id <= TRACE_ID_LAST) {
		struct channel *channel = add_channel(demux, &demux->wildcard, id);

		if (!channel)
			return ERR_MEMORY;
		channel->is_tentative =
			channel->source.protocol && channel->source.protocol->sync_zeros;
	}
	return demux->by_id[id] ?
		       channel_feed(demux->by_id[id], chunk->bytes, chunk->size, chunk->offset) :
		       0;
}

static int handle_frame(struct demux *demux, const uint8_t *frame, uint64_t offset)
{
	struct formatter_chunk whole = { FORMATTER_PACKED, offset, demux->id, frame,
					 FORMATTER_FRAME_SIZE };
	struct formatter_frame unpacked;
	int status;

	if (formatter_is_barrier(frame)) {
		whole.kind = FORMATTER_BARRIER;
		demux->stats.barriers++;
		status = emit_chunk(demux, &whole);
		return status < 0 ? status : end_channels_at_gap(demux, GAP_WRAPPED, offset, 0);
	}
	formatter_unpack(frame, offset, &demux->id, &unpacked);
	if (demux->may_slip && aligner_suspects(&demux->aligner, &unpacked, offset, whole.id)) {
		demux->id = whole.id;
		return aligner_hold(&demux->aligner, frame, offset);
	}
	status = emit_chunk(demux, &whole);
	for (size_t i = 0; i < unpacked.count && status >= 0; i++)
		status = emit_chunk(demux, &unpacked.chunks[i]);
	for (size_t i = 0; i < unpacked.count && status >= 0; i++)
		status = handle_chunk(demux, &unpacked.chunks[i]);
	return status;
}

/* Fast path: unpacks frames of the current source straight into its piece. Returns how many. */
static ssize_t handle_plain_frames(struct demux *demux, struct channel *channel,
				   const uint8_t *frames, size_t count, uint64_t offset)
{
	struct piece *piece = &channel->filling;
	uint8_t *data = piece->bytes.items, id = demux->id;
	size_t filled = piece->bytes.count, size = FORMATTER_DATA_MAX, taken = 0;

	while (size == FORMATTER_DATA_MAX && taken < count && filled < PIECE_SIZE &&
	       (size = formatter_unpack_plain(frames + taken * FORMATTER_FRAME_SIZE, id,
					      data + filled))) {
		filled += size;
		taken++;
	}
	if (!taken)
		return 0;
	if (offset != channel->next_offset && !piece_note_origin(piece, offset))
		return ERR_MEMORY;
	channel->next_offset =
		size == FORMATTER_DATA_MAX - 1 ? NO_OFFSET : offset + taken * FORMATTER_FRAME_SIZE;
	channel->bytes += filled - piece->bytes.count;
	demux->stats.id_bytes[id] += filled - piece->bytes.count;
	piece->bytes.count = filled;
	return taken;
}

static int handle_frames(void *ctx, const uint8_t *frames, size_t count, uint64_t offset)
{
	struct demux *demux = ctx;
	bool only_flow = !demux->options.formatter_chunk && !lists_packets(demux);
	int status = 0;

	while (count && status >= 0) {
		struct channel *channel = demux->by_id[demux->id];
		ssize_t taken = 0;

		if (only_flow && channel && channel->flow && !channel->is_tentative)
			taken = handle_plain_frames(demux, channel, frames, count, offset);
		if (taken < 0)
			return taken;
		status = taken ? submit_if_full(channel) : handle_frame(demux, frames, offset);
		taken = MAX(taken, 1);
		frames += taken * FORMATTER_FRAME_SIZE;
		offset += taken * FORMATTER_FRAME_SIZE;
		count -= taken;
	}
	return status;
}

static int handle_slip(void *ctx, uint64_t offset)
{
	return end_channels_at_gap(ctx, GAP_DAMAGED, offset, 0);
}

static int handle_dropped(void *ctx, uint64_t offset, uint64_t size)
{
	struct demux *demux = ctx;
	int status = end_channels_at_gap(demux, GAP_DAMAGED, offset, size);

	demux->stats.bytes_lost += size;
	/* A lone source need not wait for the formatter to repeat its ID. */
	demux->id = demux->aligner.facts.only_id;
	return status;
}

int demux_init(struct demux *demux, const struct decoder_options *options)
{
	*demux = (struct demux){ .options = *options, .id = FORMATTER_ID_UNKNOWN };
	if (!options->flow)
		return 0;
	demux->workers = workers_new(options->flow, &options->code, options->threads);
	return demux->workers ? 0 : ERR_MEMORY;
}

void demux_free(struct demux *demux)
{
	workers_free(demux->workers);
	for (size_t i = 0; i < demux->channels.count; i++) {
		piece_free(&demux->channels.items[i]->filling);
		free(demux->channels.items[i]->flow);
		free(demux->channels.items[i]);
	}
	free(demux->channels.items);
}

int demux_start(struct demux *demux, const struct trace_buffer *buffer, enum framing framing,
		size_t skip)
{
	demux->stats.framing = framing;
	demux->deformatter = (struct deformatter){ .has_syncs = framing == FRAMING_TPIU,
						   .skip = skip,
						   .sink = { handle_frames, handle_slip, demux } };
	demux->may_slip = framing != FRAMING_NONE && buffer->framing != FRAMING_MEMORY;
	demux->aligner.deformatter = &demux->deformatter;
	demux->aligner.dropped = handle_dropped;
	if (demux->may_slip)
		alignment_facts_init(&demux->aligner.facts, buffer, framing == FRAMING_TPIU);
	for (size_t i = 0; i < buffer->source_count; i++) {
		const struct trace_source *source = &buffer->sources[i];
		bool any = source->id == TRACE_ID_ANY;

		if (any && framing != FRAMING_NONE)
			demux->wildcard = *source;
		else if (!add_channel(demux, source, any ? 0 : source->id))
			return ERR_MEMORY;
	}
	/* ID 0 is padding, even if a source was configured with it. */
	demux->by_id[0] = NULL;
	return 0;
}

void demux_check_start(struct demux *demux, const uint8_t *bytes, size_t size)
{
	struct alignment_verdict verdict;

	if (!demux->may_slip)
		return;
	verdict = alignment_judge(&demux->aligner.facts, bytes, size, ALIGNMENT_LOST, true);
	if (verdict.kind == ALIGNMENT_FOUND)
		demux->deformatter.skip = verdict.size;
}

int demux_feed(struct demux *demux, const uint8_t *bytes, size_t size)
{
	uint64_t offset = demux->deformatter.offset;

	if (demux->stats.framing != FRAMING_NONE)
		return aligner_feed(&demux->aligner, bytes, size);
	demux->deformatter.offset += size;
	return demux->channels.count ? channel_feed(demux->channels.items[0], bytes, size, offset) :
				       0;
}

static int drain(struct demux *demux, int status)
{
	return status >= 0 && demux->workers ? workers_drain(demux->workers) : status;
}

int demux_gap(struct demux *demux, enum gap_cause cause, uint64_t next_offset)
{
	struct deformatter *deformatter = &demux->deformatter;
	int status = aligner_flush(&demux->aligner);
	uint64_t offset = deformatter->offset;
	uint64_t missing = cause == GAP_DAMAGED && next_offset > offset ? next_offset - offset : 0;

	if (status < 0)
		return status;
	demux->stats.bytes_lost += missing;
	deformatter_restart(deformatter, next_offset,
			    deformatter_skip_after_loss(deformatter, next_offset));
	return drain(demux, end_channels_at_gap(demux, cause, offset, missing));
}

int demux_catch_up(struct demux *demux)
{
	int status = 0;

	for (size_t i = 0; i < demux->channels.count && status >= 0; i++) {
		struct channel *channel = demux->channels.items[i];

		if (channel->flow)
			status = workers_catch_up(demux->workers, channel->flow, &channel->filling);
	}
	return status;
}

int demux_finish(struct demux *demux)
{
	int status = aligner_flush(&demux->aligner);

	if (status >= 0)
		status = drain(demux, end_channels(demux, NULL));
	if (status < 0)
		return status;
	deformatter_restart(&demux->deformatter, demux->deformatter.offset, 0);
	demux->stats.bytes_lost += demux->deformatter.bytes_lost;
	demux->deformatter.bytes_lost = 0;
	for (size_t i = 0; i < demux->channels.count; i++) {
		struct channel *channel = demux->channels.items[i];
		const struct trace_protocol *protocol = channel->source.protocol;

		channel->stats.bytes = channel->bytes;
		channel->stats.has_sync =
			protocol &&
			(protocol->sync_zeros ? channel->stats.sync_points : channel->bytes);
	}
	return 0;
}
