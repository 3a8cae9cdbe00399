/*
 * The RP2350 has no trace buffer. Its TPIU fills a FIFO of 8 words, and a DMA channel copies that
 * to a ring in RAM. The unit that the session sees is the TPIU. Registers: the RP2350 Datasheet.
 */
#include "coresight_buffer.h"

#define TPIU_CSPSR         0x004
#define TPIU_CSPSR_32_BITS (1u << 31)

#define ACCESSCTRL_CORESIGHT_TRACE 0x40060058
#define ACCESSCTRL_PASSWORD        0xacce0000u
#define ACCESSCTRL_DMA             (1u << 6)

#define FIFO_CTRL_STATUS 0x50700000
#define FIFO_FLUSH       (1u << 0) /* holds it empty */
#define FIFO_OVERFLOW    (1u << 1) /* writing 1 clears it */
#define FIFO_DATA        0x50700004

#define DMA_CHANNEL(n)             (0x50000000 + 0x40 * (n))
#define DMA_READ_ADDR              0x00
#define DMA_WRITE_ADDR             0x04
#define DMA_TRANS_COUNT            0x08
#define DMA_COUNT_TRIGGER_SELF     (1u << 28)
#define DMA_CTRL_TRIG              0x0c
#define DMA_CTRL_EN                (1u << 0)
#define DMA_CTRL_HIGH_PRIORITY     (1u << 1)
#define DMA_CTRL_WORDS             (2u << 2)
#define DMA_CTRL_INCR_WRITE        (1u << 6)
#define DMA_CTRL_WRITE_RING(order) ((order) << 8 | 1u << 12)
#define DMA_CTRL_CHAIN_TO(n)       ((n) << 13) /* the channel's own number means no chaining */
#define DMA_CTRL_TREQ_TRACE        (53u << 17)
#define DMA_CTRL_ERRORS            (3u << 29) /* writing 1 clears them */
#define DMA_INTR                   0x50000400 /* a bit for each channel that has finished its count */
#define DMA_CHAN_ABORT             0x50000464
#define DMA_CHANNELS_MASK          0xffffu

#define RING_SIZE_MIN 1024u
#define RING_SIZE_MAX 32768u
/* The FIFO has no level to read. It counts as empty once the DMA has rested for this many reads. */
#define QUIET_READS 32

static uint32_t channel_number(const struct coresight *cs)
{
	return (uint32_t)__builtin_ctz(cs->unit->ports);
}

static uint32_t channel_get(const struct coresight *cs, unsigned int offset)
{
	return coresight_mmio_read32(DMA_CHANNEL(channel_number(cs)) + offset);
}

static void channel_put(const struct coresight *cs, unsigned int offset, uint32_t value)
{
	coresight_mmio_write32(DMA_CHANNEL(channel_number(cs)) + offset, value);
}

static void dma_open(struct coresight *cs)
{
	size_t size = cs->capture.capacity = cs->path->buffer_size;
	uint32_t channels = cs->unit->ports;

	if (size < RING_SIZE_MIN || size > RING_SIZE_MAX ||
	    ((uintptr_t)cs->path->buffer | size) & (size - 1))
		coresight_fail(cs, CORESIGHT_ERR_BAD_BUFFER,
			       "a power of two from 1 to 32 KiB, aligned to its size");
	else if (!(channels & DMA_CHANNELS_MASK) || channels & (channels - 1))
		coresight_fail(cs, CORESIGHT_ERR_ARGUMENT, "the DMA channel must be 0 to 15");
	else
		coresight_claim(cs);
}

static void dma_close(struct coresight *cs)
{
	coresight_mmio_write32(FIFO_CTRL_STATUS, FIFO_FLUSH);
	/* Disable the channel first, or the abort may trigger it again. */
	channel_put(cs, DMA_CTRL_TRIG, DMA_CTRL_ERRORS | DMA_CTRL_CHAIN_TO(channel_number(cs)));
	coresight_mmio_write32(DMA_CHAN_ABORT, cs->unit->ports);
	for (unsigned int n = 0; coresight_mmio_read32(DMA_CHAN_ABORT) & cs->unit->ports; n++) {
		if (n == CORESIGHT_POLL_LIMIT) {
			coresight_fail(cs, CORESIGHT_ERR_STUCK, "the DMA channel");
			break;
		}
	}
	coresight_mmio_write32(DMA_INTR, cs->unit->ports);
}

