#include "decode/callstack/task_lookahead.h"

/* Takes the candidate's innermost call off, and gives its return address, if it has a call left. */
static uint64_t pop_return(const struct task_lookahead *ahead, struct candidate *candidate)
{
	const struct thread_stack *stack = ahead->switches->stack;
	uint64_t pending = candidate->pending_return;

	candidate->pending_return = 0;
	while (!pending && candidate->depth) {
		const struct frame_state *state =
			&stack->tracks.items[candidate->track->id].items[--candidate->depth];

		if (state->kind == FRAME_CALLED)
			return state->return_address;
	}
	return pending ? pending : NO_RETURN_ADDRESS;
}

/* A task's last branch takes effect on its stack only when it resumes. */
static void add_candidate(struct task_lookahead *ahead, const struct track *track,
			  const struct resume_point *resume)
{
	struct candidate candidate = { track, track->frames.count, 0 }, returned = candidate;

	if (resume->transfer.kind == TRANSFER_CALL)
		candidate.pending_return = resume->transfer.from->key.end;
	else if (resume->transfer.kind && pop_return(ahead, &returned) == resume->address)
		candidate = returned;
	ahead->candidates[ahead->candidate_count++] = candidate;
}

bool task_lookahead_begin(struct task_lookahead *ahead, uint64_t address)
{
	const struct switches *s = ahead->switches;
	const struct core *core = s->stack->core;

	if (s->has_context_ids || core->interrupted.count != 1 || !s->interrupted[0].address)
		return false;

	const struct track *interrupted = core->interrupted.items[0];

	ahead->candidate_count = 0;
	for (const struct task *task = s->tasks; task < s->tasks + s->task_count; task++)
		if (task->track != interrupted && task->resume.address == address)
			add_candidate(ahead, task->track, &task->resume);
	/* A handler that is not known to switch tasks is taken to return to what it interrupted. */
	ahead->is_in_doubt = s->interrupted[0].address != address || core->current == s->scheduler;
	if (s->interrupted[0].address == address)
		add_candidate(ahead, interrupted, &s->interrupted[0]);
	ahead->resumed = NULL;
	ahead->returns.count = ahead->nesting = ahead->last = 0;
	ahead->leaving_exception = false;
	return ahead->candidate_count > 1;
}

/* Keeps the candidates whose innermost call returns to `address`, unless there is none. */
static bool narrow_to(struct task_lookahead *ahead, uint64_t address)
{
	size_t kept = 0;

	for (size_t i = 0; i < ahead->candidate_count; i++) {
		struct candidate candidate = ahead->candidates[i];

		if (pop_return(ahead, &candidate) == address)
			ahead->candidates[kept++] = candidate;
	}
	if (kept)
		ahead->candidate_count = kept;
	return kept;
}

/* The thread has come to `address` by an indirect branch. False if it can be followed no further.
 */
static bool follow_branch(struct task_lookahead *ahead, uint64_t address)
{
	bool is_return = ahead->last & INSN_RETURN;
	size_t count = ahead->returns.count;

	/* A return may pass over entries, since Thumb code also uses BL for far jumps. */
	while (is_return && count && ahead->returns.items[count - 1] != address)
		count--;
	if (count) {
		ahead->returns.count = count - (ahead->returns.items[count - 1] == address);
		return true;
	}
	ahead->returns.count = 0;
	/* Only a task whose caller was never seen can return to an address that none expects. */
	if (!narrow_to(ahead, address) && is_return && !narrow_to(ahead, NO_RETURN_ADDRESS))
		return false;
	if (ahead->candidate_count == 1)
		ahead->resumed = ahead->candidates[0].track;
	return !ahead->resumed;
}

/* Whether a handler that returns to `address` can only have returned to the followed thread. */
static bool returns_to_thread(const struct task_lookahead *ahead, uint64_t address)
{
	const struct switches *s = ahead->switches;

	for (const struct task *task = s->tasks; task < s->tasks + s->task_count; task++)
		if (task->track != s->stack->core->interrupted.items[0] &&
		    task->resume.address == address)
			return false;
	return address == ahead->interrupted_at && address != s->interrupted[0].address;
}

static bool follow_range(struct task_lookahead *ahead, const struct instruction_range *range)
{
	unsigned int last = range->taken ? range->last : 0;

	if (ahead->leaving_exception &&
	    (!ahead->nesting || (!--ahead->nesting && !returns_to_thread(ahead, range->start))))
		return false;
	ahead->leaving_exception = last & INSN_EXCEPTION_RETURN;
	if (ahead->nesting)
		return true;
	if (ahead->last & (INSN_RETURN | INSN_INDIRECT) && !(ahead->last & INSN_LINK) &&
	    !follow_branch(ahead, range->start))
		return false;
	ahead->last = last;
	return !(last & INSN_LINK) ||
	       (ahead->returns.count < THREAD_DEPTH_MAX && array_push(&ahead->returns, range->end));
}

static bool follow_event(struct task_lookahead *ahead, const struct flow_event *event)
{
	if (event->kind == FLOW_CONTEXT)
		return !event->context.context_id && !event->context.vmid;
	if (event->kind == FLOW_EXCEPTION && !ahead->nesting)
		ahead->interrupted_at = event->has_address ? event->address : NO_RETURN_ADDRESS;
	/* A handler that is tail-chained takes the place of the last. */
	if (event->kind == FLOW_EXCEPTION && (!ahead->leaving_exception || !ahead->nesting))
		ahead->nesting++;
	ahead->leaving_exception = event->kind == FLOW_EXCEPTION_RETURN;
	return true;
}

int task_lookahead_take(struct task_lookahead *ahead, const struct lookahead_item *flow)
{
	if (ahead->held.count == TASK_LOOKAHEAD_HELD_MAX ||
	    !(flow->block ? follow_range(ahead, &flow->range) : follow_event(ahead, &flow->event)))
		return 0;
	return array_push(&ahead->held, *flow) ? 1 : ERR_MEMORY;
}

void task_lookahead_free(struct task_lookahead *ahead)
{
	free(ahead->held.items);
	free(ahead->returns.items);
}
