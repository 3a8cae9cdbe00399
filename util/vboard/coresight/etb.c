/* ETB10 (Arm DDI 0314). Its pointers count words. */
#include "vboard/coresight/sink.h"

#define STS_COMPLETE        BIT(2)
#define STS_FORMATTER_EMPTY BIT(3)

struct etb {
	struct sink sink;
	uint64_t read_at;
	bool fetched; /* RRD holds the word at RRP */
};

static uint32_t read_data(struct etb *etb)
{
	struct sink *sink = &etb->sink;
	uint32_t word = read_le32(sink->buffer + etb->read_at);

	if (sink->enabled) {
		diagnose(&sink->component,
			 "RRD is read while CTL is 1; an ETB10 is read with capture off");
		return SINK_NO_DATA;
	}
	if (!etb->fetched) {
		diagnose(&sink->component,
			 "RRD is read before a write to RRP has fetched the first word");
		word = SINK_NO_DATA;
	}
	etb->fetched = true;
	etb->read_at = (etb->read_at + 4) % sink->size;
	return word;
}

static uint32_t etb_read(struct component *component, uint32_t offset)
{
	struct etb *etb = (struct etb *)component;
	struct sink *sink = &etb->sink;

	switch (offset) {
	case SINK_SIZE:
		return sink->size / 4;
	case SINK_STS:
		return sink_read(sink, offset) | (sink->trigger_seen ? STS_TRIGGERED : 0) |
		       (sink->triggered ? STS_COMPLETE : 0) |
		       (sink_is_stopped(sink) ? STS_FORMATTER_EMPTY : 0);
	case SINK_RRD:
		return read_data(etb);
	case SINK_RRP:
		return etb->read_at / 4;
	case SINK_RWP:
		return sink->write_at / 4;
	default:
		return sink_read(sink, offset);
	}
}

static void write_control(struct etb *etb, bool enable)
{
	struct sink *sink = &etb->sink;

	if (enable && !sink->enabled) {
		if (sink->ffcr & FFCR_FORMAT && sink->write_at % FORMATTER_FRAME_SIZE)
			diagnose(&sink->component,
				 "capture starts with RWP inside a frame; zero it first");
		sink_start(sink);
		etb->fetched = false;
	} else if (!enable) {
		sink_stop(sink);
		sink->enabled = false;
	}
}

static void write_ram_register(struct etb *etb, uint32_t offset, uint32_t value)
{
	struct sink *sink = &etb->sink;
	const uint8_t word[4] = { value, value >> 8, value >> 16, value >> 24 };
	bool full = sink->full;

	if (sink->enabled) {
		diagnose(&sink->component, "a write to offset 0x%03x is dropped: CTL is 1", offset);
	} else if (offset == SINK_RRP) {
		etb->read_at = (uint64_t)value * 4 % sink->size;
		etb->fetched = true;
	} else if (offset == SINK_RWP) {
		sink->write_at = (uint64_t)value * 4 % sink->size;
	} else {
		sink_store_word(sink, word);
		sink->full = full;
	}
}

static void etb_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct etb *etb = (struct etb *)component;

	if (offset == SINK_CTL)
		write_control(etb, value & 1);
	else if (offset == SINK_RRP || offset == SINK_RWP || offset == SINK_RWD)
		write_ram_register(etb, offset, value);
	else
		sink_write(&etb->sink, offset, value);
}

static void etb_trigger(struct component *component)
{
	struct sink *sink = (struct sink *)component;

	sink_trigger(sink, sink->trigger_words);
}

const struct component_type etb_type = {
	.size = sizeof(struct etb),
	.role = ROLE_SINK,
	.devtype = 0x21,
	.reset = sink_reset,
	.read = etb_read,
	.write = etb_write,
	.receive = sink_receive,
	.trigger = etb_trigger,
	.finish = sink_finish,
};
