/* The Trace Memory Controller: as a buffer (ETF), as a FIFO, and writing to memory (ETR). */
#include "coresight_buffer.h"

#define TMC_STS_READY      (1u << 2)
#define TMC_STS_MEMERR     (1u << 5)
#define TMC_MODE           0x028
#define TMC_MODE_CIRCULAR  0
#define TMC_MODE_HW_FIFO   2
#define TMC_BUFWM          0x034
#define TMC_RRPHI          0x038
#define TMC_RWPHI          0x03c
#define TMC_AXICTL         0x110
#define TMC_AXICTL_BURSTS  0xf3cu /* 16 beats, write-back cacheable */
#define TMC_AXICTL_NS      (1u << 1)
#define TMC_DBALO          0x118
#define TMC_DBAHI          0x11c
#define TMC_DEVID_KIND_ETR 1

#define ETR_ALIGNMENT 64u /* the widest memory port, and a cache line */
#define ETR_SIZE_MIN  1024u

static void open_as(struct coresight *cs, bool etr)
{
	if ((CS_FIELD(coresight_get(cs, CS_DEVID), 6, 2) == TMC_DEVID_KIND_ETR) != etr)
		coresight_fail(cs, CORESIGHT_ERR_WRONG_KIND, NULL);
	else
		coresight_claim(cs);
}

/* A TMC can be configured only while it is disabled. */
static int disable(struct coresight *cs)
{
	coresight_buffer_close(cs);
	return coresight_wait_set(cs, BUF_STS, TMC_STS_READY, CORESIGHT_ERR_STUCK);
}

/* Flushes and stops the TMC. Returns false if it is still running. */
static bool drain(struct coresight *cs)
{
	coresight_buffer_flush(cs);
	coresight_wait_set(cs, BUF_STS, TMC_STS_READY, CORESIGHT_ERR_FLUSH);
	return coresight_get(cs, BUF_STS) & TMC_STS_READY;
}

static void etf_open(struct coresight *cs)
{
	cs->capture.capacity = (size_t)coresight_get(cs, BUF_SIZE) * 4;
	open_as(cs, false);
}

static void etf_start(struct coresight *cs)
{
	if (disable(cs))
		return;
	coresight_put(cs, TMC_MODE, TMC_MODE_CIRCULAR);
	coresight_put(cs, BUF_RWP, 0);
	coresight_put(cs, BUF_RRP, 0);
	coresight_buffer_capture(cs);
}

static void etf_measure(struct coresight *cs)
{
	coresight_buffer_measure(cs, coresight_get(cs, BUF_RWP));
}

/* An ETF is read while stopped but still enabled. Its read pointer is then at the oldest data. */
static void etf_stop(struct coresight *cs)
{
	bool stopped = drain(cs);

	etf_measure(cs);
	/* If it did not stop, disable it: what it has captured can then be read as plain RAM. */
	if (!stopped) {
		disable(cs);
		coresight_put(cs, BUF_RRP, cs->capture.position);
	}
}

const struct coresight_driver coresight_etf = {
	.name = "ETF",
	.types = { CS_TYPE_FIFO, CS_TYPE_BUFFER },
	.open = etf_open,
	.start = etf_start,
	.stop = etf_stop,
	.close = coresight_buffer_close,
	.measure = etf_measure,
	.armed = coresight_buffer_armed,
};

static void etf_link_start(struct coresight *cs)
{
	if (disable(cs))
		return;
	coresight_put(cs, TMC_MODE, TMC_MODE_HW_FIFO);
	coresight_put(cs, BUF_FFCR, BUF_FFCR_FORMAT);
	coresight_put(cs, TMC_BUFWM, 0);
	coresight_put(cs, BUF_CTL, BUF_CTL_CAPTURE);
	coresight_wait_set(cs, BUF_CTL, BUF_CTL_CAPTURE, CORESIGHT_ERR_UNCLOCKED);
}

/* The sink's flush passes through it, so it is empty by the time that it is closed. */
const struct coresight_driver coresight_etf_link = {
	.name = "ETF",
	.types = { CS_TYPE_FIFO, CS_TYPE_FIFO },
	.start = etf_link_start,
	.close = coresight_buffer_close,
};

static uint64_t bus_address(const struct coresight *cs)
{
	return (uintptr_t)cs->path->buffer + (uint64_t)cs->path->bus_offset;
}

static void etr_open(struct coresight *cs)
{
	size_t size = cs->capture.capacity = cs->path->buffer_size;

	if (size < ETR_SIZE_MIN || (bus_address(cs) | size) % ETR_ALIGNMENT)
		coresight_fail(cs, CORESIGHT_ERR_BAD_BUFFER, "1 KiB or more, aligned to 64 bytes");
	else if (!coresight_check_allowed(cs, CS_AUTH_INVASIVE))
		open_as(cs, true);
}

static void put_address(struct coresight *cs, unsigned int low, unsigned int high)
{
	coresight_put(cs, low, (uint32_t)bus_address(cs));
	coresight_put(cs, high, (uint32_t)(bus_address(cs) >> 32));
}

static void etr_start(struct coresight *cs)
{
	if (disable(cs))
		return;
	/* A dirty cache line could overwrite the trace. Only the first start can find any. */
	if (!cs->starts)
		coresight_flush_cache(cs, cs->path->buffer, cs->capture.capacity);
	coresight_put(cs, BUF_SIZE, cs->capture.capacity / 4);
	coresight_put(cs, TMC_MODE, TMC_MODE_CIRCULAR);
	coresight_put(cs, TMC_AXICTL,
		      TMC_AXICTL_BURSTS | (coresight_is_secure(cs) ? 0 : TMC_AXICTL_NS));
	put_address(cs, TMC_DBALO, TMC_DBAHI);
	/* SoC-600 keeps its pointers and the Full flag from the last run. */
	put_address(cs, BUF_RRP, TMC_RRPHI);
	put_address(cs, BUF_RWP, TMC_RWPHI);
	coresight_put(cs, BUF_STS, 0);
	coresight_buffer_capture(cs);
}

static void etr_measure(struct coresight *cs)
{
	uint32_t written = coresight_get(cs, BUF_RWP) - (uint32_t)bus_address(cs);

	coresight_buffer_measure(cs, written <= cs->capture.capacity ? written : 0);
}

static void etr_stop(struct coresight *cs)
{
	drain(cs);
	etr_measure(cs);
	if (coresight_get(cs, BUF_STS) & TMC_STS_MEMERR) {
		/*
		 * A memory error explains any earlier time-out, and makes the pointers meaningless.
		 */
		cs->failure.error = 0;
		cs->capture.size = 0;
		coresight_fail(cs, CORESIGHT_ERR_MEMORY,
			       "a bus error, or invasive debug is denied");
	}
	coresight_buffer_close(cs);
	coresight_flush_cache(cs, cs->path->buffer,
			      cs->capture.wrapped ? cs->capture.capacity : cs->capture.size);
}

const struct coresight_driver coresight_etr = {
	.name = "ETR",
	.types = { CS_TYPE_BUFFER, CS_TYPE_BUFFER },
	.in_memory = true,
	.open = etr_open,
	.start = etr_start,
	.stop = etr_stop,
	.close = coresight_buffer_close,
	.measure = etr_measure,
	.armed = coresight_buffer_armed,
};
