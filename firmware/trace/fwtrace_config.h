/*
 * The runtime's options and their defaults. Set them with Kconfig or with -D, the same for every
 * file. docs/firmware/porting.md describes each.
 */
#pragma once

#ifndef CONFIG_TRACE
#define CONFIG_TRACE 0
#endif

/* The mode: one of these two, or neither for a line of text for each call. */
#ifndef CONFIG_TRACE_RING
#define CONFIG_TRACE_RING 0
#endif
#ifndef CONFIG_TRACE_COUNT
#define CONFIG_TRACE_COUNT 0
#endif

#if CONFIG_TRACE_RING && CONFIG_TRACE_COUNT
#error "Choose one of CONFIG_TRACE_RING and CONFIG_TRACE_COUNT"
#endif

#define FWTRACE_RING  (CONFIG_TRACE && CONFIG_TRACE_RING)
#define FWTRACE_COUNT (CONFIG_TRACE && CONFIG_TRACE_COUNT)
#define FWTRACE_TEXT  (CONFIG_TRACE && CONFIG_TRACE_RING + CONFIG_TRACE_COUNT == 0)

#ifndef CONFIG_TRACE_STACK_DEPTH
#define CONFIG_TRACE_STACK_DEPTH 64
#endif
#ifndef CONFIG_TRACE_TASKS
#define CONFIG_TRACE_TASKS 0
#endif
#ifndef CONFIG_TRACE_CORES
#define CONFIG_TRACE_CORES 1
#endif
#ifndef CONFIG_TRACE_BACKLOG
#define CONFIG_TRACE_BACKLOG 32
#endif
#ifndef CONFIG_TRACE_COUNT_ARCS
#define CONFIG_TRACE_COUNT_ARCS 1024
#endif
#ifndef CONFIG_TRACE_RING_SIZE
#define CONFIG_TRACE_RING_SIZE 8192
#endif
#ifndef CONFIG_TRACE_RING_FLIGHT_RECORDER
#define CONFIG_TRACE_RING_FLIGHT_RECORDER 0
#endif
#ifndef CONFIG_TRACE_RING_RETAINED
#define CONFIG_TRACE_RING_RETAINED 0
#endif
#ifndef CONFIG_TRACE_RING_CONSOLE_LINES
#define CONFIG_TRACE_RING_CONSOLE_LINES 0
#endif
#ifndef CONFIG_TRACE_RING_SECTION
#define CONFIG_TRACE_RING_SECTION ".noinit"
#endif

/* The ring's clock: one of these, or none of them for fwtrace_port_clock(). */
#ifndef CONFIG_TRACE_CLOCK_DWT
#define CONFIG_TRACE_CLOCK_DWT 0
#endif
#ifndef CONFIG_TRACE_CLOCK_SYSTICK
#define CONFIG_TRACE_CLOCK_SYSTICK 0
#endif
#ifndef CONFIG_TRACE_CLOCK_GENERIC
#define CONFIG_TRACE_CLOCK_GENERIC 0
#endif
#ifndef CONFIG_TRACE_CLOCK_TIMER /* a counter register at CONFIG_TRACE_CLOCK_ADDRESS */
#define CONFIG_TRACE_CLOCK_TIMER 0
#endif
#ifndef CONFIG_TRACE_CLOCK_COUNTS_DOWN
#define CONFIG_TRACE_CLOCK_COUNTS_DOWN 0
#endif
#ifndef CONFIG_TRACE_CLOCK_BITS
#define CONFIG_TRACE_CLOCK_BITS 32
#endif

/* Mask interrupts through the port even on Arm, where the runtime could do it itself. */
#ifndef CONFIG_TRACE_PORT_MASKS
#define CONFIG_TRACE_PORT_MASKS 0
#endif
