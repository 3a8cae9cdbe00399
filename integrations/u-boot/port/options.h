/* The runtime's FWTRACE_CONFIG_FILE. U-Boot's CONFIG_TRACE options belong to its own tracer. */
#pragma once

#define FWTRACE                  1
#define FWTRACE_RING             1
#define FWTRACE_RING_PORT_MEMORY 1
#define FWTRACE_RING_MIN_NS      CONFIG_FWTRACE_MIN_NS
#define FWTRACE_RING_TOTALS      (CONFIG_FWTRACE_MIN_NS ? CONFIG_FWTRACE_TOTALS : 0)
#define FWTRACE_CLOCK_GENERIC    1
