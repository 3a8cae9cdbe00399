/* The TMC (Arm DDI 0461), built as an ETF or, when it has no RAM, as an ETR. */
#include <inttypes.h>

#include "vboard/coresight/sink.h"

#define TMC_MODE              0x028
#define TMC_LBUF              0x02c
#define TMC_CBUF              0x030
#define TMC_BUFWM             0x034
#define TMC_RRPHI             0x038
#define TMC_RWPHI             0x03c
#define TMC_AXICTL            0x110
#define AXICTL_SCATTER_GATHER BIT(7)
#define TMC_DBALO             0x118
#define TMC_DBAHI             0x11c

#define STS_READY           BIT(2)
#define STS_FORMATTER_EMPTY BIT(3)
#define STS_EMPTY           BIT(4)
#define STS_MEMORY_ERROR    BIT(5)

enum mode {
	MODE_CIRCULAR,
	MODE_SOFTWARE_FIFO,
	MODE_HARDWARE_FIFO,
};

struct tmc {
	struct sink sink;
	uint32_t mode, watermark, axi_control;
	uint64_t address; /* DBA; 0 on an ETF */
	bool memory_error;
};

static bool is_etr(const struct tmc *tmc)
{
	return !tmc->sink.component.ram;
}

static uint32_t read_data(struct tmc *tmc)
{
	struct sink *sink = &tmc->sink;
	uint32_t word;

	if (!sink->enabled)
		diagnose(
			&sink->component,
			"RRD is read while CTL is 0, which gives raw RAM and no end marker; a TMC is read in the Stopped state");
	if (sink->enabled && !sink->stopped && tmc->mode != MODE_SOFTWARE_FIFO) {
		diagnose(&sink->component, "RRD is read while capture runs; flush and stop first");
		return SINK_NO_DATA;
	}
	if (!sink->buffer || (sink->enabled && !sink->unread))
		return SINK_NO_DATA;
	word = read_le32(sink->buffer + sink->read_at % sink->size);
	sink->read_at = (sink->read_at + 4) % sink->size;
	sink->unread -= MIN(sink->unread, 4);
	return word;
}

static uint32_t read_status(struct tmc *tmc)
{
	struct sink *sink = &tmc->sink;
	/* Unlike an ETB10's, this bit stays clear until the words after the trigger are stored. */
	uint32_t status = sink_read(sink, SINK_STS) | (sink->triggered ? STS_TRIGGERED : 0);

	if (sink->keeps_oldest)
		status = sink->unread == sink->size;
	return status | (sink_is_stopped(sink) ? STS_READY | STS_FORMATTER_EMPTY : 0) |
	       (sink->enabled && !sink->unread ? STS_EMPTY : 0) |
	       (tmc->memory_error ? STS_MEMORY_ERROR : 0);
}

/* TRG counts down once the trigger has arrived. */
static uint32_t read_trigger_count(const struct sink *sink)
{
	if (!sink->stopped && sink->trigger_seen)
		return MAX(sink->words_left, 1) - 1;
	return sink->enabled && sink_is_stopped(sink) ? 0 : sink->trigger_words;
}

static uint32_t tmc_read(struct component *component, uint32_t offset)
{
	struct tmc *tmc = (struct tmc *)component;
	struct sink *sink = &tmc->sink;

	switch (offset) {
	case SINK_SIZE:
		return sink->size / 4;
	case SINK_STS:
		return read_status(tmc);
	case SINK_TRG:
		return read_trigger_count(sink);
	case SINK_RRD:
		return read_data(tmc);
	case SINK_RRP:
	case TMC_RRPHI:
		return (tmc->address + sink->read_at) >> (offset == TMC_RRPHI ? 32 : 0);
	case SINK_RWP:
	case TMC_RWPHI:
		return (tmc->address + sink->write_at) >> (offset == TMC_RWPHI ? 32 : 0);
	case TMC_MODE:
		return tmc->mode;
	case TMC_LBUF:
	case TMC_CBUF:
		return sink->unread / 4;
	case TMC_BUFWM:
		return tmc->watermark;
	case TMC_AXICTL:
		return tmc->axi_control;
	case TMC_DBALO:
	case TMC_DBAHI:
		return tmc->address >> (offset == TMC_DBAHI ? 32 : 0);
	default:
		return sink_read(sink, offset);
	}
}

