/* Error messages. */
#include "coresight_driver.h"
#include "coresight_text.h"

static const char *const messages[] = {
	[0] = "no error",
	[-CORESIGHT_ERR_ABSENT] = "no unit at that address, or it has no clock or power",
	[-CORESIGHT_ERR_WRONG_KIND] = "the unit at that address is of another kind",
	[-CORESIGHT_ERR_NO_BUFFER] = "no on-chip buffer on this chip",
	[-CORESIGHT_ERR_CLOCK] =
		"the register does not read as it must, so the debug clocks are off",
	[-CORESIGHT_ERR_LOCKED] = "writes ignored: it stays locked, as it would with no clock",
	[-CORESIGHT_ERR_OS_LOCKED] = "writes ignored: its OS lock stays locked, or it has no clock",
	[-CORESIGHT_ERR_UNCLOCKED] = "writes ignored: it is unclocked or held in reset",
	[-CORESIGHT_ERR_POWERED_DOWN] = "writes ignored: it is powered down or unclocked",
	[-CORESIGHT_ERR_CLAIMED] = "claimed by a debugger",
	[-CORESIGHT_ERR_OWNED] = "in use by other software",
	[-CORESIGHT_ERR_DENIED] = "trace denied by AUTHSTATUS: fuses or secure firmware forbid it",
	[-CORESIGHT_ERR_STUCK] = "timed out waiting for it to start or stop",
	[-CORESIGHT_ERR_FLUSH] = "the flush timed out",
	[-CORESIGHT_ERR_MEMORY] = "memory error while writing the buffer",
	[-CORESIGHT_ERR_BAD_BUFFER] = "the buffer in memory has to be",
	[-CORESIGHT_ERR_NO_TRIGGER] = "cannot stop when full: no trigger reaches the buffer",
	[-CORESIGHT_ERR_OPTION] = "the unit does not support",
	[-CORESIGHT_ERR_RESOURCES] = "the unit has too few",
	[-CORESIGHT_ERR_ARGUMENT] = "bad request",
	[-CORESIGHT_ERR_BUSY] = "another call is in progress",
	[-CORESIGHT_ERR_EMPTY] = "there is no capture to dump",
	[-CORESIGHT_ERR_BAD_READ] = "the buffer gave invalid words, whose lines were left out",
	[-CORESIGHT_ERR_NO_TRACE] = "the trace is not what the code must give",
	[-CORESIGHT_ERR_CLOCK_LOST] =
		"the trace ends early: its clock was turned off, as by a debug probe that disconnects",
	[-CORESIGHT_ERR_ERRATUM] = "this revision does not work",
	[-CORESIGHT_ERR_OVERFLOW] = "its FIFO overflowed: trace is missing, at unknown places",
};

const char *coresight_strerror(int error)
{
	return error <= 0 && error > -(int)CORESIGHT_COUNT(messages) ? messages[-error] :
								       "unknown error";
}

static void print_place(struct coresight *cs, const char *what, uintptr_t address)
{
	coresight_print(cs, address ? "%s at %p" : "%s", what, address);
}

void coresight_print_failure(struct coresight *cs)
{
	const struct coresight_failure *failure = &cs->failure;
	int error = failure->error;
	bool continues = error == CORESIGHT_ERR_OPTION || error == CORESIGHT_ERR_RESOURCES ||
			 error == CORESIGHT_ERR_BAD_BUFFER;

	coresight_print(cs, "coresight: ");
	if (failure->unit) {
		print_place(cs, failure->unit, failure->address);
		coresight_print(cs, ": ");
	}
	if (error == CORESIGHT_ERR_ABSENT && !failure->address)
		coresight_print(cs, "no unit in this core");
	else
		coresight_print(cs, "%s", coresight_strerror(error));
	if (failure->detail)
		coresight_print(cs, continues ? " %s" : ": %s", failure->detail);
	if (error == CORESIGHT_ERR_RESOURCES)
		coresight_print(cs, ": %u needed, %u found", failure->needed, failure->found);
	if (error == CORESIGHT_ERR_NO_BUFFER && failure->address)
		coresight_print(cs, ": no unit at that address");
	coresight_print(cs, "\n");
}

/* Tells a quiet firmware from one that hung while probing. Any later, it would be traced. */
static void announce_success(struct coresight *cs)
{
	cs->probed = NULL;
	if (!cs->failure.error)
		coresight_print(cs, "coresight: all units answer; tracing\n");
}

void coresight_announce(struct coresight *cs, const char *what, uintptr_t address)
{
	cs->probed = announce_success;
	coresight_print(cs, "coresight: probing ");
	print_place(cs, what, address);
	coresight_print(cs, "\n");
}
