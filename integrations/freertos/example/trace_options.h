/* The tracer's options. Every file sees them, the kernel's too, through FWTRACE_CONFIG_FILE. */
#pragma once

/* With -DSAMPLE, a timer samples the tasks and their stacks instead. */
#ifdef SAMPLE
#define FWTRACE_SAMPLE        1
#define FWTRACE_SAMPLE_STACKS 1
#else
#define FWTRACE 1
#endif
#define FWTRACE_RING          1
#define FWTRACE_TASKS         6
#define FWTRACE_KERNEL        1
#define FWTRACE_STACK_DEPTH   16
#define FWTRACE_FAULT_HANDLER 1
/* A counter of the MPS2 board. Most chips would use FWTRACE_CLOCK_DWT, which QEMU lacks. */
#define FWTRACE_CLOCK_TIMER   1
#define FWTRACE_CLOCK_ADDRESS 0x40028018
