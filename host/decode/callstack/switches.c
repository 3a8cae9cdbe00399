#include "decode/callstack/switches.h"

#include <inttypes.h>
#include <stdio.h>

#include "decode/coresight/exceptions.h"

#define CONTEXT_KEY ((uint64_t)1 << 63)
/* The key of a task that was seen to start also holds its function, so a gap cannot change that. */
#define ENTRY_KEY ((uint64_t)1 << 62)

/* Remembers the current task. With no address, it keeps the one from its last interrupt. */
static void suspend_task(struct switches *s, struct resume_point resume)
{
	struct track *current = s->stack->core->current;
	size_t i = 0;

	while (i < s->task_count && s->tasks[i].track != current)
		i++;
	if (i == TASKS_MAX)
		return;
	if (i == s->task_count)
		s->tasks[s->task_count++] = (struct task){ .track = current };
	if (resume.address)
		s->tasks[i].resume = resume;
	else
		s->tasks[i].resume.transfer = (struct transfer){ 0 };
	s->tasks[i].suspended_at = ++s->task_switches;
}

enum task_test {
	TASK_INTERRUPTED_AT,
	TASK_RESTARTS_AT,
	TASK_RETURNS_TO,
	TASK_REUSABLE
};

/* Whether the address is that of the interrupted instruction, which has two or four bytes. */
static bool restarts_at(const struct resume_point *resume, uint64_t address)
{
	return address < resume->restart_before && resume->restart_before - address <= 4;
}

static bool task_passes(const struct switches *s, const struct task *task, enum task_test test,
			uint64_t address)
{
	if (test == TASK_INTERRUPTED_AT)
		return task->resume.address == address;
	if (test == TASK_RESTARTS_AT)
		return restarts_at(&task->resume, address);
	if (test == TASK_RETURNS_TO)
		return thread_stack_find_return(s->stack, task->track, address) >= 0;
	return s->task_count == TASKS_MAX ||
	       (!task->track->frames.count && !(task->track->key & ENTRY_KEY));
}

/* Of the suspended tasks that pass the test, the one that has waited longest; or NULL. */
static const struct task *find_task(const struct switches *s, enum task_test test, uint64_t address)
{
	const struct task *best = NULL;

	for (const struct task *task = s->tasks; task < s->tasks + s->task_count; task++)
		if (task->track != s->stack->core->current &&
		    (!best || task->suspended_at < best->suspended_at) &&
		    task_passes(s, task, test, address))
			best = task;
	return best;
}

static int switch_task(struct switches *s, uint64_t key)
{
	int err = stacks_switch_task(s->stack->core, key, NULL);

	thread_stack_switched(s->stack);
	return err;
}

static const struct task *task_with_key(const struct switches *s, uint64_t key)
{
	for (const struct task *task = s->tasks; task < s->tasks + s->task_count; task++)
		if (task->track->key == key)
			return task;
	return NULL;
}

/* Tasks that share an entry function are "worker", "worker 2" and so on. */
static int start_named_task(struct switches *s, const struct function *entry)
{
	uint64_t first_key = ENTRY_KEY | (uint64_t)entry->id * TASKS_MAX;
	unsigned int earlier = 0;
	char name[256];

	while (task_with_key(s, first_key + earlier))
		earlier++;
	snprintf(name, sizeof(name), "%.200s %u", entry->name, earlier + 1);

	int err = stacks_switch_task(s->stack->core, first_key + earlier,
				     earlier ? name : entry->name);

	thread_stack_switched(s->stack);
	return err;
}

static int start_new_task(struct switches *s, const struct block *block)
{
	const struct core *core = s->stack->core;
	const struct function *entry =
		block->start == STARTS_FUNCTION ? block_first_instance(block)->real : NULL;
	const struct task *unused = find_task(s, TASK_REUSABLE, 0);
	uint64_t new_key = (uint64_t)core->number * TASKS_MAX + s->task_count;
	/* Damaged trace can seem to start a task in every function, and must not use up the tracks.
	 */
	bool has_room = s->task_count < TASKS_MAX && core->stacks->tracks.count < TRACKS_MAX / 2;
	int err = entry && has_room ? start_named_task(s, entry) :
				      switch_task(s, unused ? unused->track->key : new_key);

	return err ? err : thread_stack_unwind_to(s->stack, 0);
}

/* Task switches are inferred only if the trace does not report them, and never in a handler. */
static bool may_infer_switch(const struct switches *s)
{
	return !s->has_context_ids && !s->stack->core->interrupted.count;
}

int switches_unexpected_return(struct switches *s, const struct block *block)
{
	struct thread_stack *stack = s->stack;
	const struct function *real = block_first_instance(block)->real;
	uint64_t address = block->key.start;
	size_t first = thread_stack_returning_depth(stack);
	long depth = thread_stack_find_return(stack, stack->core->current, address);

	if (depth >= 0)
		return thread_stack_unwind_to(stack, depth);

	const struct task *task =
		may_infer_switch(s) ? find_task(s, TASK_RETURNS_TO, address) : NULL;

	if (task) {
		suspend_task(s, (struct resume_point){ 0 });
		depth = thread_stack_find_return(stack, task->track, address);

		int err = switch_task(s, task->track->key);

		return err ? err : thread_stack_return_to(stack, depth);
	}
	if (stack->states[first].kind == FRAME_ASSUMED || !real)
		return thread_stack_return_to(stack, first);
	depth = block->start == STARTS_FUNCTION ? -1 : thread_stack_find_function(stack, real, 0);
	if (depth >= 0 || !may_infer_switch(s))
		return thread_stack_unwind_to(stack, depth + 1);
	suspend_task(s, (struct resume_point){ 0 });
	return start_new_task(s, block);
}

