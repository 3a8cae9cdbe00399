#include "vboard/coresight/sink.h"

#include "vboard/coresight/source.h"

#define TRIGGER_ID    0x7d
#define SOURCE_ID_MAX 0x6f

void sink_store_word(struct sink *sink, const uint8_t word[4])
{
	struct coresight *system = sink->component.system;

	if (sink->is_port)
		system->capture_word(system->board, read_le32(word));
	if (!sink->buffer || (sink->keeps_oldest && sink->unread == sink->size))
		return;
	memcpy(sink->buffer + sink->write_at, word, 4);
	sink->unread = MIN(sink->unread + 4, sink->size);
	sink->write_at += 4;
	if (sink->write_at == sink->size) {
		sink->write_at = 0;
		sink->full = true;
	}
	if (sink->words_left)
		sink->words_left--;
}

static void store_frame(void *ctx, const uint8_t frame[FORMATTER_FRAME_SIZE])
{
	for (unsigned int n = 0; n < FORMATTER_FRAME_SIZE; n += 4)
		sink_store_word(ctx, frame + n);
}

static void store_raw(struct sink *sink, uint8_t byte)
{
	sink->word[sink->word_size++] = byte;
	if (sink->word_size == 4) {
		sink_store_word(sink, sink->word);
		sink->word_size = 0;
	}
}

void sink_reset(struct component *component)
{
	struct sink *sink = (struct sink *)component;

	sink->buffer = component->ram;
	sink->size = component->ram_size;
	sink->stopped = true;
}

void sink_start(struct sink *sink)
{
	sink->enabled = true;
	sink->stopped = sink->full = false;
	sink->trigger_seen = sink->triggered = sink->stopped_by_trigger = false;
	sink->unread = sink->word_size = sink->words_left = 0;
	sink->formatter = (struct formatter){ .emit = store_frame, .ctx = sink };
}

static uint64_t oldest_byte(const struct sink *sink)
{
	return (sink->write_at + sink->size - sink->unread) % MAX(sink->size, 1);
}

void sink_finish(struct component *component)
{
	struct sink *sink = (struct sink *)component;

	if (!sink->stopped && !sink->is_link && sink->buffer)
		coresight_keep_buffer(component->system, sink->buffer, sink->size,
				      oldest_byte(sink), sink->unread);
}

void sink_stop(struct sink *sink)
{
	if (sink->stopped)
		return;
	if (sink->ffcr & FFCR_FORMAT) {
		formatter_pad(&sink->formatter);
	} else if (!sink->is_link) {
		store_raw(sink, 0x01);
		while (sink->word_size)
			store_raw(sink, 0);
	}
	sink_finish(&sink->component);
	sink->read_at = oldest_byte(sink);
	sink->stopped = true;
}

bool sink_is_flushing(const struct sink *sink)
{
	return sink->component.system->core->cycle < sink->flushed_at;
}

bool sink_is_stopped(const struct sink *sink)
{
	return sink->stopped && !sink_is_flushing(sink);
}

static void check_trigger(struct sink *sink)
{
	if (!sink->trigger_seen || sink->words_left || sink->triggered)
		return;
	sink->triggered = true;
	if (sink->ffcr & FFCR_STOP_ON_TRIGGER) {
		sink->stopped_by_trigger = true;
		sink_stop(sink);
	}
}

void sink_trigger(struct sink *sink, uint32_t words)
{
	if (sink->stopped || sink->is_link || sink->trigger_seen)
		return;
	if (sink->ffcr & FFCR_EMBED_TRIGGERS && sink->ffcr & FFCR_MARK_TRIGGER_IN)
		formatter_put(&sink->formatter, TRIGGER_ID, 0);
	sink->trigger_seen = true;
	sink->words_left = words;
	check_trigger(sink);
}

static bool accepts(struct sink *sink, unsigned int id)
{
	if (sink->stopped && !sink->stopped_by_trigger)
		diagnose(
			&sink->component,
			"trace is lost: it arrives while capture is off; start the sink before the source, and stop it after");
	if (sink->stopped)
		return false;
	if (!(sink->ffcr & FFCR_FORMAT) || (id && id <= SOURCE_ID_MAX))
		return true;
	diagnose(&sink->component,
		 "trace is lost: the source's ID is 0x%02x, and must be 0x01 to 0x6f", id);
	return false;
}

void sink_receive(struct component *component, unsigned int port, const struct transfer *data)
{
	struct sink *sink = (struct sink *)component;

	(void)port;
	if (!accepts(sink, data->id))
		return;
	if (sink->is_link) {
		component_send(component, 0, data);
		return;
	}
	for (size_t n = 0; n < data->size && !sink->stopped; n++) {
		if (sink->ffcr & FFCR_FORMAT)
			formatter_put(&sink->formatter, data->id, data->bytes[n]);
		else
			store_raw(sink, data->bytes[n]);
		check_trigger(sink);
	}
}

static void flush(struct sink *sink)
{
	struct coresight *system = sink->component.system;

	if (sink->component.faults & FAULT_FLUSH_TIMEOUT) {
		sink->flushed_at = UINT64_MAX;
		return;
	}
	if (sink->stopped)
		return;
	sink->flushed_at = system->core->cycle + STATUS_DELAY_CYCLES;
	source_drain(system->source);
	if (sink->ffcr & FFCR_STOP_ON_FLUSH)
		sink_stop(sink);
	else if (sink->ffcr & FFCR_FORMAT)
		formatter_pad(&sink->formatter);
}

uint32_t sink_read(struct sink *sink, uint32_t offset)
{
	switch (offset) {
	case SINK_STS:
		return sink->full;
	case SINK_TRG:
		return sink->trigger_words;
	case SINK_CTL:
		return sink->enabled;
	case SINK_FFSR:
		return sink_is_flushing(sink) | sink_is_stopped(sink) << 1;
	case SINK_FFCR:
		return sink->ffcr | (sink_is_flushing(sink) ? FFCR_FLUSH : 0);
	default:
		return 0;
	}
}

void sink_write(struct sink *sink, uint32_t offset, uint32_t value)
{
	if (offset == SINK_TRG)
		sink->trigger_words = value;
	if (offset != SINK_FFCR)
		return;
	if (!sink->stopped && (sink->ffcr ^ value) & FFCR_FORMAT) {
		diagnose(&sink->component, "FFCR's formatter bits cannot change during capture");
		value = (value & ~FFCR_FORMAT) | (sink->ffcr & FFCR_FORMAT);
	}
	sink->ffcr = value & 0x3733;
	if (value & FFCR_FLUSH)
		flush(sink);
}
