#include "decode/coresight/itm/survey.h"

#include "base/diag.h"
#include "decode/coresight/deformat.h"
#include "decode/coresight/itm/announcement.h"
#include "decode/coresight/itm/itm.h"

/* Read as ITM, about a third of the packets in random bytes are faulty. */
#define PACKETS_PER_FAULT_MIN 16
#define DATA_PACKETS_MIN      4
/* The header of ETMv3's I-sync with a cycle count, and of the ITM's overflow. */
#define ISYNC_WITH_CYCLES 0x70

/* The bytes of each trace ID. Those of an unframed buffer have ID 0. */
struct streams {
	ARRAY(uint8_t) of[TRACE_ID_COUNT];
	uint8_t id;
};

struct tally {
	struct source_survey survey;
	size_t packets, data_packets, faults;
	char text[3]; /* the latest bytes of port 0 */
};

bool buffer_may_hold_itm(const struct trace_buffer *buffer)
{
	for (size_t i = 0; i < buffer->source_count; i++)
		if (buffer->sources[i].protocol == &itm_protocol || buffer->sources[i].may_be_itm)
			return true;
	return false;
}

static int append(struct streams *streams, uint8_t id, const uint8_t *bytes, size_t size)
{
	if (!array_reserve(&streams->of[id], streams->of[id].count + size + 1))
		return ERR_MEMORY;
	memcpy(streams->of[id].items + streams->of[id].count, bytes, size);
	streams->of[id].count += size;
	return 0;
}

static int split_frames(void *ctx, const uint8_t *frames, size_t count, uint64_t offset)
{
	struct streams *streams = ctx;
	struct formatter_frame unpacked;
	int err = 0;

	for (; count-- && !err; frames += FORMATTER_FRAME_SIZE) {
		if (formatter_is_barrier(frames))
			continue;
		formatter_unpack(frames, offset, &streams->id, &unpacked);
		for (size_t i = 0; i < unpacked.count && !err; i++) {
			const struct formatter_chunk *chunk = &unpacked.chunks[i];

			if (chunk->id >= TRACE_ID_FIRST && chunk->id <= TRACE_ID_LAST)
				err = append(streams, chunk->id, chunk->bytes, chunk->size);
		}
	}
	return err;
}

static int forget_id(void *ctx, uint64_t offset)
{
	(void)offset;
	((struct streams *)ctx)->id = FORMATTER_ID_UNKNOWN;
	return 0;
}

/* Looks for the start of a text record, or of the notice that comes before any other kind. */
static void tally_text(struct tally *tally, const struct packet *packet)
{
	for (size_t i = 1; i < packet->size; i++) {
		memmove(tally->text, tally->text + 1, 2);
		tally->text[2] = (char)packet->bytes[i];
		tally->survey.has_records |= tally->text[0] == FWTRACE_WIRE_PREFIX &&
					     (!memcmp(tally->text + 1, "0x", 2) ||
					      !memcmp(tally->text + 1, FWTRACE_WIRE_NOTICE_TAG, 2));
	}
}

static struct tally tally_packets(const uint8_t *bytes, size_t size, bool at_end)
{
	const struct trace_source source = { .protocol = &itm_protocol };
	struct packet_parser parser = { 0 };
	struct announcement_reader announcement = { 0 };
	struct tally tally = { 0 };
	struct packet packet;

	for (size_t at = 0;
	     at < size && packet_parse(&parser, &source, bytes + at, size - at, at_end, &packet);
	     at += packet.size) {
		bool is_dwt = packet.kind == PACKET_DWT;

		tally.packets++;
		if (!itm_packet_is_defined(&packet)) {
			tally.faults++;
			continue;
		}
		tally.data_packets += is_dwt || packet.kind == PACKET_STIMULUS;
		if (packet.flags & IN_DOUBT)
			continue;
		tally.survey.has_local_timestamps |= packet.kind == PACKET_LOCAL_TIMESTAMP;
		tally.survey.has_samples |= is_dwt && packet.detail == DWT_PC_SAMPLE;
		tally.survey.has_exceptions_or_values |=
			is_dwt &&
			(packet.detail == DWT_EXCEPTION || packet.detail >= DWT_DATA_VALUE);
		if (packet.kind != PACKET_STIMULUS)
			continue;
		if (packet.detail == FWTRACE_WIRE_ITM_TEXT_PORT)
			tally_text(&tally, &packet);
		if (!tally.survey.announced_hz &&
		    announcement_feed(&announcement, packet.detail, itm_payload_size(&packet),
				      packet.value))
			tally.survey.announced_hz = announcement.words[FWTRACE_WIRE_SWO_CORE_HZ];
	}
	return tally;
}

/* What comes before the first sync packet counts only if it is whole, valid packets. */
static struct tally tally_stream(const uint8_t *bytes, size_t size)
{
	static const uint8_t sync[] = { [ITM_SYNC_ZEROS] = 0x80 };
	const uint8_t *found = size ? memmem(bytes, size, sync, sizeof(sync)) : NULL;
	size_t skip = found ? found - bytes : 0;