static int resume_interrupted(struct switches *s, struct resume_point *resume)
{
	size_t nesting = s->stack->core->interrupted.count;
	int err = thread_stack_return_to(s->stack, 0);

	/* If nothing was interrupted, the trace began in the handler. */
	*resume = nesting ? s->interrupted[nesting - 1] : (struct resume_point){ 0 };
	s->leaving_exception = false;
	s->stack->transfer = resume->transfer;
	if (!err)
		err = stacks_resume(s->stack->core);
	thread_stack_switched(s->stack);
	return err;
}

static int resume_known_task(struct switches *s, struct resume_point interrupted)
{
	const struct task *task = task_with_key(s, s->resumed->key);
	bool is_same = s->resumed == s->stack->core->current;

	s->resumed = NULL;
	if (is_same)
		return 0;
	s->stack->transfer = task->resume.transfer;
	suspend_task(s, interrupted);
	return switch_task(s, task->track->key);
}

/* A handler that returns to another address has switched tasks, unless the function is the same. */
int switches_exception_return(struct switches *s, const struct block *block)
{
	struct thread_stack *stack = s->stack;
	struct resume_point resume;
	uint64_t address = block->key.start;
	const struct track *handler = stack->core->current;
	int err = resume_interrupted(s, &resume);
	bool restarts = restarts_at(&resume, address);

	/* The instruction has not branched yet, whatever the trace said. */
	if (restarts && !resume.address)
		stack->transfer = (struct transfer){ 0 };
	if (err || !resume.address)
		return err;
	if (s->resumed && resume.address != address)
		s->scheduler = handler;
	if (s->resumed)
		return resume_known_task(s, resume);

	const struct task *task =
		may_infer_switch(s) ? find_task(s, TASK_INTERRUPTED_AT, address) : NULL;

	/* Where two tasks wait at one address, the scheduler has more likely switched than not. */
	if (resume.address == address && !(task && handler == s->scheduler))
		return 0;
	stack->transfer = task ? task->resume.transfer : (struct transfer){ 0 };
	if (!task && restarts)
		return 0;
	if (!task && may_infer_switch(s))
		task = find_task(s, TASK_RESTARTS_AT, address);
	if (!task && stack->instance &&
	    stack->instance->real == block_first_instance(block)->real &&
	    block->start != STARTS_FUNCTION)
		return 0;
	if (!may_infer_switch(s))
		return thread_stack_unwind_to(stack, 0);
	suspend_task(s, resume);
	s->scheduler = handler;
	return task ? switch_task(s, task->track->key) : start_new_task(s, block);
}

int switches_exception(struct switches *s, const struct trace_source *source,
		       const struct flow_event *event)
{
	struct thread_stack *stack = s->stack;
	struct resume_point resume = { stack->transfer, event->has_address ? event->address : 0,
				       0 };
	const struct block *last = stack->transfer.from;
	char name[EXCEPTION_NAME_MAX];

	if (last && (!event->has_address || event->address == last->key.end))
		resume.restart_before = last->key.end;
	if (event->exception == EXCEPTION_DEBUG_HALT || event->exception == EXCEPTION_RESET ||
	    stack->core->interrupted.count == INTERRUPT_NESTING_MAX)
		return switches_break(s);

	/* Tail-chaining: one handler follows another, and what they interrupted goes on waiting. */
	int err = s->leaving_exception ? resume_interrupted(s, &resume) : 0;

	if (err)
		return err;
	s->interrupted[stack->core->interrupted.count] = resume;
	snprintf(s->exception, sizeof(s->exception), "<%s>",
		 exception_name(source, event->value, name));
	err = stacks_interrupt(stack->core, event->value, name);
	thread_stack_switched(stack);
	stack->transfer = (struct transfer){ 0 };
	stack->instance = NULL;
	return err;
}

int switches_context(struct switches *s, const struct core_context *context)
{
	struct core *core = s->stack->core;
	uint64_t id = (uint64_t)(context->has_vmid ? context->vmid : 0) << 32 |
		      (context->has_context_id ? context->context_id : 0);
	const struct track *before = core->current;
	char name[48];

	/* Firmware that never sets an ID still traces it, as 0. */
	s->has_context_ids |= id != 0;
	if (!s->has_context_ids)
		return 0;
	snprintf(name, sizeof(name), "context 0x%" PRIx64, id);

	int err = stacks_switch_task(core, id ? CONTEXT_KEY | id : TASK_MAIN, id ? name : NULL);

	if (core->current != before) {
		/* The last branch was the old task's, and says nothing about the new task's stack.
		 */
		s->stack->transfer = (struct transfer){ 0 };
		thread_stack_switched(s->stack);
	} else if (core->interrupted.count) {
		s->interrupted[0].address = 0;
	}
	return err;
}

int switches_break(struct switches *s)
{
	int err = stacks_break(s->stack->core);

	thread_stack_switched(s->stack);
	s->stack->transfer = (struct transfer){ 0 };
	s->leaving_exception = false;
	s->exception[0] = '\0';
	s->task_count = 0;
	return err || s->has_context_ids ? err : switch_task(s, TASK_MAIN);
}
