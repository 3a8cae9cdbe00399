#include "coresight_port/output.h"

#include "coresight_port/etm.h"
#include "platform/console.h"
#include "trace/fwtrace_internal.h"

void etm_output_console(void *ctx, const char *bytes, size_t size)
{
	/* Whether the open line on the console, if there is one, is ours. */
	static bool in_line;

	(void)ctx;
	if (!size)
		return;
	/* A function record from an interrupt handler would split the line. */
	fwtrace_pause();
	/* A dump in mid-run may find the application in mid-line. */
	if (!in_line && etm_session.state == CORESIGHT_STOPPED)
		console_finish_line();
	console_write(bytes, size);
	in_line = bytes[size - 1] != '\n';
	fwtrace_resume();
}

#ifdef CONFIG_TRACE_ETM_RTT

void etm_output_final(void *ctx, const char *bytes, size_t size)
{
	(void)ctx;
	fwtrace_write(bytes, size);
}

#endif

#if defined(CONFIG_TRACE_ETM_SPOOL_SIZE) && CONFIG_TRACE_ETM_SPOOL_SIZE

static char spool[CONFIG_TRACE_ETM_SPOOL_SIZE];
static size_t spooled;

void etm_output_flush(void)
{
	if (!spooled)
		return;
	console_finish_line();
	coresight_print_duration(&etm_session, spooled);
	for (size_t start = 0, at = 1; at <= spooled; at++) {
		if (spool[at - 1] != '\n')
			continue;
		if (etm_session.watchdog)
			etm_session.watchdog(etm_session.ctx);
		etm_output_final(NULL, spool + start, at - start);
		start = at;
	}
	spooled = 0;
}

void etm_output_in_run(void *ctx, const char *bytes, size_t size)
{
	if (size > sizeof(spool) - spooled)
		etm_output_flush();
	if (size > sizeof(spool)) {
		etm_output_final(ctx, bytes, size);
		return;
	}
	for (size_t n = 0; n < size; n++)
		spool[spooled++] = bytes[n];
}

#endif
