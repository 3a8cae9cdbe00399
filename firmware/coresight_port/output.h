/* Where messages and dumps go: to the console, by way of spare RAM, or through RTT. */
#pragma once

#include "coresight.h"

void etm_output_console(void *ctx, const char *bytes, size_t size);

/* For a dump after which the trace does not go on. */
#ifdef CONFIG_TRACE_ETM_RTT
void etm_output_final(void *ctx, const char *bytes, size_t size);
#else
#define etm_output_final etm_output_console
#endif

/* For a dump in mid-run. etm_output_flush() sends on whatever that has held back. */
#if defined(CONFIG_TRACE_ETM_SPOOL_SIZE) && CONFIG_TRACE_ETM_SPOOL_SIZE
void etm_output_in_run(void *ctx, const char *bytes, size_t size);
void etm_output_flush(void);
#else
#define etm_output_in_run etm_output_final

FWTRACE_INLINE void etm_output_flush(void)
{
}
#endif
