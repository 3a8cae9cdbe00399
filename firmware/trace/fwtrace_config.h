/*
 * The runtime's options and their defaults, which must be the same for every file.
 * docs/firmware/porting.md describes each.
 *
 * An option FWTRACE_X comes from -D or from the header that FWTRACE_CONFIG_FILE names. If it is
 * not set, CONFIG_TRACE_X stands in for it. A tree with a CONFIG_TRACE of its own therefore sets
 * FWTRACE, to 0 or 1. No CONFIG_ name is defined here: those belong to the tree.
 */
#pragma once

#ifdef FWTRACE_CONFIG_FILE
#include FWTRACE_CONFIG_FILE
#endif

#if !defined(FWTRACE) && defined(CONFIG_TRACE)
#define FWTRACE CONFIG_TRACE
#elif !defined(FWTRACE)
#define FWTRACE 0
#endif

/* The mode: one of these two, or neither for a line of text for each call. */
#if !defined(FWTRACE_RING) && defined(CONFIG_TRACE_RING)
#define FWTRACE_RING CONFIG_TRACE_RING
#elif !defined(FWTRACE_RING)
#define FWTRACE_RING 0
#endif

#if !defined(FWTRACE_COUNT) && defined(CONFIG_TRACE_COUNT)
#define FWTRACE_COUNT CONFIG_TRACE_COUNT
#elif !defined(FWTRACE_COUNT)
#define FWTRACE_COUNT 0
#endif

#if FWTRACE_RING && FWTRACE_COUNT
#error "Choose one of CONFIG_TRACE_RING and CONFIG_TRACE_COUNT (FWTRACE_RING and FWTRACE_COUNT)"
#endif

/* From here on, exactly one mode is true if the tracer is on, and none if it is off. */
#if !FWTRACE
#undef FWTRACE_RING
#undef FWTRACE_COUNT
#define FWTRACE_RING  0
#define FWTRACE_COUNT 0
#endif
#undef FWTRACE_TEXT
#define FWTRACE_TEXT (FWTRACE && FWTRACE_RING + FWTRACE_COUNT == 0)

/* The sampler. It works with any mode, and with the tracer off. */
#if !defined(FWTRACE_SAMPLE) && defined(CONFIG_TRACE_SAMPLE)
#define FWTRACE_SAMPLE CONFIG_TRACE_SAMPLE
#elif !defined(FWTRACE_SAMPLE)
#define FWTRACE_SAMPLE 0
#endif

#if !defined(FWTRACE_SAMPLE_STACKS) && defined(CONFIG_TRACE_SAMPLE_STACKS)
#define FWTRACE_SAMPLE_STACKS CONFIG_TRACE_SAMPLE_STACKS
#elif !defined(FWTRACE_SAMPLE_STACKS)
#define FWTRACE_SAMPLE_STACKS 0
#endif

#if !defined(FWTRACE_SAMPLE_HZ) && defined(CONFIG_TRACE_SAMPLE_HZ)
#define FWTRACE_SAMPLE_HZ CONFIG_TRACE_SAMPLE_HZ
#elif !defined(FWTRACE_SAMPLE_HZ)
#define FWTRACE_SAMPLE_HZ (FWTRACE_SAMPLE_STACKS ? 100 : 1000)
#endif

#if !defined(FWTRACE_SAMPLE_STACK_SIZE) && defined(CONFIG_TRACE_SAMPLE_STACK_SIZE)
#define FWTRACE_SAMPLE_STACK_SIZE CONFIG_TRACE_SAMPLE_STACK_SIZE
#elif !defined(FWTRACE_SAMPLE_STACK_SIZE)
#define FWTRACE_SAMPLE_STACK_SIZE 2048
#endif

#if !defined(FWTRACE_SAMPLE_SIZE) && defined(CONFIG_TRACE_SAMPLE_SIZE)
#define FWTRACE_SAMPLE_SIZE CONFIG_TRACE_SAMPLE_SIZE
#elif !defined(FWTRACE_SAMPLE_SIZE)
#define FWTRACE_SAMPLE_SIZE (FWTRACE_SAMPLE_STACKS ? 8192 : 2048)
#endif

#if !defined(FWTRACE_SAMPLE_STORE_ONLY) && defined(CONFIG_TRACE_SAMPLE_STORE_ONLY)
#define FWTRACE_SAMPLE_STORE_ONLY CONFIG_TRACE_SAMPLE_STORE_ONLY
#elif !defined(FWTRACE_SAMPLE_STORE_ONLY)
#define FWTRACE_SAMPLE_STORE_ONLY 0
#endif

#if !defined(FWTRACE_STACK_DEPTH) && defined(CONFIG_TRACE_STACK_DEPTH)
#define FWTRACE_STACK_DEPTH CONFIG_TRACE_STACK_DEPTH
#elif !defined(FWTRACE_STACK_DEPTH)
#define FWTRACE_STACK_DEPTH 64
#endif

