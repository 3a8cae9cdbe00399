#include "decode/records/ring/kernel_notes.h"

#include <stdio.h>

#define LOW_BITS(value, bits) ((value) & ((1u << (bits)) - 1))

/* Keeps the keys of notifications, which are their tasks' IDs, apart from addresses. */
#define NOTIFICATION_KEY (1ull << 32)

static enum object_kind object_kind_of(uint64_t bits)
{
	static const enum object_kind kinds[1 << FWTRACE_WIRE_OBJECT_KIND_BITS] = {
		[FWTRACE_WIRE_OBJECT_QUEUE] = OBJECT_QUEUE,
		[FWTRACE_WIRE_OBJECT_SEMAPHORE] = OBJECT_SEMAPHORE,
		[FWTRACE_WIRE_OBJECT_MUTEX] = OBJECT_MUTEX,
		[FWTRACE_WIRE_OBJECT_NOTIFICATION] = OBJECT_NOTIFICATION,
		[FWTRACE_WIRE_OBJECT_EVENT_GROUP] = OBJECT_EVENT_GROUP,
	};

	return kinds[LOW_BITS(bits, FWTRACE_WIRE_OBJECT_KIND_BITS)];
}

/* False if the reason's state is not one in which a task is blocked. */
static bool wait_of(uint64_t reason, enum wait_kind *wait)
{
	switch (LOW_BITS(reason, FWTRACE_WIRE_STATE_BITS)) {
	case FWTRACE_WIRE_STATE_DELAYED:
		*wait = WAIT_DELAY;
		return true;
	case FWTRACE_WIRE_STATE_SUSPENDED:
		*wait = WAIT_SUSPENDED;
		return true;
	case FWTRACE_WIRE_STATE_TO_TAKE:
		*wait = WAIT_TO_TAKE;
		return true;
	case FWTRACE_WIRE_STATE_TO_GIVE:
		*wait = WAIT_TO_GIVE;
		return true;
	default:
		return false;
	}
}

static int find_object(const struct ring *ring, uint64_t key, enum object_kind kind,
		       const struct kernel_object **object)
{
	struct stacks *stacks = ring->replay.core->stacks;
	char name[FWTRACE_WIRE_NAME_MAX + sizeof("'s notification")];
	const struct track *task;

	if (kind != OBJECT_NOTIFICATION)
		return stacks_object(stacks, (uint32_t)key, kind, NULL, object);

	int err = ring_task(ring, key, &task);

	if (err)
		return err;
	/* It is named each time, since the task's own name may come late. */
	snprintf(name, sizeof(name), "%s's notification", task->name);
	return stacks_object(stacks, NOTIFICATION_KEY | task->id, kind, name, object);
}

int kernel_name_object(const struct ring *ring, uint64_t key, const char *name)
{
	const struct kernel_object *object;

	return *name ? stacks_object(ring->replay.core->stacks, (uint32_t)key, OBJECT_UNKNOWN, name,
				     &object) :
		       0;
}

static int find_caller(const struct ring *ring, uint64_t address, const struct function **caller,
		       struct source_line *at)
{
	struct function *function = NULL;
	int err = address < 2 ? 0 : resolver_caller(ring->replay.resolver, address, &function, at);

	*caller = function;
	return err;
}

static int emit_for_task(const struct ring *ring, uint64_t number, struct kernel_event event)
{
	int err = ring_task(ring, number, &event.task);

	return err ? err : stacks_kernel_event(ring->replay.core, event);
}

/* `priority` is 0 if it is unknown. */
static int play_priority(const struct ring *ring, enum kernel_event_kind kind, uint64_t number,
			 uint64_t priority)
{
	const struct kernel_event event = { kind, .priority = unfold_sign(priority - 1) };

	return priority ? emit_for_task(ring, number, event) : 0;
}

static int play_blocked(const struct ring *ring, uint64_t a, uint64_t key)
{
	struct kernel_event event = { .kind = KERNEL_TASK_BLOCKED };
	int err = 0;

	if (!wait_of(a, &event.wait))
		return 0;
	if (event.wait == WAIT_TO_TAKE || event.wait == WAIT_TO_GIVE)
		err = find_object(ring, key, object_kind_of(a >> FWTRACE_WIRE_STATE_BITS),
				  &event.object);
	return err ? err : emit_for_task(ring, a >> FWTRACE_WIRE_REASON_BITS, event);
}

static int play_use(const struct ring *ring, struct kernel_event event, uint64_t key, uint64_t b)
{
	int err = find_object(ring, key, object_kind_of(b), &event.object);

	event.level = b >> FWTRACE_WIRE_OBJECT_KIND_BITS;
	return err ? err : stacks_kernel_event(ring->replay.core, event);
}

