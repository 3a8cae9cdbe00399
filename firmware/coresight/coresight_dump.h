/* Shared by the console, retained and legacy dumps. */
#pragma once

#include "coresight.h"

/* These repeat fwtrace_wire.h, which explains them. The drivers must build without that file. */
#define CORESIGHT_DUMP_VERSION            2
#define CORESIGHT_DUMP_COLUMNS            79
#define CORESIGHT_DUMP_STREAM_DESCRIPTION 'E'
#define CORESIGHT_DUMP_STREAM_DATA        'D'
#define CORESIGHT_DUMP_STREAM_BLOCK       'Y'
#define CORESIGHT_DUMP_STREAM_BLOCK_END   'Z'
#define CORESIGHT_DUMP_OPENING_COPY       0x000
#define CORESIGHT_DUMP_CLOSING_COPY       0x100
#define CORESIGHT_DUMP_LINE_BYTES         48u
#define CORESIGHT_DUMP_BLOCK_LINE_BYTES   50u
#define CORESIGHT_DUMP_BLOCK_BYTES        4096u

/* In characters. A data line has four for every three bytes, and a newline. */
#define CORESIGHT_DUMP_PAYLOAD_MAX \
	(CORESIGHT_DUMP_COLUMNS - FWTRACE_FRAME_HEAD_SIZE - FWTRACE_FRAME_TAIL_SIZE)
#define CORESIGHT_DUMP_DATA_LINE_SIZE \
	(FWTRACE_FRAME_HEAD_SIZE + CORESIGHT_DUMP_LINE_BYTES / 3 * 4 + FWTRACE_FRAME_TAIL_SIZE + 1)
#define CORESIGHT_DUMP_USUAL_DESCRIPTION_SIZE 520u
/* With a fault's registers and a configuration. */
#define CORESIGHT_DUMP_DESCRIPTION_SIZE (15 * (CORESIGHT_DUMP_COLUMNS + 1))

void coresight_print_dump_duration(struct coresight *cs);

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