#if !defined(FWTRACE_TASKS) && defined(CONFIG_TRACE_TASKS)
#define FWTRACE_TASKS CONFIG_TRACE_TASKS
#elif !defined(FWTRACE_TASKS)
#define FWTRACE_TASKS 0
#endif

/* Record task states and kernel objects. Only the ring can. */
#if !defined(FWTRACE_KERNEL) && defined(CONFIG_TRACE_KERNEL)
#define FWTRACE_KERNEL CONFIG_TRACE_KERNEL
#elif !defined(FWTRACE_KERNEL)
#define FWTRACE_KERNEL 0
#endif

#if !FWTRACE_RING
#undef FWTRACE_KERNEL
#define FWTRACE_KERNEL 0
#elif FWTRACE_KERNEL && !FWTRACE_TASKS
#error "CONFIG_TRACE_KERNEL needs CONFIG_TRACE_TASKS: the number of tasks"
#endif

/* How many kernel objects can have a name, or be a mutex that is held. */
#if !defined(FWTRACE_OBJECTS) && defined(CONFIG_TRACE_OBJECTS)
#define FWTRACE_OBJECTS CONFIG_TRACE_OBJECTS
#elif !defined(FWTRACE_OBJECTS)
#define FWTRACE_OBJECTS 16
#endif

/* Define HardFault_Handler() and fwtrace_watchdog_handler(), for Cortex-M. */
#if !defined(FWTRACE_FAULT_HANDLER) && defined(CONFIG_TRACE_FAULT_HANDLER)
#define FWTRACE_FAULT_HANDLER CONFIG_TRACE_FAULT_HANDLER
#elif !defined(FWTRACE_FAULT_HANDLER)
#define FWTRACE_FAULT_HANDLER 0
#endif

#if !defined(FWTRACE_CORES) && defined(CONFIG_TRACE_CORES)
#define FWTRACE_CORES CONFIG_TRACE_CORES
#elif !defined(FWTRACE_CORES)
#define FWTRACE_CORES 1
#endif

#if !defined(FWTRACE_BACKLOG) && defined(CONFIG_TRACE_BACKLOG)
#define FWTRACE_BACKLOG CONFIG_TRACE_BACKLOG
#elif !defined(FWTRACE_BACKLOG)
#define FWTRACE_BACKLOG 32
#endif

#if !defined(FWTRACE_COUNT_ARCS) && defined(CONFIG_TRACE_COUNT_ARCS)
#define FWTRACE_COUNT_ARCS CONFIG_TRACE_COUNT_ARCS
#elif !defined(FWTRACE_COUNT_ARCS)
#define FWTRACE_COUNT_ARCS 1024
#endif

#if !defined(FWTRACE_RING_SIZE) && defined(CONFIG_TRACE_RING_SIZE)
#define FWTRACE_RING_SIZE CONFIG_TRACE_RING_SIZE
#elif !defined(FWTRACE_RING_SIZE)
#define FWTRACE_RING_SIZE 8192
#endif

#if !defined(FWTRACE_RING_FLIGHT_RECORDER) && defined(CONFIG_TRACE_RING_FLIGHT_RECORDER)
#define FWTRACE_RING_FLIGHT_RECORDER CONFIG_TRACE_RING_FLIGHT_RECORDER
#elif !defined(FWTRACE_RING_FLIGHT_RECORDER)
#define FWTRACE_RING_FLIGHT_RECORDER 0
#endif

#if !defined(FWTRACE_RING_RETAINED) && defined(CONFIG_TRACE_RING_RETAINED)
#define FWTRACE_RING_RETAINED CONFIG_TRACE_RING_RETAINED
#elif !defined(FWTRACE_RING_RETAINED)
#define FWTRACE_RING_RETAINED 0
#endif

#if !defined(FWTRACE_RING_CONSOLE_LINES) && defined(CONFIG_TRACE_RING_CONSOLE_LINES)
#define FWTRACE_RING_CONSOLE_LINES CONFIG_TRACE_RING_CONSOLE_LINES
#elif !defined(FWTRACE_RING_CONSOLE_LINES)
#define FWTRACE_RING_CONSOLE_LINES 0
#endif

#if !defined(FWTRACE_RING_SECTION) && defined(CONFIG_TRACE_RING_SECTION)
#define FWTRACE_RING_SECTION CONFIG_TRACE_RING_SECTION
#elif !defined(FWTRACE_RING_SECTION)
#define FWTRACE_RING_SECTION ".noinit"
#endif

