/* The RP2350's trace FIFO, and as much of its DMA controller as draining that FIFO needs. */
#include <inttypes.h>

#include "vboard/machine.h"

#define FIFO_WORDS    8
#define FIFO_DATA     0x50700004
#define FIFO_FLUSH    BIT(0)
#define FIFO_OVERFLOW BIT(1)
/* With the `overflow` fault, the DMA is too late for one word in this many. */
#define OVERFLOW_EVERY_WORDS 50

#define CHANNELS          16
#define CHANNEL_SPAN      0x40
#define READ_ADDR         0x00
#define WRITE_ADDR        0x04
#define TRANS_COUNT       0x08
#define CTRL_TRIG         0x0c
#define INTR              0x400
#define CHAN_ABORT        0x464
#define CTRL_EN           BIT(0)
#define CTRL_INCR_READ    BIT(4)
#define CTRL_INCR_WRITE   BIT(6)
#define CTRL_RING_WRITE   BIT(12)
#define CTRL_BUSY         BIT(26)
#define CTRL_WRITE_ERROR  BIT(29)
#define CTRL_READ_ERROR   BIT(30)
#define SIZE_WORD         2
#define TREQ_TRACE        53
#define MODE_TRIGGER_SELF 0x1
#define MODE_ENDLESS      0xf

static const struct clock_gate out_of_reset = { "RESETS", 0x40020000, BIT(2), 0 };
static const struct clock_gate may_read_fifo = { "ACCESSCTRL", 0x40060058, BIT(6), BIT(6) };

struct trace_fifo {
	struct device device;
	uint32_t words[FIFO_WORDS];
	unsigned int count;
	uint64_t received;
	bool sampling, overflowed;
};

struct channel {
	uint32_t read_address, write_address, reload, left, control, errors;
	bool busy;
	/* Where it started and how much it has written since, for --save-buffer. */
	uint32_t first_address;
	uint64_t written;
};

struct dma {
	struct device device;
	struct channel channels[CHANNELS];
	uint32_t finished; /* INTR */
};

/* Diagnoses and faults go by the name of the TPIU that feeds the FIFO. */
static struct component *tpiu_of(const struct machine *machine)
{
	return coresight_find(&machine->coresight, "tpiu");
}

static uint32_t ring_mask(const struct channel *channel)
{
	unsigned int order = field(channel->control, 11, 8);

	return order && channel->control & CTRL_RING_WRITE ? BIT(order) - 1 : UINT32_MAX;
}

static void keep_buffer(struct machine *machine, const struct channel *channel)
{
	uint64_t ring_size = (uint64_t)ring_mask(channel) + 1,
		 size = MIN(channel->written, ring_size);
	const uint8_t *bytes = memory_at(&machine->memory, channel->first_address, size);

	if (bytes && size)
		coresight_keep_buffer(&machine->coresight, bytes, size, channel->written % size,
				      size);
}

/* Where the channel's next word goes. NULL, with an error flag set, if it cannot be copied. */
static uint8_t *find_target(struct machine *machine, struct channel *channel)
{
	struct component *tpiu = tpiu_of(machine);
	uint8_t *target = memory_at(&machine->memory, channel->write_address, 4);

	if (!component_gate_is_open(tpiu, &may_read_fifo)) {
		diagnose(tpiu,
			 "the DMA gets a bus error: ACCESSCTRL does not let it read the FIFO");
		channel->errors |= CTRL_READ_ERROR;
	} else if (channel->read_address != FIFO_DATA || channel->control & CTRL_INCR_READ ||
		   field(channel->control, 3, 2) != SIZE_WORD) {
		diagnose(tpiu, "a DMA channel that the FIFO paces must read words from 0x%x",
			 FIFO_DATA);
		channel->errors |= CTRL_READ_ERROR;
	} else if (!target || tpiu->faults & FAULT_MEMORY_ERROR) {
		diagnose(tpiu, "the DMA writes to 0x%" PRIx32 ", which is not in RAM",
			 channel->write_address);
		channel->errors |= CTRL_WRITE_ERROR;
	}
	return channel->errors ? NULL : target;
}

static void transfer(struct dma *dma, unsigned int number, uint32_t word)
{
	struct channel *channel = &dma->channels[number];
	uint8_t *target = find_target(dma->device.machine, channel);
	uint32_t mode = field(channel->reload, 31, 28), mask = ring_mask(channel);

	if (!target) {
		channel->busy = false;
		return;
	}
	memcpy(target, &word, sizeof(word));
	channel->written += sizeof(word);
	if (channel->control & CTRL_INCR_WRITE)
		channel->write_address =
			(channel->write_address & ~mask) | ((channel->write_address + 4) & mask);
	if (mode == MODE_ENDLESS || --channel->left)
		return;
	dma->finished |= BIT(number);
	channel->left = field(channel->reload, 27, 0);
	channel->busy = mode == MODE_TRIGGER_SELF;
	if (field(channel->control, 16, 13) != number)
		diagnose(tpiu_of(dma->device.machine),
			 "the DMA channel's CHAIN_TO starts another channel");
}

