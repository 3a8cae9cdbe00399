/* A dump in mid-run, which the host joins to the next. */
#include "coresight_driver.h"

/* With a filter or strobing, the trace need not show this call's start and its return. */
static bool traces_everything(const struct coresight *cs)
{
	return !cs->options.range_count && !cs->active.config;
}

/* The host finds the call by this function's address, so it must stay a function. */
__attribute__((noinline)) int coresight_drain(struct coresight *cs, fwtrace_write_fn *write,
					      void *ctx)
{
	if (cs->state != CORESIGHT_RUNNING)
		return coresight_dump_to(cs, CORESIGHT_CAUSE_REQUEST, write, ctx);

	cs->drain = traces_everything(cs) ? (uintptr_t)coresight_drain : 0;

	int error = coresight_dump_to(cs, CORESIGHT_CAUSE_REQUEST, write, ctx);
	bool whole = cs->drain && !cs->capture.filled;

	cs->drain = 0;
	if (error)
		return error;
	error = coresight_start(cs);
	if (whole && !error)
		cs->drained_at = cs->starts;
	return error;
}