static uint8_t *find_memory(struct tmc *tmc)
{
	struct component *component = &tmc->sink.component;
	uint64_t size = tmc->sink.size;
	uint8_t *bytes = memory_at(component->system->memory, tmc->address, size);

	if (component->faults & (FAULT_MEMORY_ERROR | FAULT_DENIED))
		return NULL;
	if (tmc->axi_control & AXICTL_SCATTER_GATHER)
		diagnose(component, "scatter-gather buffers are not modelled");
	else if (!size || (tmc->address | size) % FORMATTER_FRAME_SIZE)
		diagnose(
			component,
			"DBA and the size in RSZ must be multiples of 16 bytes, and the size not 0");
	else if (!bytes)
		diagnose(component,
			 "the buffer of %" PRIu64 " bytes at 0x%" PRIx64 " is not in RAM", size,
			 tmc->address);
	else
		return bytes;
	return NULL;
}

static void start(struct tmc *tmc)
{
	struct sink *sink = &tmc->sink;

	tmc->memory_error = false;
	if (is_etr(tmc)) {
		sink->buffer = find_memory(tmc);
		sink->write_at = 0;
	}
	sink->read_at = sink->write_at;
	sink->is_link = tmc->mode == MODE_HARDWARE_FIFO && !is_etr(tmc);
	sink->keeps_oldest = tmc->mode == MODE_SOFTWARE_FIFO;
	if (sink->write_at % FORMATTER_FRAME_SIZE)
		diagnose(&sink->component, "capture starts with RWP inside a frame; zero it first");
	sink_start(sink);
}

static void write_control(struct tmc *tmc, bool enable)
{
	struct sink *sink = &tmc->sink;

	if (enable && !sink->enabled) {
		start(tmc);
	} else if (!enable && sink->enabled) {
		if (!sink->stopped && !sink->is_link && sink->formatter.used)
			diagnose(&sink->component,
				 "the last frame is lost: CTL is cleared with no flush and stop");
		sink_finish(&sink->component);
		sink->stopped = true;
		sink->enabled = false;
		sink->trigger_words = 0;
	}
}

static void write_configuration(struct tmc *tmc, uint32_t offset, uint32_t value)
{
	struct sink *sink = &tmc->sink;

	switch (offset) {
	case SINK_RRP:
		sink->read_at = is_etr(tmc) ? 0 : (value & ~3u) % sink->size;
		break;
	case SINK_RWP:
		sink->write_at = is_etr(tmc) ? 0 : (value & ~3u) % sink->size;
		break;
	case TMC_MODE:
		tmc->mode = field(value, 1, 0);
		break;
	case TMC_BUFWM:
		tmc->watermark = value;
		break;
	default:
		break;
	}
}

static void write_etr_configuration(struct tmc *tmc, uint32_t offset, uint32_t value)
{
	if (offset == SINK_SIZE) {
		tmc->sink.size = (uint64_t)value * 4;
		tmc->sink.buffer = NULL;
	} else if (offset == TMC_AXICTL) {
		tmc->axi_control = value;
	} else if (offset == TMC_DBALO) {
		tmc->address = (tmc->address & ~(uint64_t)UINT32_MAX) | value;
	} else if (offset == TMC_DBAHI) {
		tmc->address = (uint32_t)tmc->address | (uint64_t)value << 32;
	}
}

static void tmc_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct tmc *tmc = (struct tmc *)component;

	if (offset == SINK_CTL) {
		write_control(tmc, value & 1);
	} else if (offset == SINK_FFCR) {
		sink_write(&tmc->sink, offset, value);
	} else if (tmc->sink.enabled) {
		diagnose(component, "a write to offset 0x%03x is dropped: CTL is 1", offset);
	} else {
		sink_write(&tmc->sink, offset, value);
		write_configuration(tmc, offset, value);
		if (is_etr(tmc))
			write_etr_configuration(tmc, offset, value);
	}
}

/* An ETR reports an unusable buffer only when its first write to it fails. */
static void tmc_receive(struct component *component, unsigned int port, const struct transfer *data)
{
	struct tmc *tmc = (struct tmc *)component;

	if (tmc->sink.enabled && !tmc->sink.buffer) {
		tmc->memory_error = true;
		sink_stop(&tmc->sink);
		return;
	}
	sink_receive(component, port, data);
}

static void tmc_trigger(struct component *component)
{
	struct sink *sink = (struct sink *)component;

	sink_trigger(sink, sink->trigger_words + 1);
}

const struct component_type tmc_type = {
	.size = sizeof(struct tmc),
	.role = ROLE_SINK,
	.devtype = 0x21,
	.reset = sink_reset,
	.read = tmc_read,
	.write = tmc_write,
	.receive = tmc_receive,
	.trigger = tmc_trigger,
	.finish = sink_finish,
};
