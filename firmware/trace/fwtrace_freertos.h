/*
 * Attaches the tracer to FreeRTOS 9 to 11. Include it at the end of FreeRTOSConfig.h, and set
 * CONFIG_TRACE_TASKS to the number of tasks, the idle and timer tasks included. With
 * CONFIG_TRACE_KERNEL it records task states, objects and the heap too: docs/firmware/rtos.md.
 *
 * The macros expand inside the kernel's files, and use its variables and private structs.
 */
#pragma once

/* Some ports include FreeRTOSConfig.h from assembly. */
#if !defined(__ASSEMBLER__) && !defined(__IAR_SYSTEMS_ASM__)

#include "fwtrace_kernel.h"

#if (FWTRACE || FWTRACE_SAMPLE) && !FWTRACE_TASKS
#error "Set CONFIG_TRACE_TASKS to the number of FreeRTOS tasks"
#endif

/* Reading SysTick's COUNTFLAG clears it, so the kernel would miss the end of each sleep. */
#if FWTRACE_RING && FWTRACE_CLOCK_SYSTICK && defined(configUSE_TICKLESS_IDLE)
#if configUSE_TICKLESS_IDLE == 1
#error "Tickless idle needs SysTick to itself: give the tracer another clock, such as a timer"
#endif
#endif

#define traceTASK_DELETE(tcb) fwtrace_task_deleted(tcb)

/* A narrow clock, SysTick above all, has to be read in every tick. */
#define traceTASK_INCREMENT_TICK(count) fwtrace_poll_clock()

#if !FWTRACE_KERNEL
#define traceTASK_SWITCHED_IN() fwtrace_task_switch(pxCurrentTCB, pxCurrentTCB->pcTaskName)
#else

#if defined(configUSE_MUTEXES) && configUSE_MUTEXES == 1
#define FWTRACE_OWN_PRIORITY(tcb) ((int)(tcb)->uxBasePriority)
#else
#define FWTRACE_OWN_PRIORITY(tcb) ((int)(tcb)->uxPriority)
#endif

/* The priority is for a task that was created before tracing started. */
#define traceTASK_SWITCHED_IN()                                       \
	(fwtrace_task_switch(pxCurrentTCB, pxCurrentTCB->pcTaskName), \
	 fwtrace_task_priority(pxCurrentTCB, FWTRACE_OWN_PRIORITY(pxCurrentTCB)))
#define traceTASK_CREATE(tcb) \
	fwtrace_task_created(tcb, (tcb)->pcTaskName, FWTRACE_OWN_PRIORITY(tcb))
#define traceMOVED_TASK_TO_READY_STATE(tcb)    fwtrace_task_ready(tcb)
#define traceTASK_SUSPEND(tcb)                 fwtrace_task_suspended(tcb)
#define traceTASK_PRIORITY_SET(tcb, to)        fwtrace_task_priority(tcb, (int)(to))
#define traceTASK_PRIORITY_INHERIT(tcb, to)    fwtrace_task_inherited(tcb, (int)(to))
#define traceTASK_PRIORITY_DISINHERIT(tcb, to) fwtrace_task_inherited(tcb, (int)(to))
#define traceTASK_DELAY()                      fwtrace_wait_for_time(FWTRACE_CALLER())
#define traceTASK_DELAY_UNTIL(...)             fwtrace_wait_for_time(FWTRACE_CALLER())
#define traceLOW_POWER_IDLE_BEGIN()            fwtrace_sleep_begin()
#define traceLOW_POWER_IDLE_END()              fwtrace_sleep_end()

/* A semaphore is a queue of empty items, and a mutex is one with no storage at all. */
#define FWTRACE_KIND_OF(q) \
	((q)->uxItemSize ? FWTRACE_QUEUE : (q)->pcHead ? FWTRACE_SEMAPHORE : FWTRACE_MUTEX)

