/* Ring mode: puts the tracer's state and ring in memory that the firmware gives, and moves them. */
#include "fwtrace_internal.h"

#if FWTRACE_RING && FWTRACE_RING_PORT_MEMORY

#define STATE_SIZE offsetof(struct fwtrace_core, ring.blocks)
#define ALIGNMENT  8

/* Makes a pointer into the old state point to the same place in the new. */
#define MOVE(pointer, by) ((pointer) = (__typeof__(pointer))((uintptr_t)(pointer) + (by)))

FWTRACE_SKIP size_t fwtrace_memory_min(void)
{
	return sizeof(struct fwtrace_core) + ALIGNMENT - 1;
}

/* Copies the newest blocks that fit, sent or not: a memory dump shows them all. */
FWTRACE_INLINE void move_blocks(struct fwtrace_core *to, struct fwtrace_core *from)
{
	struct fwtrace_recorder *recorder = &to->recorder;
	uint32_t count = fwtrace_block_count(to);

	/* The host takes a block whose number does not fit its place as unused. */
	for (uint32_t i = 0; i < count; i++)
		fwtrace_block_at(to, i)->number = i + 1;
	for (uint32_t age = 1;
	     age <= count && age <= fwtrace_block_count(from) && age <= recorder->head; age++)
		fwtrace_copy_words(fwtrace_block_at(to, recorder->head - age),
				   fwtrace_block_at(from, recorder->head - age),
				   FWTRACE_BLOCK_SIZE);
	while (recorder->head - recorder->cursor.block > count)
		fwtrace_discard_oldest(recorder);
}

/* `from` is locked, and `to` is locked in its place. */
FWTRACE_INLINE void move_core(struct fwtrace_core *to, struct fwtrace_core *from, uint32_t count)
{
	uintptr_t by = (uintptr_t)to - (uintptr_t)from;

	fwtrace_close_block(from);
	fwtrace_copy_words(to, from, STATE_SIZE);
	to->ring.descriptor[FWTRACE_WIRE_RING_BLOCK_COUNT] = count;
	move_blocks(to, from);
	to->self = to;
	to->at = NULL;
	MOVE(to->top, by);
	MOVE(to->end, by);
#if FWTRACE_TASKS
	if (to->task)
		MOVE(to->task, by);
	for (unsigned int i = 0; i < FWTRACE_TASKS; i++)
		MOVE(to->tasks[i].top, by);
#endif
	fwtrace_describe_ring(to);
	from->self = NULL;
	from->ring.descriptor[FWTRACE_WIRE_RING_MAGIC] = 0;
#if FWTRACE_RING_RETAINED
	from->ring.owner = 0;
#endif
}

FWTRACE_INLINE bool overlaps(struct fwtrace_core *core, uintptr_t start, size_t size)
{
	uintptr_t end = (uintptr_t)core + STATE_SIZE +
			(size_t)fwtrace_block_count(core) * FWTRACE_BLOCK_SIZE;

	return start < end && (uintptr_t)core < start + size;
}

FWTRACE_SKIP bool fwtrace_set_memory(void *memory, size_t size)
{
	size_t padding = -(uintptr_t)memory % ALIGNMENT;

	if (!memory || size < padding + sizeof(struct fwtrace_core))
		return false;

	struct fwtrace_core *to = (struct fwtrace_core *)((uintptr_t)memory + padding);
	uint32_t count = (uint32_t)((size - padding - STATE_SIZE) / FWTRACE_BLOCK_SIZE);
	struct fwtrace_core *from = fwtrace_lock();

	if (!from) {
		/* A retained ring's fwtrace_start() must still see whether the last boot was
		 * tracing. */
		if (!FWTRACE_RING_RETAINED)
			to->self = NULL;
		to->ring.descriptor[FWTRACE_WIRE_RING_BLOCK_COUNT] = count;
		fwtrace_port_set_memory(to);
		return true;
	}
	if (from->sending || overlaps(from, (uintptr_t)memory, size)) {
		fwtrace_unlock(from);
		return false;
	}
	move_core(to, from, count);
	fwtrace_port_set_memory(to);
	fwtrace_unlock(to);
	return true;
}

#endif