	if (skip && !tally_packets(bytes, skip + sizeof(sync), true).faults)
		skip = 0;

	struct tally tally = tally_packets(skip ? found : bytes, size - skip, false);

	tally.survey.unsynced_bytes = skip;
	return tally;
}

static bool is_sound(const struct tally *tally)
{
	return tally->faults * PACKETS_PER_FAULT_MIN <= tally->packets;
}

/* An ETM follows a sync packet with its state. ETMv3's sync packet is also the ITM's. */
static bool is_instruction_trace(const struct trace_source *source, const uint8_t *bytes,
				 size_t size)
{
	struct packet_parser parser = { 0 };
	size_t syncs = 0, states = 0;
	struct packet packet;
	bool after_sync = false;

	for (size_t at = 0;
	     at < size && packet_parse(&parser, source, bytes + at, size - at, false, &packet);
	     at += packet.size) {
		bool is_state =
			packet.kind == PACKET_TRACE_INFO ||
			(packet.kind == PACKET_ISYNC &&
			 (bytes[at] != ISYNC_WITH_CYCLES || trace_source_counts_cycles(source)));

		states += after_sync && is_state;
		after_sync = packet.kind == PACKET_ASYNC;
		syncs += after_sync;
	}
	return 2 * states > syncs;
}

/* Completes a source from its bytes. */
static void survey_source(struct buffer_survey *survey, struct trace_source *source,
			  const uint8_t *bytes, size_t size)
{
	if (source->protocol != &itm_protocol && !source->may_be_itm) {
		survey->found_instructions |= size && trace_source_has_instructions(source);
		return;
	}
	if (!source->protocol)
		return;
	if (source->may_be_itm && is_instruction_trace(source, bytes, size)) {
		survey->found_instructions = true;
		return;
	}

	const struct tally tally = tally_stream(bytes, size);

	if (source->may_be_itm) {
		if (!is_sound(&tally) || tally.data_packets < DATA_PACKETS_MIN)
			return;
		source->protocol = &itm_protocol;
		source->may_be_itm = false;
		strcpy(source->name, "itm");
	}
	source->profile = PROFILE_M;
	source->survey = tally.survey;
	source->survey.is_unsound = !is_sound(&tally);
	survey->found_itm |= is_sound(&tally) && tally.data_packets;
}

/* Adds a source for each ID that `any` stands for, unless it is an ETM like `any` itself. */
static int survey_any_id(struct buffer_survey *survey, struct trace_source any,
			 const struct streams *streams)
{
	size_t first = survey->sources.count;

	for (unsigned int id = TRACE_ID_FIRST; id <= TRACE_ID_LAST; id++) {
		struct trace_source source = any;

		if (!streams->of[id].count)
			continue;
		source.id = id;
		survey_source(survey, &source, streams->of[id].items, streams->of[id].count);
		if (source.protocol == &itm_protocol && !array_push(&survey->sources, source))
			return ERR_MEMORY;
	}
	/* Beside a real ITM, an ID that does not parse is some other unit's, and is only counted.
	 */
	for (size_t i = first; survey->found_itm && i < survey->sources.count; i++)
		if (survey->sources.items[i].survey.is_unsound)
			survey->sources.items[i].protocol = NULL;
	return 0;
}

static int survey_sources(const struct trace_buffer *buffer, bool is_framed,
			  const struct streams *streams, struct buffer_survey *survey)
{
	for (size_t i = 0; i < buffer->source_count; i++) {
		struct trace_source source = buffer->sources[i];
		unsigned int id = is_framed ? source.id : 0;

		if (source.protocol == &itm_protocol)
			source.profile = PROFILE_M;
		if (id == TRACE_ID_ANY) {
			if (survey_any_id(survey, source, streams))
				return ERR_MEMORY;
		} else if (is_framed || !i) {
			survey_source(survey, &source, streams->of[id].items,
				      streams->of[id].count);
		}
		if (!array_push(&survey->sources, source))
			return ERR_MEMORY;
	}
	for (size_t i = 0; i < survey->sources.count; i++)
		survey->sources.items[i].survey.is_beside_instructions = survey->found_instructions;
	return 0;
}

int itm_survey_buffer(const struct trace_buffer *buffer, enum framing framing, size_t skip,
		      const uint8_t *prefix, size_t size, struct buffer_survey *survey)
{
	struct streams streams = { .id = FORMATTER_ID_UNKNOWN };
	struct deformatter deformatter = { .has_syncs = framing == FRAMING_TPIU,
					   .skip = skip,
					   .sink = { split_frames, forget_id, &streams } };
	int err = framing == FRAMING_NONE ? append(&streams, 0, prefix, size) :
					    deformatter_feed(&deformatter, prefix, size);

	*survey = (struct buffer_survey){ 0 };
	if (err >= 0)
		err = survey_sources(buffer, framing != FRAMING_NONE, &streams, survey);
	for (size_t id = 0; id < TRACE_ID_COUNT; id++)
		free(streams.of[id].items);
	return err;
}
