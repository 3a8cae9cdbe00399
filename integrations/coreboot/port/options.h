/* The runtime's FWTRACE_CONFIG_FILE. The options that are not here come from Kconfig. */
#pragma once

#define FWTRACE_CLOCK_TSC 1

/* Other CPUs run ramstage's code too, so there the runtime must ask which one is calling. */
#if ENV_RAMSTAGE
#define FWTRACE_CORES 2
#endif

/* coreboot leaves only 4 KiB of a 32 KiB cache-as-RAM free. */
#if ENV_ROMSTAGE_OR_BEFORE
#define FWTRACE_RING_SIZE   1024
#define FWTRACE_STACK_DEPTH 32
#if CONFIG(TRACE_COUNT)
#define FWTRACE_COUNT_ARCS ((CONFIG_TRACE_COUNT_ARCS + 7) / 8)
#endif
#endif