static void stop_tpiu(struct coresight *cs)
{
	if (!coresight_buffer_flush(cs))
		coresight_wait_set(cs, BUF_FFSR, BUF_FFSR_STOPPED, CORESIGHT_ERR_FLUSH);
}

/* The channel's count is one lap of the ring. It stops there, or triggers itself for the next. */
static void dma_start(struct coresight *cs)
{
	uint32_t size = (uint32_t)cs->capture.capacity;
	bool once = cs->capture.flags & CORESIGHT_STOP_WHEN_FULL;

	/* A TPIU puts sync words between formatter frames, which would misalign a wrapped ring. */
	cs->capture.flags |= CORESIGHT_UNFORMATTED;
	dma_close(cs);
	stop_tpiu(cs);
	if (cs->failure.error)
		return;
	coresight_put(cs, TPIU_CSPSR, TPIU_CSPSR_32_BITS);
	coresight_mmio_write32(ACCESSCTRL_CORESIGHT_TRACE,
			       coresight_mmio_read32(ACCESSCTRL_CORESIGHT_TRACE) |
				       ACCESSCTRL_PASSWORD | ACCESSCTRL_DMA);
	channel_put(cs, DMA_READ_ADDR, FIFO_DATA);
	channel_put(cs, DMA_WRITE_ADDR, (uint32_t)(uintptr_t)cs->path->buffer);
	channel_put(cs, DMA_TRANS_COUNT, size / 4 | (once ? 0 : DMA_COUNT_TRIGGER_SELF));
	channel_put(cs, DMA_CTRL_TRIG,
		    DMA_CTRL_EN | DMA_CTRL_HIGH_PRIORITY | DMA_CTRL_WORDS | DMA_CTRL_INCR_WRITE |
			    DMA_CTRL_WRITE_RING((uint32_t)__builtin_ctz(size)) |
			    DMA_CTRL_CHAIN_TO(channel_number(cs)) | DMA_CTRL_TREQ_TRACE);
	coresight_mmio_write32(FIFO_CTRL_STATUS, FIFO_OVERFLOW);
	coresight_put(cs, BUF_FFCR, 0); /* runs again, with the formatter off */
}

static void dma_measure(struct coresight *cs)
{
	struct coresight_capture *capture = &cs->capture;
	size_t written = channel_get(cs, DMA_WRITE_ADDR) & (capture->capacity - 1);
	bool lapped = coresight_mmio_read32(DMA_INTR) & cs->unit->ports;

	capture->filled = lapped && capture->flags & CORESIGHT_STOP_WHEN_FULL;
	capture->wrapped = lapped && !capture->filled;
	capture->position = capture->wrapped ? written : 0;
	capture->size = lapped ? capture->capacity : written;
}

static void wait_until_drained(const struct coresight *cs)
{
	uint32_t address = 0;

	for (unsigned int n = 0, quiet = 0; n < CORESIGHT_POLL_LIMIT && quiet < QUIET_READS; n++) {
		uint32_t latest = channel_get(cs, DMA_WRITE_ADDR);

		quiet = latest == address ? quiet + 1 : 0;
		address = latest;
	}
}

static void dma_stop(struct coresight *cs)
{
	stop_tpiu(cs);
	wait_until_drained(cs);
	dma_measure(cs);
	if (channel_get(cs, DMA_CTRL_TRIG) & DMA_CTRL_ERRORS) {
		cs->capture.size = 0;
		coresight_fail(cs, CORESIGHT_ERR_MEMORY, "a bus error of the DMA channel");
	} else if (!cs->capture.filled && coresight_mmio_read32(FIFO_CTRL_STATUS) & FIFO_OVERFLOW) {
		coresight_fail(cs, CORESIGHT_ERR_OVERFLOW, NULL);
	}
	dma_close(cs);
}

const struct coresight_driver coresight_rp2350_dma = {
	.name = "TPIU",
	.types = { CS_TYPE_PORT, CS_TYPE_PORT },
	.in_memory = true,
	.open = dma_open,
	.start = dma_start,
	.stop = dma_stop,
	.close = dma_close,
	.measure = dma_measure,
};