/* Copying takes no time. */
static void drain(struct machine *machine)
{
	struct trace_fifo *fifo =
		(struct trace_fifo *)machine_find_device(machine, &rp2350_trace_fifo_type);
	struct dma *dma = (struct dma *)machine_find_device(machine, &rp2350_dma_type);

	for (unsigned int n = 0; n < CHANNELS; n++) {
		const struct channel *channel = &dma->channels[n];

		while (fifo->count && channel->busy && channel->control & CTRL_EN &&
		       field(channel->control, 22, 17) == TREQ_TRACE) {
			transfer(dma, n, fifo->words[0]);
			memmove(fifo->words, fifo->words + 1,
				--fifo->count * sizeof(fifo->words[0]));
		}
	}
}

void rp2350_capture_word(void *ctx, uint32_t word)
{
	struct machine *machine = ctx;
	struct trace_fifo *fifo =
		(struct trace_fifo *)machine_find_device(machine, &rp2350_trace_fifo_type);

	if (!fifo->sampling)
		return;
	if (fifo->count == FIFO_WORDS || (++fifo->received % OVERFLOW_EVERY_WORDS == 0 &&
					  tpiu_of(machine)->faults & FAULT_OVERFLOW))
		fifo->overflowed = true;
	else
		fifo->words[fifo->count++] = word;
	drain(machine);
}

static uint32_t fifo_read(struct device *device, uint32_t offset)
{
	struct trace_fifo *fifo = (struct trace_fifo *)device;

	return offset ? 0 :
			(fifo->sampling ? 0 : FIFO_FLUSH) | (fifo->overflowed ? FIFO_OVERFLOW : 0);
}

static void fifo_write(struct device *device, uint32_t offset, uint32_t value, uint32_t byte_lanes)
{
	struct trace_fifo *fifo = (struct trace_fifo *)device;

	(void)byte_lanes;
	if (offset)
		return;
	fifo->sampling = !(value & FIFO_FLUSH);
	if (value & FIFO_FLUSH)
		fifo->count = 0;
	if (value & FIFO_OVERFLOW)
		fifo->overflowed = false;
}

static uint32_t dma_read(struct device *device, uint32_t offset)
{
	const struct dma *dma = (struct dma *)device;
	const struct channel *channel = &dma->channels[offset / CHANNEL_SPAN % CHANNELS];

	if (offset >= CHANNELS * CHANNEL_SPAN)
		return offset == INTR ? dma->finished : 0;
	switch (offset % CHANNEL_SPAN) {
	case READ_ADDR:
		return channel->read_address;
	case WRITE_ADDR:
		return channel->write_address;
	case TRANS_COUNT:
		return channel->busy ? channel->left : 0;
	case CTRL_TRIG:
		return channel->control | channel->errors | (channel->busy ? CTRL_BUSY : 0);
	default:
		return 0;
	}
}

static void write_control(struct machine *machine, struct channel *channel, uint32_t value)
{
	if (channel->control & CTRL_EN && !(value & CTRL_EN))
		keep_buffer(machine, channel);
	channel->errors &= ~value;
	channel->control = field(value, 25, 0);
	if (!(value & CTRL_EN) || channel->busy)
		return;
	channel->left = field(channel->reload, 27, 0);
	channel->busy = channel->left;
	channel->first_address = channel->write_address;
	channel->written = 0;
	drain(machine);
}

static void dma_write(struct device *device, uint32_t offset, uint32_t value, uint32_t byte_lanes)
{
	struct dma *dma = (struct dma *)device;
	struct channel *channel = &dma->channels[offset / CHANNEL_SPAN % CHANNELS];
	struct component *tpiu = tpiu_of(device->machine);

	(void)byte_lanes;
	if (!component_gate_is_open(tpiu, &out_of_reset)) {
		diagnose(tpiu, "a write to the DMA is dropped: RESETS holds it in reset");
	} else if (offset == INTR) {
		dma->finished &= ~value;
	} else if (offset == CHAN_ABORT) {
		for (unsigned int n = 0; n < CHANNELS; n++)
			dma->channels[n].busy &= !(value & BIT(n));
	} else if (offset >= CHANNELS * CHANNEL_SPAN) {
		return;
	} else if (offset % CHANNEL_SPAN == READ_ADDR) {
		channel->read_address = value;
	} else if (offset % CHANNEL_SPAN == WRITE_ADDR) {
		channel->write_address = value;
	} else if (offset % CHANNEL_SPAN == TRANS_COUNT) {
		channel->reload = value;
	} else if (offset % CHANNEL_SPAN == CTRL_TRIG) {
		write_control(device->machine, channel, value);
	}
}

const struct device_type rp2350_trace_fifo_type = { sizeof(struct trace_fifo), 8, fifo_read,
						    fifo_write, NULL };
const struct device_type rp2350_dma_type = { sizeof(struct dma), 0x1000, dma_read, dma_write,
					     NULL };
