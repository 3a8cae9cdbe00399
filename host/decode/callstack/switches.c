/* The part of the follower that changes threads: exceptions, tasks, contexts and breaks. */
#include <inttypes.h>
#include <stdio.h>

#include "decode/callstack/moves.h"
#include "decode/coresight/exceptions.h"

#define CONTEXT_KEY ((uint64_t)1 << 63)

static int switch_to(struct follower *f, const struct task *task)
{
	int err = stacks_switch_task(f->core, task->track->key, NULL);

	f->position = depth_of(f) ? states_of(f)[depth_of(f) - 1].position : NULL;
	return err;
}

/*
 * Execution has come to the middle of a function, and not by the expected return: a longjmp, a
 * task switch, or a return to a caller from before the trace began.
 */
int follower_land_unexpectedly(struct follower *f, struct block *block)
{
	const struct position *position = block->pieces[0].position;
	uint64_t address = block->key.start;
	size_t first = returning_depth(f);
	bool may_switch = !f->has_context_ids && !f->core->interrupted.count;
	long depth = frame_returning_to(&f->tasks, f->core->current, address);
	const struct task *task =
		may_switch ? tasks_returning_to(&f->tasks, f->core, address) : NULL;

	if (depth >= 0)
		return abandon_down_to(f, depth);
	if (task) {
		tasks_suspend(&f->tasks, f->core, (struct suspension){ 0 });

		int err = switch_to(f, task);

		return err ? err :
			     leave_down_to(
				     f, frame_returning_to(&f->tasks, f->core->current, address));
	}
	if (states_of(f)[first].role == ROLE_ASSUMED || !position->real)
		return leave_down_to(f, first);
	depth = block->start == STARTS_FUNCTION ? -1 : depth_of_function(f, position->real, 0);
	if (depth >= 0 || !may_switch)
		return abandon_down_to(f, depth + 1);
	tasks_suspend(&f->tasks, f->core, (struct suspension){ 0 });
	f->position = NULL;
	return tasks_start_new(&f->tasks, f->core);
}

static int resume_interrupted(struct follower *f, struct suspension *suspension)
{
	size_t nesting = f->core->interrupted.count;
	/* With none open, the trace began in the handler. */
	int err = leave_down_to(f, 0);

	*suspension = nesting ? f->interrupted[nesting - 1] : (struct suspension){ 0 };
	f->leaving_exception = false;
	f->transfer = suspension->transfer;
	if (!err)
		err = stacks_resume(f->core);
	f->position = depth_of(f) ? states_of(f)[depth_of(f) - 1].position : NULL;
	return err;
}

/* A handler that returns to another address has switched tasks, unless it only skipped a little. */
int follower_return_from_exception(struct follower *f, const struct block *block)
{
	struct suspension suspension;
	uint64_t address = block->key.start;
	const struct track *handler = f->core->current;
	int err = resume_interrupted(f, &suspension);

	if (err || !suspension.address)
		return err;

	bool may_switch = !f->has_context_ids && !f->core->interrupted.count;
	const struct task *task =
		may_switch ? tasks_interrupted_at(&f->tasks, f->core, address) : NULL;

	/* Where two tasks wait at one address, the scheduler has more likely switched than not. */
	if (suspension.address == address && !(task && handler == f->scheduler))
		return 0;
	f->transfer = task ? task->suspension.transfer : (struct transfer){ 0 };
	if (!task && f->position && f->position->real == block->pieces[0].position->real &&
	    block->start != STARTS_FUNCTION)
		return 0;
	if (!may_switch)
		return abandon_down_to(f, 0);
	tasks_suspend(&f->tasks, f->core, suspension);
	f->scheduler = handler;
	f->position = NULL;
	return task ? switch_to(f, task) : tasks_start_new(&f->tasks, f->core);
}

int follower_exception(struct follower *f, const struct trace_source *source,
		       const struct flow_event *event)
{
	struct suspension suspension = { f->transfer, event->has_address ? event->address : 0 };
	char name[EXCEPTION_NAME_MAX];
	int err = follower_settle_laps(f);

	if (err || event->exception == EXCEPTION_DEBUG_HALT)
		return err;
	if (event->exception == EXCEPTION_RESET ||
	    f->core->interrupted.count == INTERRUPT_NESTING_MAX)
		return follower_break(f);
	/* Tail-chaining: one handler follows another, and what they interrupted goes on waiting. */
	if (f->leaving_exception)
		err = resume_interrupted(f, &suspension);
	if (err)
		return err;
	f->interrupted[f->core->interrupted.count] = suspension;
	f->transfer = (struct transfer){ 0 };
	f->position = NULL;
	snprintf(f->exception, sizeof(f->exception), "<%s>",
		 exception_name(source, event->value, name));
	return stacks_interrupt(f->core, event->value, name);
}

int follower_exception_return(struct follower *f)
{
	f->leaving_exception = true;
	return follower_settle_laps(f);
}

int follower_context(struct follower *f, const struct core_context *context)
{
	uint64_t id = (uint64_t)(context->has_vmid ? context->vmid : 0) << 32 |
		      (context->has_context_id ? context->context_id : 0);
	const struct track *before = f->core->current;
	int err = follower_settle_laps(f);
	char name[48];

	/* Firmware that never sets an ID still traces it, as 0. */
	f->has_context_ids |= id != 0;
	if (err || !f->has_context_ids)
		return err;
	snprintf(name, sizeof(name), "context 0x%" PRIx64, id);
	err = stacks_switch_task(f->core, id ? CONTEXT_KEY | id : TASK_MAIN, id ? name : NULL);
	if (f->core->current != before) {
		/* The code that switches is in the middle of a function of the old task. */
		f->transfer = (struct transfer){ 0 };
		f->position = depth_of(f) ? states_of(f)[depth_of(f) - 1].position : NULL;
	} else if (f->core->interrupted.count) {
		f->interrupted[0].address = 0;
	}
	return err;
}

int follower_break(struct follower *f)
{
	int err = follower_settle_laps(f);

	f->position = NULL;
	f->transfer = (struct transfer){ 0 };
	f->leaving_exception = false;
	f->exception[0] = '\0';
	f->tasks.count = 0;
	if (!err)
		err = stacks_break(f->core);
	return err || f->has_context_ids ? err : stacks_switch_task(f->core, TASK_MAIN, NULL);
}