/* These come before the count changes. Overwriting a full queue leaves it as it is. */
#define traceQUEUE_SEND(q)                                                                         \
	fwtrace_object_given(q, FWTRACE_KIND_OF(q),                                                \
			     (q)->uxMessagesWaiting < (q)->uxLength ? (q)->uxMessagesWaiting + 1 : \
								      (q)->uxLength)
#define traceQUEUE_RECEIVE(q) \
	fwtrace_object_taken(q, FWTRACE_KIND_OF(q), (q)->uxMessagesWaiting - 1)
#define traceQUEUE_SEND_FAILED(q)             fwtrace_object_failed(q, FWTRACE_KIND_OF(q))
#define traceQUEUE_RECEIVE_FAILED(q)          traceQUEUE_SEND_FAILED(q)
#define traceQUEUE_SEND_FROM_ISR(q)           traceQUEUE_SEND(q)
#define traceQUEUE_RECEIVE_FROM_ISR(q)        traceQUEUE_RECEIVE(q)
#define traceQUEUE_SEND_FROM_ISR_FAILED(q)    traceQUEUE_SEND_FAILED(q)
#define traceQUEUE_RECEIVE_FROM_ISR_FAILED(q) traceQUEUE_SEND_FAILED(q)
#define traceBLOCKING_ON_QUEUE_SEND(q)        fwtrace_wait_to_give(q, FWTRACE_KIND_OF(q), FWTRACE_CALLER())
#define traceBLOCKING_ON_QUEUE_RECEIVE(q) \
	fwtrace_wait_to_take(q, FWTRACE_KIND_OF(q), FWTRACE_CALLER())
#define traceBLOCKING_ON_QUEUE_PEEK(q)   traceBLOCKING_ON_QUEUE_RECEIVE(q)
#define traceQUEUE_REGISTRY_ADD(q, name) fwtrace_object_name(q, name)
#define traceQUEUE_DELETE(q)             fwtrace_object_deleted(q)

/*
 * Release 10.4 made a task's notification an array, and gave these macros an index. Before it the
 * argument is empty, and the one value is read as element 0.
 */
#define FWTRACE_NOTIFY_FIELD(type, field, ...) \
	(((const volatile type *)&pxCurrentTCB->field)[__VA_ARGS__ + 0])
#define FWTRACE_NOTIFY_END(received)                                                \
	((received) ? fwtrace_object_taken(pxCurrentTCB, FWTRACE_NOTIFICATION, 0) : \
		      fwtrace_object_failed(pxCurrentTCB, FWTRACE_NOTIFICATION))
#define traceTASK_NOTIFY(...)               fwtrace_object_given(pxTCB, FWTRACE_NOTIFICATION, 1)
#define traceTASK_NOTIFY_FROM_ISR(...)      traceTASK_NOTIFY()
#define traceTASK_NOTIFY_GIVE_FROM_ISR(...) traceTASK_NOTIFY()
#define traceTASK_NOTIFY_TAKE_BLOCK(...) \
	fwtrace_wait_to_take(pxCurrentTCB, FWTRACE_NOTIFICATION, FWTRACE_CALLER())
#define traceTASK_NOTIFY_WAIT_BLOCK(...) traceTASK_NOTIFY_TAKE_BLOCK()
#define traceTASK_NOTIFY_TAKE(...) \
	FWTRACE_NOTIFY_END(FWTRACE_NOTIFY_FIELD(uint32_t, ulNotifiedValue, __VA_ARGS__))
#define traceTASK_NOTIFY_WAIT(...)                                                      \
	FWTRACE_NOTIFY_END(FWTRACE_NOTIFY_FIELD(uint8_t, ucNotifyState, __VA_ARGS__) == \
			   taskNOTIFICATION_RECEIVED)

#define traceEVENT_GROUP_SET_BITS(group, bits) fwtrace_object_given(group, FWTRACE_EVENT_GROUP, 0)
#define traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits) \
	fwtrace_wait_to_take(group, FWTRACE_EVENT_GROUP, FWTRACE_CALLER())
