/* Detects a buffer's framing and removes its stop mark, before demux.c gets the bytes. */
#include "decode/coresight/decoder.h"

#include "decode/coresight/demux.h"
#include "decode/coresight/detect.h"
#include "decode/coresight/itm/survey.h"

#define PREFIX_SIZE     65536
#define PREFIX_GAPS_MAX 256
/* The score that a proven framing needs to be accepted before the prefix is full. */
#define EARLY_SCORE_MIN 1024

#define STOP_MARK 0x01
/* An ETB stores whole words, and pads the last one with the stop mark's zeros. */
#define STOP_MARK_ALIGNMENT 4

struct prefix_gap {
	size_t position;
	enum gap_cause cause;
	uint64_t next_offset;
};

struct trace_decoder {
	struct trace_buffer buffer;
	struct diag *diag;
	struct demux demux;
	int status;

	/* The start of the buffer. Until `started`, it is held back to detect the framing. */
	uint8_t prefix[PREFIX_SIZE];
	size_t prefix_size;
	struct prefix_gap gaps[PREFIX_GAPS_MAX];
	size_t gap_count;
	size_t size_when_tried; /* at the last attempt to detect it early */
	bool started;
	struct trace_source *surveyed; /* in place of `sources`, if one may be an ITM */

	/* A trailing 0x01 and zeros are held back, since they may be the stop mark. */
	uint64_t stop_mark_size;

	struct trace_source sources[];
};

static int set_status(struct trace_decoder *decoder, int status)
{
	if (status == ERR_MEMORY)
		status = diag_no_memory(decoder->diag);
	return decoder->status = MIN(status, 0);
}

static int release_stop_mark(struct trace_decoder *decoder)
{
	static const uint8_t mark[256] = { STOP_MARK };
	int status = 0;

	for (size_t from = 0; decoder->stop_mark_size && status >= 0; from = 1) {
		size_t size = MIN(decoder->stop_mark_size, sizeof(mark) - from);

		status = demux_feed(&decoder->demux, mark + from, size);
		decoder->stop_mark_size -= size;
	}
	return status;
}

static int pass_bytes(struct trace_decoder *decoder, const uint8_t *bytes, size_t size)
{
	size_t end = size;
	int status;

	if (!decoder->buffer.may_have_stop_mark || decoder->demux.stats.framing != FRAMING_NONE)
		return demux_feed(&decoder->demux, bytes, size);

	while (end && !bytes[end - 1])
		end--;
	if (!end && decoder->stop_mark_size) {
		decoder->stop_mark_size += size;
		return 0;
	}
	end = end && bytes[end - 1] == STOP_MARK ? end - 1 : size;
	status = release_stop_mark(decoder);
	decoder->stop_mark_size = size - end;
	return status < 0 ? status : demux_feed(&decoder->demux, bytes, end);
}

static int pass_gap(struct trace_decoder *decoder, enum gap_cause cause, uint64_t next_offset)
{
	int status = release_stop_mark(decoder);

	return status < 0 ? status : demux_gap(&decoder->demux, cause, next_offset);
}

/* Uses the longest part of the prefix that has no gap. */
static int detect(const struct trace_decoder *decoder, const struct trace_buffer *buffer,
		  struct detection *found)
{
	size_t best_start = 0, best_size = 0, start = 0;
	uint64_t best_offset = 0;
	int status;

	for (size_t i = 0; i <= decoder->gap_count; i++) {
		size_t end =
			i < decoder->gap_count ? decoder->gaps[i].position : decoder->prefix_size;

		if (end - start > best_size) {
			best_start = start;
			best_size = end - start;
			best_offset = i ? decoder->gaps[i - 1].next_offset : 0;
		}
		start = end;
	}
	status =
		detect_framing(buffer, decoder->prefix + best_start, best_size, best_offset, found);
	if (best_offset)
		found->skip = (best_offset + found->skip) % FORMATTER_FRAME_SIZE;
	return status;
}

static bool needs_detection(enum framing framing)
{
	return framing == FRAMING_AUTO || framing == FRAMING_TPIU;
}

