/*
 * What an RTOS tells about its tasks and objects, in terms that fit any kernel. A decoder looks up
 * tasks with stacks_task() and objects with stacks_object(), and reports with
 * stacks_kernel_event(). Which task runs is no kernel event: that is stacks_switch_task().
 */
#pragma once

#include "base/util.h"

#define KERNEL_OBJECTS_MAX 4096

struct function;
struct track;

enum object_kind {
	OBJECT_UNKNOWN, /* its creation was not seen */
	OBJECT_QUEUE,
	OBJECT_SEMAPHORE,
	OBJECT_MUTEX, /* held by the task that took it, until that task gives it */
	OBJECT_NOTIFICATION,
	OBJECT_EVENT_GROUP,
};

/* "queue", "mutex" and so on; "object" if unknown. */
const char *object_kind_name(enum object_kind kind);

/* Something that a task can wait for. It lasts as long as the stacks that it belongs to. */
struct kernel_object {
	uint32_t id; /* dense */
	enum object_kind kind;
	uint64_t key;
	char *name; /* the kind and key, such as "queue 0x20000400", until the firmware names it */
	bool is_named;
};

static inline bool object_has_level(const struct kernel_object *object)
{
	return object->kind == OBJECT_QUEUE || object->kind == OBJECT_SEMAPHORE;
}

/*
 * Each kind lists the members of struct kernel_event that it sets. The track that is current on the
 * point's core is the one that acts: it wakes, gives, takes or allocates.
 */
enum kernel_event_kind {
	KERNEL_TASK_CREATED, /* task, priority. It is not ready until KERNEL_TASK_READY */
	KERNEL_TASK_DELETED, /* task */
	/* task. Ignored if it is ready or running already, as kernels also say so when they
	 * requeue. */
	KERNEL_TASK_READY,
	/* task, wait, object. A task that is switched out without this is still ready. */
	KERNEL_TASK_BLOCKED,
	/* task, priority: its own. This may also repeat what was known, as after a ring wraps. */
	KERNEL_TASK_PRIORITY,
	/* task, priority: one lent by a task that waits for its mutex, or its own again. */
	KERNEL_TASK_INHERITED,

	KERNEL_OBJECT_GIVEN,  /* object, level: sent to, released or notified */
	KERNEL_OBJECT_TAKEN,  /* object, level: received from or acquired */
	KERNEL_OBJECT_FAILED, /* object: it was full or empty, or the wait timed out */

	KERNEL_ALLOCATED, /* block. Its address is 0 if the allocation failed */
	KERNEL_FREED,     /* block. Only its address is needed */

	KERNEL_SLEEP, /* the core stops, until KERNEL_WAKE, an interrupt or a task switch */
	KERNEL_WAKE,

	KERNEL_VALUE, /* value: one of the user's own numbers */
};

enum wait_kind {
	WAIT_DELAY,     /* for time to pass; no object */
	WAIT_SUSPENDED, /* to be resumed; no object */
	WAIT_TO_TAKE,
	WAIT_TO_GIVE, /* for room in a queue */
};

struct heap_block {
	uint64_t address, size;
	const struct function *caller; /* NULL if unknown */
};

struct named_value {
	const char *name;
	int64_t number;
};

struct kernel_event {
	enum kernel_event_kind kind;
	const struct track *task;
	const struct kernel_object *object;
	/* What acts is not the current track, but an interrupt handler that has none. */
	bool by_untraced_interrupt;
	union {
		int64_t priority; /* higher is more urgent: negate it for kernels that count down */
		enum wait_kind wait;
		uint64_t level; /* how many items the object holds afterwards */
		struct heap_block block;
		struct named_value value;
	};
};