#define traceEVENT_GROUP_WAIT_BITS_END(group, bits, timed_out)             \
	((timed_out) ? fwtrace_object_failed(group, FWTRACE_EVENT_GROUP) : \
		       fwtrace_object_taken(group, FWTRACE_EVENT_GROUP, 0))
#define traceEVENT_GROUP_SYNC_BLOCK(group, set, bits) traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits)
#define traceEVENT_GROUP_SYNC_END(group, set, bits, timed_out) \
	traceEVENT_GROUP_WAIT_BITS_END(group, bits, timed_out)
#define traceEVENT_GROUP_DELETE(group) fwtrace_object_deleted(group)

#define traceMALLOC(block, size) fwtrace_allocated(block, size, FWTRACE_CALLER())
#define traceFREE(block, size)   fwtrace_freed(block)

/* From release 11. It is off by default: every tick would be more than a UART can carry. */
#if defined(FWTRACE_FREERTOS_TICK) && FWTRACE_FREERTOS_TICK
#define traceISR_ENTER()             fwtrace_interrupt_enter(0)
#define traceISR_EXIT()              fwtrace_interrupt_exit()
#define traceISR_EXIT_TO_SCHEDULER() fwtrace_interrupt_exit()
#endif

#endif /* FWTRACE_KERNEL */

#ifndef FWTRACE_FREERTOS_IDLE_SENDS
#define FWTRACE_FREERTOS_IDLE_SENDS (FWTRACE_RING ? !FWTRACE_RING_FLIGHT_RECORDER : FWTRACE_SAMPLE)
#endif

/* A firmware whose idle task has a smaller stack than this is not made to send from it. */
#define FWTRACE_IDLE_STACK_MIN 1024
#define FWTRACE_IDLE_CAN_SEND \
	(configMINIMAL_STACK_SIZE * sizeof(StackType_t) >= FWTRACE_IDLE_STACK_MIN)

/*
 * The kernel has no trace macro for its idle loop, and release 9 has none for the first task's
 * start. So in the kernel's own files, which define this name, two of its calls are wrapped. The
 * argument tells a declaration, f(void), from a call, f().
 */
#ifdef MPU_WRAPPERS_INCLUDED_FROM_API_FILE

#if FWTRACE_FREERTOS_IDLE_SENDS && !defined(vApplicationIdleHook)
#define FWTRACE_IDLE_DRAIN()           (FWTRACE_IDLE_CAN_SEND ? fwtrace_drain() : (void)0)
#define vApplicationIdleHook(argument) FWTRACE_IDLE_HOOK_##argument
#define FWTRACE_IDLE_HOOK_void         vApplicationIdleHook(void)
#if defined(configUSE_IDLE_HOOK) && configUSE_IDLE_HOOK == 1
#define FWTRACE_IDLE_HOOK_ (FWTRACE_IDLE_DRAIN(), vApplicationIdleHook())
#else
#undef configUSE_IDLE_HOOK
#define configUSE_IDLE_HOOK 1
#define FWTRACE_IDLE_HOOK_  FWTRACE_IDLE_DRAIN()
#endif
#endif

#if FWTRACE_KERNEL && !defined(xPortStartScheduler)
#define xPortStartScheduler(argument) FWTRACE_START_##argument
#define FWTRACE_START_void            xPortStartScheduler(void)
#define FWTRACE_START_                                                                                                                       \
	__extension__({                                                                                                                      \
		_Static_assert(                                                                                                              \
			!FWTRACE_FREERTOS_IDLE_SENDS || FWTRACE_IDLE_CAN_SEND,                                                               \
			"the idle task sends the trace: give configMINIMAL_STACK_SIZE 1024 bytes, or set FWTRACE_FREERTOS_IDLE_SENDS to 0"); \
		if (FWTRACE_FREERTOS_IDLE_SENDS)                                                                                             \
			fwtrace_store_only();                                                                                                \
		traceTASK_SWITCHED_IN();                                                                                                     \
		xPortStartScheduler();                                                                                                       \
	})
#endif

#endif /* MPU_WRAPPERS_INCLUDED_FROM_API_FILE */
#endif /* not assembly */
