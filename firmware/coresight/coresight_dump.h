/* Shared by the console, retained and legacy dumps. */
#pragma once

#include "coresight.h"

/* These repeat fwtrace_wire.h, which explains them. The drivers must build without that file. */
#define CORESIGHT_DUMP_VERSION            1
#define CORESIGHT_DUMP_STREAM_DESCRIPTION 'E'
#define CORESIGHT_DUMP_STREAM_DATA        'D'
#define CORESIGHT_DUMP_OPENING_COPY       0x000
#define CORESIGHT_DUMP_CLOSING_COPY       0x100
#define CORESIGHT_DUMP_LINE_BYTES         80u

/* Upper bounds, in characters. */
#define CORESIGHT_DUMP_LINE_SIZE        121u
#define CORESIGHT_DUMP_DESCRIPTION_SIZE (10 * CORESIGHT_DUMP_LINE_SIZE)

/* Stops the trace, and fails if there is no capture. A failure to stop is left in cs->failure. */
int coresight_dump_begin(struct coresight *cs);
/* Writes a stopped capture and discards it. */
int coresight_dump_write(struct coresight *cs, enum coresight_cause cause, bool retained,
			 fwtrace_write_fn *write, void *ctx);

FWTRACE_INLINE void coresight_feed_watchdog(struct coresight *cs)
{
	if (cs->watchdog)
		cs->watchdog(cs->ctx);
}