/* Keep only calls that take this long. 0 leaves the code for it out. */
#if !defined(FWTRACE_RING_MIN_NS) && defined(CONFIG_TRACE_RING_MIN_NS)
#define FWTRACE_RING_MIN_NS CONFIG_TRACE_RING_MIN_NS
#elif !defined(FWTRACE_RING_MIN_NS)
#define FWTRACE_RING_MIN_NS 0
#endif

/* Entries in the table that adds up the calls under that threshold. */
#if !defined(FWTRACE_RING_TOTALS) && defined(CONFIG_TRACE_RING_TOTALS)
#define FWTRACE_RING_TOTALS CONFIG_TRACE_RING_TOTALS
#endif
#if !defined(FWTRACE_RING_TOTALS) || !FWTRACE_RING
#undef FWTRACE_RING_TOTALS
#define FWTRACE_RING_TOTALS 0
#endif

/* The hooks never send. */
#if !defined(FWTRACE_RING_STORE_ONLY) && defined(CONFIG_TRACE_RING_STORE_ONLY)
#define FWTRACE_RING_STORE_ONLY CONFIG_TRACE_RING_STORE_ONLY
#elif !defined(FWTRACE_RING_STORE_ONLY)
#define FWTRACE_RING_STORE_ONLY 0
#endif

/* Less code, for longer masked periods and a ring that cannot be read from a memory dump. */
#if !defined(FWTRACE_RING_SMALL) && defined(CONFIG_TRACE_RING_SMALL)
#define FWTRACE_RING_SMALL CONFIG_TRACE_RING_SMALL
#elif !defined(FWTRACE_RING_SMALL)
#define FWTRACE_RING_SMALL 0
#endif

/* The ring is in memory that fwtrace_set_memory() gives. */
#if !defined(FWTRACE_RING_PORT_MEMORY) && defined(CONFIG_TRACE_RING_PORT_MEMORY)
#define FWTRACE_RING_PORT_MEMORY CONFIG_TRACE_RING_PORT_MEMORY
#elif !defined(FWTRACE_RING_PORT_MEMORY)
#define FWTRACE_RING_PORT_MEMORY 0
#endif

#if !defined(FWTRACE_RTT) && defined(CONFIG_TRACE_RTT)
#define FWTRACE_RTT CONFIG_TRACE_RTT
#elif !defined(FWTRACE_RTT)
#define FWTRACE_RTT 0
#endif

/* With the tracer off, 1 builds fwtrace_rtt.c for other lines, such as a CoreSight dump's. */
#ifndef FWTRACE_RTT_LINES_ONLY
#define FWTRACE_RTT_LINES_ONLY 0
#endif
#define FWTRACE_RTT_WRITER \
	(((FWTRACE_RING || (FWTRACE_SAMPLE && !FWTRACE)) && FWTRACE_RTT) || FWTRACE_RTT_LINES_ONLY)

#if !defined(FWTRACE_RTT_SIZE) && defined(CONFIG_TRACE_RTT_SIZE)
#define FWTRACE_RTT_SIZE CONFIG_TRACE_RTT_SIZE
#elif !defined(FWTRACE_RTT_SIZE)
#define FWTRACE_RTT_SIZE 2048
#endif

/* 0 for a control block of our own; else that channel of SEGGER's. */
#if !defined(FWTRACE_RTT_CHANNEL) && defined(CONFIG_TRACE_RTT_CHANNEL)
#define FWTRACE_RTT_CHANNEL CONFIG_TRACE_RTT_CHANNEL
#elif !defined(FWTRACE_RTT_CHANNEL)
#define FWTRACE_RTT_CHANNEL 0
#endif

/* The ring's lines go to the ITM's port 0. */
#if !defined(FWTRACE_ITM) && defined(CONFIG_TRACE_ITM)
#define FWTRACE_ITM CONFIG_TRACE_ITM
#elif !defined(FWTRACE_ITM)
#define FWTRACE_ITM 0
#endif

#if FWTRACE && FWTRACE_ITM && (!FWTRACE_RING || FWTRACE_RTT)
#error "CONFIG_TRACE_ITM needs CONFIG_TRACE_RING, without CONFIG_TRACE_RTT"
#endif

/* If not 0, mask interrupts by raising BASEPRI to this value, not with PRIMASK. */
#if !defined(FWTRACE_BASEPRI) && defined(CONFIG_TRACE_BASEPRI)
#define FWTRACE_BASEPRI CONFIG_TRACE_BASEPRI
#elif !defined(FWTRACE_BASEPRI)
#define FWTRACE_BASEPRI 0
#endif

/* The ring's clock: one of these, or none of them for fwtrace_port_clock(). */
#if !defined(FWTRACE_CLOCK_DWT) && defined(CONFIG_TRACE_CLOCK_DWT)
#define FWTRACE_CLOCK_DWT CONFIG_TRACE_CLOCK_DWT
#elif !defined(FWTRACE_CLOCK_DWT)
#define FWTRACE_CLOCK_DWT 0
#endif

