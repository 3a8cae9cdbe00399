/*
 * What an RTOS tells the tracer, in terms that fit any kernel. fwtrace_freertos.h does it for
 * FreeRTOS, and docs/firmware/rtos.md says how for another. No function needs to be instrumented.
 * The rules of fwtrace.h apply here too.
 */
#pragma once

#include "fwtrace.h"

FWTRACE_BEGIN_C

#if FWTRACE_KERNEL
#define FWTRACE_KERNEL_API FWTRACE_DECLARE
#else
#define FWTRACE_KERNEL_API FWTRACE_OMIT
#endif

/* An object's name is cut to this many bytes. */
#define FWTRACE_OBJECT_NAME_MAX 23

/* Inside a kernel's function: where it was called from. */
#define FWTRACE_CALLER() ((uintptr_t)__builtin_return_address(0))

enum fwtrace_object_kind {
	FWTRACE_QUEUE = FWTRACE_WIRE_OBJECT_QUEUE,
	FWTRACE_SEMAPHORE = FWTRACE_WIRE_OBJECT_SEMAPHORE,
	FWTRACE_MUTEX = FWTRACE_WIRE_OBJECT_MUTEX,
	/* The object is the task that it belongs to. */
	FWTRACE_NOTIFICATION = FWTRACE_WIRE_OBJECT_NOTIFICATION,
	FWTRACE_EVENT_GROUP = FWTRACE_WIRE_OBJECT_EVENT_GROUP
};

/* clang-format off */

/*
 * Tasks, with CONFIG_TRACE_KERNEL. fwtrace.h has the switch and the deletion. A higher priority is
 * more urgent: negate it if the kernel counts the other way.
 */

/* No switch, and no other creation, may happen during this call. The task is not ready yet. */
FWTRACE_KERNEL_API(void fwtrace_task_created(const void *task, const char *name, int priority),
		   (void)task; (void)name; (void)priority)
FWTRACE_KERNEL_API(void fwtrace_task_ready(const void *task), (void)task)
FWTRACE_KERNEL_API(void fwtrace_task_suspended(const void *task), (void)task)
/* The task's own priority. Only a change is recorded. */
FWTRACE_KERNEL_API(void fwtrace_task_priority(const void *task, int priority),
		   (void)task; (void)priority)
/* The task runs at a priority that a mutex's waiter has lent it, or at its own again. */
FWTRACE_KERNEL_API(void fwtrace_task_inherited(const void *task, int priority),
		   (void)task; (void)priority)

/*
 * The running task is about to block: until a time, until it can take from an object, or until it
 * can give to one. A crash dump shows `caller`, which is FWTRACE_CALLER() or 0.
 */
FWTRACE_KERNEL_API(void fwtrace_wait_for_time(uintptr_t caller), (void)caller)
FWTRACE_KERNEL_API(void fwtrace_wait_to_take(const void *object, enum fwtrace_object_kind kind,
					     uintptr_t caller),
		   (void)object; (void)kind; (void)caller)
FWTRACE_KERNEL_API(void fwtrace_wait_to_give(const void *object, enum fwtrace_object_kind kind,
					     uintptr_t caller),
		   (void)object; (void)kind; (void)caller)

/* Objects, with CONFIG_TRACE_KERNEL. `level` is how many items the object holds afterwards. */

FWTRACE_KERNEL_API(void fwtrace_object_given(const void *object, enum fwtrace_object_kind kind,
					     uintptr_t level),
		   (void)object; (void)kind; (void)level)
FWTRACE_KERNEL_API(void fwtrace_object_taken(const void *object, enum fwtrace_object_kind kind,
					     uintptr_t level),
		   (void)object; (void)kind; (void)level)
/* It was full or empty, or the wait timed out. */
FWTRACE_KERNEL_API(void fwtrace_object_failed(const void *object, enum fwtrace_object_kind kind),
		   (void)object; (void)kind)
FWTRACE_KERNEL_API(void fwtrace_object_name(const void *object, const char *name),
		   (void)object; (void)name)
FWTRACE_KERNEL_API(void fwtrace_object_deleted(const void *object), (void)object)

/* The rest needs no kernel. */

/* `block` is NULL if the allocation failed. `caller` is FWTRACE_CALLER() or 0. */
FWTRACE_RING_API(void fwtrace_allocated(const void *block, size_t size, uintptr_t caller),
		 (void)block; (void)size; (void)caller)
FWTRACE_RING_API(void fwtrace_freed(const void *block), (void)block)

/* Call these on either side of a WFI. A traced interrupt or a switch also ends the sleep. */
FWTRACE_RING_API(void fwtrace_sleep_begin(void), )
FWTRACE_RING_API(void fwtrace_sleep_end(void), )

/*
 * For a handler that is not instrumented: records it as a call of `handler`, which is its
 * FWTRACE_ADDRESS(). On Cortex-M, 0 takes it from the vector table. Both do nothing in a handler
 * that is being recorded already, and an exit without an entry is ignored.
 */
FWTRACE_API(void fwtrace_interrupt_enter(uintptr_t handler), (void)handler)
FWTRACE_API(void fwtrace_interrupt_exit(void), )

/* clang-format on */

FWTRACE_END_C
