#pragma once

#include "board.h"

#define configCPU_CLOCK_HZ                   BOARD_HZ
#define configTICK_RATE_HZ                   1000
#define configUSE_PREEMPTION                 1
#define configUSE_16_BIT_TICKS               0
#define configMAX_PRIORITIES                 5
#define configTOTAL_HEAP_SIZE                32768
#define configUSE_IDLE_HOOK                  0
#define configUSE_TICK_HOOK                  0
#define configUSE_MUTEXES                    1
#define INCLUDE_vTaskDelay                   1
#define INCLUDE_vTaskDelayUntil              1
#define configKERNEL_INTERRUPT_PRIORITY      0xff
#define configMAX_SYSCALL_INTERRUPT_PRIORITY 0x40

/* The kernel's own statistics, to compare the trace with. The tracer does not need them. */
#define configUSE_TRACE_FACILITY      1
#define configGENERATE_RUN_TIME_STATS 1
#define portCONFIGURE_TIMER_FOR_RUN_TIME_STATS()
#define portGET_RUN_TIME_COUNTER_VALUE() board_now()

/* For the tracer: names for objects, and 1024 bytes of stack for the idle task, which sends. */
#define configQUEUE_REGISTRY_SIZE 4
#define configMINIMAL_STACK_SIZE  256
#include "fwtrace_freertos.h"