static size_t size_before_first_gap(const struct trace_decoder *decoder)
{
	return decoder->gap_count ? decoder->gaps[0].position : decoder->prefix_size;
}

static int survey_as(const struct trace_decoder *decoder, struct detection framing,
		     struct buffer_survey *survey)
{
	return itm_survey_buffer(&decoder->buffer, framing.framing, framing.skip, decoder->prefix,
				 size_before_first_gap(decoder), survey);
}

/* An ETM's packets say nothing about the framing of a buffer that only the ITM wrote to. */
static int detect_as_itm(const struct trace_decoder *decoder, struct detection *found,
			 struct buffer_survey *survey)
{
	struct trace_source itm;
	const struct trace_buffer buffer = { .framing = decoder->buffer.framing,
					     .sources = &itm,
					     .source_count = 1 };
	struct buffer_survey other = { 0 };
	struct detection framing;

	trace_source_init(&itm, &itm_protocol, PROFILE_M);

	int status = detect(decoder, &buffer, &framing);

	if (status >= 0)
		status = survey_as(decoder, framing, &other);
	if (status < 0 || !other.found_itm) {
		free(other.sources.items);
		return status;
	}
	free(survey->sources.items);
	*survey = other;
	*found = framing;
	return 0;
}

static int start_demux(struct trace_decoder *decoder, struct detection *found)
{
	struct trace_buffer buffer = decoder->buffer;
	struct buffer_survey survey = { 0 };
	int status = 0;

	if (buffer_may_hold_itm(&buffer)) {
		status = survey_as(decoder, *found, &survey);
		if (status >= 0 && buffer.sources[0].may_be_itm && !survey.found_instructions &&
		    needs_detection(buffer.framing))
			status = detect_as_itm(decoder, found, &survey);
		buffer.sources = survey.sources.items;
		buffer.source_count = survey.sources.count;
	}
	if (status >= 0)
		status = demux_start(&decoder->demux, &buffer, found->framing, found->skip);
	decoder->surveyed = survey.sources.items;
	return status;
}

static int start(struct trace_decoder *decoder)
{
	struct detection found = { .framing = decoder->buffer.framing };
	size_t done = 0;
	int status = 0;

	decoder->started = true;
	if (needs_detection(found.framing))
		status = detect(decoder, &decoder->buffer, &found);
	if (status >= 0)
		status = start_demux(decoder, &found);
	if (status >= 0 && found.has_stray_ids)
		demux_check_start(&decoder->demux, decoder->prefix, size_before_first_gap(decoder));
	for (size_t i = 0; i < decoder->gap_count && status >= 0; i++) {
		const struct prefix_gap *gap = &decoder->gaps[i];

		status = pass_bytes(decoder, decoder->prefix + done, gap->position - done);
		if (status >= 0)
			status = pass_gap(decoder, gap->cause, gap->next_offset);
		done = gap->position;
	}
	return status < 0 ?
		       status :
		       pass_bytes(decoder, decoder->prefix + done, decoder->prefix_size - done);
}

int trace_decoder_new(const struct trace_buffer *buffer, const struct decoder_options *options,
		      struct diag *diag, struct trace_decoder **decoder)
{
	struct trace_decoder *new =
		calloc(1, sizeof(*new) + buffer->source_count * sizeof(*buffer->sources));
	int status;

	*decoder = NULL;
	if (!new)
		return diag_no_memory(diag);
	for (size_t i = 0; i < buffer->source_count; i++)
		new->sources[i] = buffer->sources[i];
	new->buffer = *buffer;
	new->buffer.sources = new->sources;
	new->diag = diag;

	status = demux_init(&new->demux, options);
	if (status >= 0 && !needs_detection(buffer->framing) && !buffer_may_hold_itm(buffer))
		status = start(new);
	if (status < 0) {
		trace_decoder_free(new);
		return diag_no_memory(diag);
	}
	*decoder = new;
	return 0;
}

void trace_decoder_free(struct trace_decoder *decoder)
{
	if (!decoder)
		return;
	demux_free(&decoder->demux);
	free(decoder->surveyed);
	free(decoder);
}

