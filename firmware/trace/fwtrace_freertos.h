/*
 * Gives each FreeRTOS task its own named call stack. Include it at the end of FreeRTOSConfig.h,
 * and set CONFIG_TRACE_TASKS to the number of tasks, the idle and timer tasks included.
 */
#pragma once

/* Some ports include FreeRTOSConfig.h from assembly. */
#if !defined(__ASSEMBLER__) && !defined(__IAR_SYSTEMS_ASM__)

#include "fwtrace.h"

#if FWTRACE && !FWTRACE_TASKS
#error "Set CONFIG_TRACE_TASKS to the number of FreeRTOS tasks"
#endif

/* Reading SysTick's COUNTFLAG clears it, so the kernel would miss the end of each sleep. */
#if FWTRACE_RING && FWTRACE_CLOCK_SYSTICK && defined(configUSE_TICKLESS_IDLE)
#if configUSE_TICKLESS_IDLE == 1
#error "Tickless idle needs SysTick to itself: give the tracer another clock, such as a timer"
#endif
#endif

/* These expand inside tasks.c, where the control block is in scope. */
#define traceTASK_SWITCHED_IN() fwtrace_task_switch(pxCurrentTCB, pxCurrentTCB->pcTaskName)
#define traceTASK_DELETE(tcb)   fwtrace_task_deleted(tcb)

/* A narrow clock, SysTick above all, has to be read in every tick. */
#define traceTASK_INCREMENT_TICK(count) fwtrace_poll_clock()

#endif
