/* The Embedded Trace Buffer. Its pointers count words, and it is read with capture off. */
#include "coresight_buffer.h"

static void etb10_open(struct coresight *cs)
{
	cs->capture.capacity = (size_t)coresight_get(cs, BUF_SIZE) * 4;
	coresight_claim(cs);
}

static void etb10_start(struct coresight *cs)
{
	coresight_buffer_close(cs);
	coresight_put(cs, BUF_RWP, 0);
	coresight_put(cs, BUF_RRP, 0);
	coresight_buffer_capture(cs);
}

static void etb10_measure(struct coresight *cs)
{
	coresight_buffer_measure(cs, (size_t)coresight_get(cs, BUF_RWP) * 4);
}

static void etb10_stop(struct coresight *cs)
{
	coresight_buffer_flush(cs);
	coresight_buffer_close(cs);
	coresight_wait_set(cs, BUF_FFSR, BUF_FFSR_STOPPED, CORESIGHT_ERR_FLUSH);
	etb10_measure(cs);
	/* Needed even if it holds this value already: the write fetches the first word. */
	coresight_put(cs, BUF_RRP, cs->capture.position / 4);
}

const struct coresight_driver coresight_etb10 = {
	.name = "ETB",
	.types = { CS_TYPE_BUFFER, CS_TYPE_BUFFER },
	.open = etb10_open,
	.start = etb10_start,
	.stop = etb10_stop,
	.close = coresight_buffer_close,
	.measure = etb10_measure,
	.armed = coresight_buffer_armed,
};