#if !defined(FWTRACE_CLOCK_SYSTICK) && defined(CONFIG_TRACE_CLOCK_SYSTICK)
#define FWTRACE_CLOCK_SYSTICK CONFIG_TRACE_CLOCK_SYSTICK
#elif !defined(FWTRACE_CLOCK_SYSTICK)
#define FWTRACE_CLOCK_SYSTICK 0
#endif

#if !defined(FWTRACE_CLOCK_GENERIC) && defined(CONFIG_TRACE_CLOCK_GENERIC)
#define FWTRACE_CLOCK_GENERIC CONFIG_TRACE_CLOCK_GENERIC
#elif !defined(FWTRACE_CLOCK_GENERIC)
#define FWTRACE_CLOCK_GENERIC 0
#endif

#if !defined(FWTRACE_CLOCK_TSC) && defined(CONFIG_TRACE_CLOCK_TSC)
#define FWTRACE_CLOCK_TSC CONFIG_TRACE_CLOCK_TSC
#elif !defined(FWTRACE_CLOCK_TSC)
#define FWTRACE_CLOCK_TSC 0
#endif

#if !defined(FWTRACE_CLOCK_RISCV_TIME) && defined(CONFIG_TRACE_CLOCK_RISCV_TIME)
#define FWTRACE_CLOCK_RISCV_TIME CONFIG_TRACE_CLOCK_RISCV_TIME
#elif !defined(FWTRACE_CLOCK_RISCV_TIME)
#define FWTRACE_CLOCK_RISCV_TIME 0
#endif

#if !defined(FWTRACE_CLOCK_RISCV_CYCLE) && defined(CONFIG_TRACE_CLOCK_RISCV_CYCLE)
#define FWTRACE_CLOCK_RISCV_CYCLE CONFIG_TRACE_CLOCK_RISCV_CYCLE
#elif !defined(FWTRACE_CLOCK_RISCV_CYCLE)
#define FWTRACE_CLOCK_RISCV_CYCLE 0
#endif

/* A counter register, at FWTRACE_CLOCK_ADDRESS. */
#if !defined(FWTRACE_CLOCK_TIMER) && defined(CONFIG_TRACE_CLOCK_TIMER)
#define FWTRACE_CLOCK_TIMER CONFIG_TRACE_CLOCK_TIMER
#elif !defined(FWTRACE_CLOCK_TIMER)
#define FWTRACE_CLOCK_TIMER 0
#endif

#if !defined(FWTRACE_CLOCK_ADDRESS) && defined(CONFIG_TRACE_CLOCK_ADDRESS)
#define FWTRACE_CLOCK_ADDRESS CONFIG_TRACE_CLOCK_ADDRESS
#endif

#if !defined(FWTRACE_CLOCK_COUNTS_DOWN) && defined(CONFIG_TRACE_CLOCK_COUNTS_DOWN)
#define FWTRACE_CLOCK_COUNTS_DOWN CONFIG_TRACE_CLOCK_COUNTS_DOWN
#elif !defined(FWTRACE_CLOCK_COUNTS_DOWN)
#define FWTRACE_CLOCK_COUNTS_DOWN 0
#endif

#if !defined(FWTRACE_CLOCK_BITS) && defined(CONFIG_TRACE_CLOCK_BITS)
#define FWTRACE_CLOCK_BITS CONFIG_TRACE_CLOCK_BITS
#elif !defined(FWTRACE_CLOCK_BITS) && (FWTRACE_CLOCK_GENERIC || FWTRACE_CLOCK_TSC || \
				       FWTRACE_CLOCK_RISCV_TIME || FWTRACE_CLOCK_RISCV_CYCLE)
#define FWTRACE_CLOCK_BITS 64
#elif !defined(FWTRACE_CLOCK_BITS)
#define FWTRACE_CLOCK_BITS 32
#endif

/* Mask interrupts through the port even where the runtime could do it itself. */
#if !defined(FWTRACE_PORT_MASKS) && defined(CONFIG_TRACE_PORT_MASKS)
#define FWTRACE_PORT_MASKS CONFIG_TRACE_PORT_MASKS
#elif !defined(FWTRACE_PORT_MASKS)
#define FWTRACE_PORT_MASKS 0
#endif

/* The code runs in RISC-V's supervisor mode, not in machine mode. */
#if !defined(FWTRACE_RISCV_SUPERVISOR) && defined(CONFIG_TRACE_RISCV_SUPERVISOR)
#define FWTRACE_RISCV_SUPERVISOR CONFIG_TRACE_RISCV_SUPERVISOR
#elif !defined(FWTRACE_RISCV_SUPERVISOR)
#define FWTRACE_RISCV_SUPERVISOR 0
#endif
