/* Console commands for a session. See docs/firmware/monitor.md. */
#pragma once

#include "coresight.h"

FWTRACE_BEGIN_C

#define CORESIGHT_MONITOR_LINE_MAX 80

/*
 * Set `session`, and any other public field that you need; all the rest must be zero at first. The
 * monitor prints with the session's `write`.
 */
struct coresight_monitor {
	struct coresight *session;
	/* What trace_config offers. */
	const struct coresight_config *const *configs;
	size_t config_count;
	bool echo;   /* print each character that is typed */
	bool legacy; /* trace_dump prints the SysRq-v form */

	/* Private. */
	bool after_cr;
	size_t length;
	char line[CORESIGHT_MONITOR_LINE_MAX + 1];
};

/* Takes a typed character. A line ending runs the line, so call it outside interrupt handlers. */
void coresight_monitor_feed(struct coresight_monitor *monitor, char c);

/*
 * For firmware with a shell of its own: runs a command that is already split into words, printing
 * any failure. Returns zero or an error.
 */
int coresight_monitor_run(struct coresight_monitor *monitor, int count, char *const *words);

FWTRACE_END_C
