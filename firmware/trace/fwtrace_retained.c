/*
 * Ring mode: takes over the ring of an earlier boot or stage, from RAM that start-up leaves alone.
 */
#include "fwtrace_internal.h"

#if FWTRACE_RING && FWTRACE_RING_RETAINED

/* Depends on the state's size and address, so an image in which they differ rejects the ring. */
FWTRACE_INLINE uint32_t magic_of(const struct fwtrace_core *core)
{
	return 0x31775446u ^ (uint32_t)sizeof(*core) << 12 ^ (uint32_t)(uintptr_t)core;
}

FWTRACE_INLINE bool is_element(const void *pointer, const void *array, size_t count, size_t size)
{
	uintptr_t offset = (uintptr_t)pointer - (uintptr_t)array;

	return offset < count * size && offset % size == 0;
}

FWTRACE_INLINE bool is_in_block(const uint8_t *at, const struct fwtrace_block *block)
{
	return is_element(at, block->events, sizeof(block->events) / 2 + 1, 2);
}

FWTRACE_INLINE bool has_valid_stack(struct fwtrace_core *core)
{
	const struct fwtrace_call *calls = core->calls_outside_tasks;

#if FWTRACE_TASKS
	if (is_element(core->task, core->tasks, FWTRACE_TASKS, sizeof(*core->task)))
		calls = core->task->calls;
#endif
	return !calls->callee && core->end == calls + FWTRACE_STACK_DEPTH &&
	       is_element(core->top, calls, 1 + FWTRACE_STACK_DEPTH, sizeof(*calls));
}

/* Single bits of RAM can decay over a reset, so check every pointer as well as the magic number. */
FWTRACE_SKIP static bool is_valid(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	const struct fwtrace_block *open = fwtrace_block_at(core, recorder->head);

	if (core->ring.magic != magic_of(core) || !has_valid_stack(core) ||
	    recorder->head - recorder->tail > (uint32_t)FWTRACE_BLOCKS - !!recorder->limit)
		return false;
	if (recorder->limit &&
	    (recorder->limit != fwtrace_block_limit(open) || !is_in_block(core->at, open)))
		return false;
	for (uint32_t i = recorder->tail; i != recorder->head; i++)
		if (!is_in_block(fwtrace_block_at(core, i)->end, fwtrace_block_at(core, i)))
			return false;
	for (unsigned int i = 0; i < FWTRACE_BOOTS; i++)
		core->ring.identities[i][FWTRACE_IDENTITY_MAX - 1] = '\0';
	return true;
}

/* Ends the earlier boot's part of the ring. Returns whether it holds any unsent events. */
FWTRACE_SKIP static bool finish_earlier_boot(struct fwtrace_core *core, bool was_running)
{
	struct fwtrace_recorder *recorder = &core->recorder;

	if (was_running && !core->paused) {
		recorder->now = core->last_clock;
		fwtrace_name_tasks(core);
		fwtrace_record_crash(core, "reset", NULL, 0);
	}
	if (!fwtrace_has_unsent(core))
		return false;
	fwtrace_close_block(core);
	recorder->boot++;
	while (recorder->tail != recorder->head &&
	       recorder->boot - fwtrace_block_at(core, recorder->tail)->boot >= FWTRACE_BOOTS)
		fwtrace_discard_oldest(recorder);
	return true;
}

FWTRACE_SKIP bool fwtrace_adopt_ring(struct fwtrace_core *core)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	uintptr_t state = fwtrace_mask();
	bool was_running = core->self == core;

	core->self = NULL;

	bool adopted = is_valid(core) && finish_earlier_boot(core, was_running);

	if (adopted) {
		core->calls = 0;
		recorder->nearly_full = false; /* the console may not work yet */
	} else {
		fwtrace_clear(core, &core->filter);
		core->ring.announced_boot = UINT32_MAX;
		core->ring.magic = magic_of(core);
	}
	fwtrace_identify(core->ring.identities[recorder->boot % FWTRACE_BOOTS]);
	fwtrace_unmask(state);
	return adopted;
}

FWTRACE_SKIP void fwtrace_hand_over(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_name_tasks(core);
		core->self = NULL;
		fwtrace_unmask(core->saved_mask);
	}
}

#endif
