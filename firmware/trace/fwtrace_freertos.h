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

/* These expand inside tasks.c, where the control block is in scope. */
#define traceTASK_SWITCHED_IN() fwtrace_task_switch(pxCurrentTCB, pxCurrentTCB->pcTaskName)
#define traceTASK_DELETE(tcb)   fwtrace_task_deleted(tcb)

/* A narrow clock, SysTick above all, has to be read in every tick. */
#define traceTASK_INCREMENT_TICK(count) fwtrace_poll_clock()

#endif
