/* What has to be settled before bytes can be handed to sources: the framing and the stop mark. */
#include "decode/coresight/decoder.h"

#include "decode/coresight/demux.h"
#include "decode/coresight/detect.h"

#define SAMPLE_SIZE     65536
#define SAMPLE_GAPS_MAX 256
/* Catching up detects the framing from a part of the sample if that is proven, and scores this. */
#define EARLY_SCORE_MIN 1024

#define STOP_MARK 0x01
/* A sink stores whole words, and the mark's zeros fill the last. */
#define STOP_MARK_ALIGNMENT 4

struct sample_gap {
	size_t position;
	enum gap_cause cause;
	uint64_t next_offset;
};

struct trace_decoder {
	struct trace_buffer buffer;
	struct diag *diag;
	struct demux demux;
	int status;

	/* The start of the buffer. Until `started`, it is held back to detect the framing from. */
	uint8_t sample[SAMPLE_SIZE];
	size_t sample_size;
	struct sample_gap gaps[SAMPLE_GAPS_MAX];
	size_t gap_count;
	size_t size_when_tried; /* to detect it early */
	bool started;

	/* The last bytes so far, if they are 0x01 and zeros: those wait for what follows. */
	uint64_t stop_mark_size;

	struct trace_source sources[];
};

static int note_status(struct trace_decoder *decoder, int status)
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

static int pass_on(struct trace_decoder *decoder, const uint8_t *bytes, size_t size)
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

/* Goes by the longest stretch of the sample that has no gap. */
static int detect(const struct trace_decoder *decoder, struct detection *found)
{
	size_t best_start = 0, best_size = 0, start = 0;
	uint64_t best_offset = 0;
	int status;

	for (size_t i = 0; i <= decoder->gap_count; i++) {
		size_t end =
			i < decoder->gap_count ? decoder->gaps[i].position : decoder->sample_size;

		if (end - start > best_size) {
			best_start = start;
			best_size = end - start;
			best_offset = i ? decoder->gaps[i - 1].next_offset : 0;
		}
		start = end;
	}
	status = detect_framing(&decoder->buffer, decoder->sample + best_start, best_size,
				best_offset, found);
	if (best_offset)
		found->skip = (best_offset + found->skip) % FRAME_SIZE;
	return status;
}

static int start(struct trace_decoder *decoder)
{
	struct detection found = { .framing = decoder->buffer.framing };
	size_t done = 0;
	int status = 0;

	decoder->started = true;
	if (found.framing == FRAMING_AUTO || found.framing == FRAMING_TPIU)
		status = detect(decoder, &found);
	if (status >= 0)
		status = demux_start(&decoder->demux, &decoder->buffer, found.framing, found.skip);
	for (size_t i = 0; i < decoder->gap_count && status >= 0; i++) {
		const struct sample_gap *gap = &decoder->gaps[i];

		status = pass_on(decoder, decoder->sample + done, gap->position - done);
		if (status >= 0)
			status = pass_gap(decoder, gap->cause, gap->next_offset);
		done = gap->position;
	}
	return status < 0 ? status :
			    pass_on(decoder, decoder->sample + done, decoder->sample_size - done);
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
	if (status >= 0 && (buffer->framing == FRAMING_NONE || buffer->framing == FRAMING_MEMORY))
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
	if (decoder)
		demux_free(&decoder->demux);
	free(decoder);
}

int trace_decoder_feed(struct trace_decoder *decoder, const uint8_t *bytes, size_t size)
{
	size_t sampled = MIN(size, SAMPLE_SIZE - decoder->sample_size);

	if (decoder->status || !size)
		return decoder->status;
	decoder->demux.stats.bytes += size;
	memcpy(decoder->sample + decoder->sample_size, bytes, sampled);
	decoder->sample_size += sampled;
	if (!decoder->started) {
		if (decoder->sample_size < SAMPLE_SIZE || note_status(decoder, start(decoder)))
			return decoder->status;
		bytes += sampled;
		size -= sampled;
	}
	return note_status(decoder, pass_on(decoder, bytes, size));
}

int trace_decoder_gap(struct trace_decoder *decoder, enum gap_cause cause, uint64_t next_offset)
{
	if (decoder->status)
		return decoder->status;
	if (decoder->started)
		return note_status(decoder, pass_gap(decoder, cause, next_offset));
	decoder->gaps[decoder->gap_count++] =
		(struct sample_gap){ decoder->sample_size, cause, next_offset };
	return decoder->gap_count == SAMPLE_GAPS_MAX ? note_status(decoder, start(decoder)) : 0;
}

static int start_if_sure(struct trace_decoder *decoder)
{
	struct detection found;

	/* Each trial reads the whole sample some thirty times. */
	if (decoder->sample_size < decoder->size_when_tried + EARLY_SCORE_MIN / 4)
		return 0;
	decoder->size_when_tried = decoder->sample_size;

	int status = detect(decoder, &found);

	return status < 0 || !found.is_proven || found.score < EARLY_SCORE_MIN ? status :
										 start(decoder);
}

int trace_decoder_catch_up(struct trace_decoder *decoder)
{
	if (decoder->status || (!decoder->started && note_status(decoder, start_if_sure(decoder))))
		return decoder->status;
	return note_status(decoder, demux_catch_up(&decoder->demux));
}

static int finish_trace(struct trace_decoder *decoder)
{
	int status = decoder->started ? 0 : start(decoder);
	uint64_t size = decoder->demux.framer.offset + decoder->stop_mark_size;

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

	if (decoder->status || note_status(decoder, finish_trace(decoder)) ||
	    !is_mostly_lost(&decoder->demux))
		return decoder->status;
	swapped = detect_byte_swap(&decoder->buffer, decoder->sample, decoder->sample_size);
	decoder->demux.stats.looks_byte_swapped = swapped > 0;
	return note_status(decoder, swapped);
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

const struct source_stats *trace_decoder_source_stats(const struct trace_decoder *decoder,
						      size_t index)
{
	return &decoder->demux.channels.items[index]->stats;
}