int trace_decoder_feed(struct trace_decoder *decoder, const uint8_t *bytes, size_t size)
{
	size_t sampled = MIN(size, PREFIX_SIZE - decoder->prefix_size);

	if (decoder->status || !size)
		return decoder->status;
	decoder->demux.stats.bytes += size;
	memcpy(decoder->prefix + decoder->prefix_size, bytes, sampled);
	decoder->prefix_size += sampled;
	if (!decoder->started) {
		if (decoder->prefix_size < PREFIX_SIZE || set_status(decoder, start(decoder)))
			return decoder->status;
		bytes += sampled;
		size -= sampled;
	}
	return set_status(decoder, pass_bytes(decoder, bytes, size));
}

int trace_decoder_gap(struct trace_decoder *decoder, enum gap_cause cause, uint64_t next_offset)
{
	if (decoder->status)
		return decoder->status;
	if (decoder->started)
		return set_status(decoder, pass_gap(decoder, cause, next_offset));
	decoder->gaps[decoder->gap_count++] =
		(struct prefix_gap){ decoder->prefix_size, cause, next_offset };
	return decoder->gap_count == PREFIX_GAPS_MAX ? set_status(decoder, start(decoder)) : 0;
}

static int start_if_proven(struct trace_decoder *decoder)
{
	struct detection found;

	if (!needs_detection(decoder->buffer.framing))
		return decoder->prefix_size ? start(decoder) : 0;
	/* Detection reads the whole prefix some thirty times, so wait for more bytes. */
	if (decoder->prefix_size < decoder->size_when_tried + EARLY_SCORE_MIN / 4)
		return 0;
	decoder->size_when_tried = decoder->prefix_size;

	int status = detect(decoder, &decoder->buffer, &found);

	return status < 0 || !found.is_proven || found.score < EARLY_SCORE_MIN ? status :
										 start(decoder);
}

int trace_decoder_catch_up(struct trace_decoder *decoder)
{
	if (decoder->status || (!decoder->started && set_status(decoder, start_if_proven(decoder))))
		return decoder->status;
	return set_status(decoder, demux_catch_up(&decoder->demux));
}

static int finish_trace(struct trace_decoder *decoder)
{
	int status = decoder->started ? 0 : start(decoder);
	uint64_t size = decoder->demux.deformatter.offset + decoder->stop_mark_size;

	if (status >= 0 && size % STOP_MARK_ALIGNMENT)
		status = release_stop_mark(decoder);
	return status < 0 ? status : demux_finish(&decoder->demux);
}

static bool is_mostly_lost(const struct demux *demux)
{
	uint64_t decoded = 0;

	for (size_t i = 0; i < demux->channels.count; i++) {
		const struct channel *channel = demux->channels.items[i];

		if (channel->source.protocol)
			decoded += channel->stats.bytes - channel->stats.bytes_lost;
	}
	return decoded < (demux->stats.bytes - demux->stats.id_bytes[0]) / 2;
}

int trace_decoder_finish(struct trace_decoder *decoder)
{
	int swapped;

	if (decoder->status || set_status(decoder, finish_trace(decoder)) ||
	    !is_mostly_lost(&decoder->demux))
		return decoder->status;
	swapped = detect_byte_swap(&decoder->buffer, decoder->prefix, decoder->prefix_size);
	decoder->demux.stats.looks_byte_swapped = swapped > 0;
	return set_status(decoder, swapped);
}

const struct buffer_stats *trace_decoder_stats(const struct trace_decoder *decoder)
{
	return &decoder->demux.stats;
}

size_t trace_decoder_source_count(const struct trace_decoder *decoder)
{
	return decoder->demux.channels.count;
}

const struct trace_source *trace_decoder_source(const struct trace_decoder *decoder, size_t index)
{
	return &decoder->demux.channels.items[index]->source;
}

bool trace_decoder_source_is_tentative(const struct trace_decoder *decoder, size_t index)
{
	return decoder->demux.channels.items[index]->is_tentative;
}

const struct source_stats *trace_decoder_source_stats(const struct trace_decoder *decoder,
						      size_t index)
{
	return &decoder->demux.channels.items[index]->stats;
}
