/* The steps that ETB10 and the TMC have in common. */
#include "coresight_buffer.h"

/* Room for what the formatter still writes after the trigger count has reached zero. */
#define TRIGGER_MARGIN_WORDS 32

/* Enough to trace a few formatter frames, and few enough to leave the buffer to the firmware. */
#define TRIGGER_POLLS 256

static uint32_t words_after_trigger(const struct coresight *cs)
{
	return (uint32_t)(cs->capture.capacity / 4 - TRIGGER_MARGIN_WORDS);
}

/*
 * Neither ETB10 nor the TMC has a mode that stops when full. Both can stop a set number of words
 * after a trigger, so the trigger is sent at the start and that number is the buffer's size.
 */
void coresight_buffer_capture(struct coresight *cs)
{
	bool stop = cs->capture.flags & CORESIGHT_STOP_WHEN_FULL;

	coresight_put(cs, BUF_FFCR,
		      cs->capture.flags & CORESIGHT_UNFORMATTED ? 0 : BUF_FFCR_FORMAT);
	coresight_put(cs, BUF_TRG, stop ? words_after_trigger(cs) : 0);
	coresight_put(cs, BUF_CTL, BUF_CTL_CAPTURE);
	coresight_wait_set(cs, BUF_CTL, BUF_CTL_CAPTURE, CORESIGHT_ERR_UNCLOCKED);
	/* Set this bit last: while it is set, enabling an ETB10 does not clear the Full flag. */
	if (stop)
		coresight_change(cs, BUF_FFCR, 0, BUF_FFCR_STOP_TRIGGER);
}

/*
 * An ETB10 shows at once that the trigger has arrived. A TMC sets that bit only when it stops, but
 * its TRG counts down as trace is stored, and this loop makes some. If a filter hides the loop,
 * nothing is stored and nothing can be told: coresight_stop() then sees whether the buffer wrapped.
 */
int coresight_buffer_armed(struct coresight *cs)
{
	for (unsigned int n = 0; n <= TRIGGER_POLLS; n++) {
		if (n == TRIGGER_POLLS)
			cs->unit->driver->measure(cs);
		coresight_barrier();
		if (coresight_get(cs, BUF_STS) & BUF_STS_TRIGGERED ||
		    coresight_get(cs, BUF_TRG) != words_after_trigger(cs))
			return 0;
	}
	return cs->capture.size ? coresight_fail(cs, CORESIGHT_ERR_NO_TRIGGER, NULL) : 0;
}

int coresight_buffer_flush(struct coresight *cs)
{
	if (coresight_get(cs, BUF_FFSR) & BUF_FFSR_STOPPED)
		return 0;
	/* These two bits must be set in separate writes. */
	coresight_change(cs, BUF_FFCR, 0, BUF_FFCR_STOP_FLUSH);
	coresight_change(cs, BUF_FFCR, 0, BUF_FFCR_FLUSH);
	return coresight_wait_clear(cs, BUF_FFCR, BUF_FFCR_FLUSH, CORESIGHT_ERR_FLUSH);
}

void coresight_buffer_measure(struct coresight *cs, size_t written)
{
	struct coresight_capture *capture = &cs->capture;
	/*
	 * A partial formatter frame cannot be decoded: its flag bits are in the missing last byte.
	 */
	size_t partial =
		capture->flags & CORESIGHT_UNFORMATTED ? 0 : written % FORMATTER_FRAME_SIZE;

	capture->wrapped = coresight_get(cs, BUF_STS) & BUF_STS_FULL;
	capture->filled = capture->flags & CORESIGHT_STOP_WHEN_FULL && !capture->wrapped &&
			  written / 4 + TRIGGER_MARGIN_WORDS >= capture->capacity / 4;
	capture->position = 0;
	capture->size = written - partial;
	if (capture->wrapped) {
		size_t skipped = partial ? FORMATTER_FRAME_SIZE : 0;

		if (capture->size + skipped < capture->capacity)
			capture->position = capture->size + skipped;
		capture->size = capture->capacity - skipped;
	}
}

void coresight_buffer_close(struct coresight *cs)
{
	coresight_put(cs, BUF_CTL, 0);
}