static int play_allocated(const struct ring *ring, uint64_t address, uint64_t size)
{
	struct kernel_event event = { KERNEL_ALLOCATED, .block = { address, size, NULL } };
	int err = find_caller(ring, ring->operands[0], &event.block.caller, NULL);

	return err ? err : stacks_kernel_event(ring->replay.core, event);
}

int kernel_note_play(struct ring *ring, uint32_t kind, uint64_t a, uint64_t b)
{
	const struct core *core = ring->replay.core;
	struct kernel_event event = { .by_untraced_interrupt =
					      kind & FWTRACE_WIRE_NOTE_IN_HANDLER &&
					      !core->interrupted.count };
	int err;

	switch (kind & ~FWTRACE_WIRE_NOTE_IN_HANDLER) {
	case FWTRACE_WIRE_NOTE_TASK_CREATED:
		return play_priority(ring, KERNEL_TASK_CREATED, a, b);
	case FWTRACE_WIRE_NOTE_TASK_DELETED:
		event.kind = KERNEL_TASK_DELETED;
		return emit_for_task(ring, a, event);
	case FWTRACE_WIRE_NOTE_TASK_READY:
		event.kind = KERNEL_TASK_READY;
		err = play_priority(ring, KERNEL_TASK_PRIORITY, a, b);
		return err ? err : emit_for_task(ring, a, event);
	case FWTRACE_WIRE_NOTE_TASK_BLOCKED:
		return play_blocked(ring, a, b);
	case FWTRACE_WIRE_NOTE_TASK_PRIORITY:
		return play_priority(ring, KERNEL_TASK_PRIORITY, a, b);
	case FWTRACE_WIRE_NOTE_TASK_INHERITED:
		return play_priority(ring, KERNEL_TASK_INHERITED, a, b);
	case FWTRACE_WIRE_NOTE_GIVEN:
		event.kind = KERNEL_OBJECT_GIVEN;
		return play_use(ring, event, a, b);
	case FWTRACE_WIRE_NOTE_TAKEN:
		event.kind = KERNEL_OBJECT_TAKEN;
		return play_use(ring, event, a, b);
	case FWTRACE_WIRE_NOTE_FAILED:
		event.kind = KERNEL_OBJECT_FAILED;
		return play_use(ring, event, a, b);
	case FWTRACE_WIRE_NOTE_ALLOCATED:
		return play_allocated(ring, a, b);
	case FWTRACE_WIRE_NOTE_FREED:
		event.kind = KERNEL_FREED;
		event.block = (struct heap_block){ .address = a };
		return stacks_kernel_event(core, event);
	case FWTRACE_WIRE_NOTE_SLEEP:
		event.kind = a ? KERNEL_SLEEP : KERNEL_WAKE;
		return stacks_kernel_event(core, event);
	default:
		return 0; /* a later release's */
	}
}

int kernel_note_play_value(const struct ring *ring, const char *name, uint64_t value)
{
	return stacks_kernel_event(
		ring->replay.core,
		(struct kernel_event){ KERNEL_VALUE, .value = { name, unfold_sign(value) } });
}

int kernel_note_task_state(struct ring *ring, uint64_t number, uint64_t reason)
{
	struct crash_task task = { .missing = ring->operands[0],
				   .missing_outer = ring->operands[1] };

	if (!ring->crash.open)
		return 0;
	if (!number) {
		ring->crash.missing_tasks = reason;
		return 0;
	}

	int err = ring_task(ring, number, &task.track);

	if (err)
		return err;
	if (wait_of(reason, &task.wait))
		task.state = CRASH_TASK_BLOCKED;
	else if (reason == FWTRACE_WIRE_STATE_READY)
		task.state = CRASH_TASK_READY;
	ring->crash.awaited_kind = object_kind_of(reason >> FWTRACE_WIRE_STATE_BITS);
	return crash_dump_add_task(&ring->crash, &task) ?
		       0 :
		       diag_no_memory(ring->replay.core->stacks->events->diag);
}

int kernel_note_task_wait(struct ring *ring, uint64_t key, uint64_t caller)
{
	struct crash_dump *dump = &ring->crash;

	if (!dump->open || !dump->tasks.count)
		return 0;

	struct crash_task *task = &dump->tasks.items[dump->tasks.count - 1];
	int err = find_caller(ring, caller, &task->function, &task->at);

	if (!err && (task->wait == WAIT_TO_TAKE || task->wait == WAIT_TO_GIVE))
		err = find_object(ring, key, dump->awaited_kind, &task->object);
	return err || !ring->operands[0] ? err : ring_task(ring, ring->operands[0], &task->holder);
}
