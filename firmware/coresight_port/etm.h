/*
 * Hardware trace on this platform: one session, on core 0, set up from Kconfig. Failures are
 * printed as well as returned. Without CONFIG_TRACE_ETM, the inline functions do nothing.
 */
#pragma once

#include "coresight.h"

FWTRACE_BEGIN_C

#ifdef CONFIG_TRACE_ETM

/* From boards/NAME/coresight.c. */
extern const struct coresight_path board_trace_path;

/* For its options and hooks, and for the calls of coresight.h. */
extern struct coresight etm_session;

int etm_start(void);
int etm_stop(void);
/* Prints the buffer. A trace that was running starts again afterwards, with an empty buffer. */
int etm_dump(void);
/* The same, once a running trace has filled `percent` of the buffer. Call it between jobs. */
int etm_dump_when_full(unsigned int percent);

/*
 * For a watchdog's interrupt handler: stops the trace and dumps it as that of a hang. With
 * CONFIG_TRACE_ETM_DUMP_ON_HANG the tick timer calls it, once etm_alive() is no longer called.
 */
int etm_dump_hang(void);
void etm_alive(void);

/* Gives the monitor a character from the console. */
void etm_monitor_feed(char c);

#else

FWTRACE_INLINE int etm_start(void)
{
	return 0;
}

FWTRACE_INLINE int etm_stop(void)
{
	return 0;
}

FWTRACE_INLINE int etm_dump(void)
{
	return 0;
}

FWTRACE_INLINE int etm_dump_when_full(unsigned int percent)
{
	(void)percent;
	return 0;
}

FWTRACE_INLINE int etm_dump_hang(void)
{
	return 0;
}

FWTRACE_INLINE void etm_alive(void)
{
}

FWTRACE_INLINE void etm_monitor_feed(char c)
{
	(void)c;
}

#endif

FWTRACE_END_C
