/* The sampler: puts samples, their tasks and a crash in the queue. */
#include "fwtrace_sampler.h"

#if FWTRACE_SAMPLE

#define NAME_ITEMS (FWTRACE_NAME_MAX / FWTRACE_WIRE_NAME_PIECE_SIZE + 1)
/* The most before a sample's words: a count of drops, a task, its name, and the PC. */
#define HEAD_ITEMS (NAME_ITEMS + 3)
/* A sample is dropped unless the largest would fit. Otherwise deep stacks would lose their share.
 */
#define SAMPLE_ITEMS (HEAD_ITEMS + (FWTRACE_SAMPLE_STACKS ? FWTRACE_SAMPLE_WORDS : 0))

struct fwtrace_sampler fwtrace_sampler;

/*
 * Anywhere from a half to one and a half times the mean. The phase of any periodic work at one
 * sample then says next to nothing about its phase at the next.
 */
FWTRACE_INLINE uint32_t next_period(void)
{
	uint32_t random = fwtrace_sampler.random, period = fwtrace_sampler.period;

	/* Marsaglia's xorshift. */
	random ^= random << 13;
	random ^= random >> 17;
	random ^= random << 5;
	fwtrace_sampler.random = random;
	random >>= 16;
	/* In halves, since a Cortex-M0 has no long multiplication. */
	return (period + 1) / 2 + random * (period >> 16) + (random * (period & 0xffff) >> 16);
}

FWTRACE_KEEP uint32_t fwtrace_sample_start(uint32_t timer_hz,
					   const struct fwtrace_sample_memory *memory)
{
	struct fwtrace_sampler *sampler = &fwtrace_sampler;

	/* The tracer's start notice has restarted the lines' numbers, or ours does now. */
	if (!FWTRACE)
		fwtrace_announce(FWTRACE_WIRE_NOTICE_START);
	fwtrace_clear(sampler, &sampler->is_pinned_last + 1);
#if FWTRACE_TASKS
	sampler->noted_task = 0;
#endif
#if FWTRACE_SAMPLE_HZ
	sampler->period = timer_hz / FWTRACE_SAMPLE_HZ + (timer_hz < FWTRACE_SAMPLE_HZ);
#else
	(void)timer_hz;
#endif
	sampler->random = 0x9e3779b9;
	sampler->memory = memory;
	sampler->is_started = true;
	return next_period();
}

FWTRACE_SKIP static void put_name(const char *name, uint32_t what, uintptr_t value)
{
	uint32_t piece = 0, length = 0;

	while (name && length < FWTRACE_NAME_MAX && name[length]) {
		piece |= (uint32_t)(uint8_t)name[length]
			 << length % FWTRACE_WIRE_NAME_PIECE_SIZE * 8;
		if (++length % FWTRACE_WIRE_NAME_PIECE_SIZE && name[length])
			continue;
		fwtrace_put_item(FWTRACE_WIRE_ITEM_TEXT,
				 (length - 1) / FWTRACE_WIRE_NAME_PIECE_SIZE, piece);
		piece = 0;
	}
	fwtrace_put_item(FWTRACE_WIRE_ITEM_NAMED, length << FWTRACE_WIRE_NAMED_BITS | what, value);
}

FWTRACE_SKIP void fwtrace_put_dropped(void)
{
	if (fwtrace_sampler.dropped)
		fwtrace_put_item(FWTRACE_WIRE_ITEM_SET, FWTRACE_WIRE_SET_DROPPED,
				 fwtrace_sampler.dropped);
	fwtrace_sampler.dropped = 0;
}

FWTRACE_INLINE void put_task(void)
{
#if FWTRACE_TASKS
	struct fwtrace_sampled_task *task = fwtrace_sampler.task;

	if (!task)
		return;
	if (task->number != fwtrace_sampler.noted_task)
		fwtrace_put_item(FWTRACE_WIRE_ITEM_SET, FWTRACE_WIRE_SET_TASK, task->number);
	fwtrace_sampler.noted_task = task->number;
	if (!task->samples++ && task->name[0])
		put_name(task->name, FWTRACE_WIRE_NAMED_TASK, 0);
#endif
}

FWTRACE_INLINE void put_pc(const struct fwtrace_interrupted *at, uint32_t flags)
{
	uintptr_t exception = FWTRACE_CORTEX_M ? at->exception : 0;

	fwtrace_put_item(FWTRACE_WIRE_ITEM_PC, exception << FWTRACE_WIRE_PC_FLAG_BITS | flags,
			 at->pc);
	if (flags & FWTRACE_WIRE_PC_HAS_STACK)
		fwtrace_put_stack(at, flags & FWTRACE_WIRE_PC_IS_CRASH);
}

FWTRACE_INLINE bool is_paused(void)
{
#if FWTRACE
	const struct fwtrace_core *core = fwtrace_this_core();

	if (core && core->paused)
		return true;
#endif
	return fwtrace_sampler.paused || !fwtrace_sampler.is_started;
}

FWTRACE_INLINE void take_sample(const struct fwtrace_interrupted *at)
{
	/* The last item is kept for a flush to report the drops in. */
	if (fwtrace_items_waiting() >= FWTRACE_ITEMS - SAMPLE_ITEMS) {
		fwtrace_sampler.dropped++;
	} else {
		if (fwtrace_sampler.dropped)
			fwtrace_put_dropped();
		put_task();
		if (!at)
			fwtrace_put_item(FWTRACE_WIRE_ITEM_NO_PC, FWTRACE_WIRE_NO_PC_MASKED, 0);
		else if (FWTRACE_SAMPLE_STACKS && fwtrace_sampler.memory)
			put_pc(at, FWTRACE_WIRE_PC_HAS_STACK);
		else
			put_pc(at, 0);
	}
	if (!FWTRACE_SAMPLE_STORE_ONLY && fwtrace_items_waiting() >= FWTRACE_LINE_ITEMS)
		fwtrace_send_full_lines();
}

/* With BASEPRI, the timer may interrupt a core that is locked. */
#if FWTRACE_RING && !FWTRACE_BASEPRI

/* Counts a sample as the tracer's time, or the ring would charge it to the interrupted function. */
FWTRACE_INLINE void take_uncharged_sample(const struct fwtrace_interrupted *at)
{
	struct fwtrace_core *core = fwtrace_this_core();
	bool is_timed = core && !fwtrace_is_ignored(core);
	fwtrace_ticks charged = 0, last_event = 0;

	if (is_timed) {
		fwtrace_lock();
		charged = core->recorder.now - core->recorder.tracer_ticks;
		last_event = core->last_clock;
		fwtrace_suspend_lock(core);
	}
	take_sample(at);
	if (!is_timed)
		return;

	struct fwtrace_recorder *recorder = &core->recorder;

	fwtrace_lock();
	/* A more urgent handler may have stored events. The time up to those is settled. */
	if (core->last_clock != last_event)
		charged = core->last_clock - recorder->stored_tracer_ticks;
	recorder->tracer_ticks = recorder->now - charged;
	fwtrace_suspend_lock(core);
}

#else
#define take_uncharged_sample take_sample
#endif

FWTRACE_SKIP uint32_t fwtrace_sample(const struct fwtrace_interrupted *at)
{
	if (!is_paused())
		take_uncharged_sample(at);
	return next_period();
}

/* Sends if it has to. False if nobody takes the lines. */
FWTRACE_SKIP static bool make_room(uint32_t items)
{
	if (fwtrace_items_waiting() + items >= FWTRACE_ITEMS)
		fwtrace_send_samples(FWTRACE_SEND_FLUSH);
	return fwtrace_items_waiting() + items < FWTRACE_ITEMS;
}

FWTRACE_SKIP void fwtrace_sample_crash(const char *reason, const struct fwtrace_register *registers,
				       size_t count, const struct fwtrace_interrupted *at)
{
	if (!fwtrace_sampler.is_started || fwtrace_core_number())
		return;
	fwtrace_sampler.paused++;
	if (make_room(HEAD_ITEMS + NAME_ITEMS)) {
		put_task();
		put_name(reason, FWTRACE_WIRE_NAMED_CRASH, 0);
	}
	for (; count && make_room(NAME_ITEMS); count--, registers++)
		put_name(registers->name, FWTRACE_WIRE_NAMED_REGISTER, registers->value);
	if (make_room(1 + FWTRACE_SAMPLE_WORDS))
		put_pc(at, FWTRACE_WIRE_PC_IS_CRASH |
				   (fwtrace_sampler.memory ? FWTRACE_WIRE_PC_HAS_STACK : 0));
	fwtrace_send_samples(FWTRACE_SEND_FLUSH);
}

#if FWTRACE_TASKS

FWTRACE_INLINE struct fwtrace_sampled_task *find_task(const void *handle)
{
	struct fwtrace_sampled_task *task = fwtrace_sampler.tasks;

	/* A task that has deleted itself keeps its entry until the next switch. */
	while (task != fwtrace_sampler.tasks + FWTRACE_TASKS &&
	       (task->handle != handle || (!handle && task == fwtrace_sampler.task)))
		task++;
	return task;
}

FWTRACE_SKIP void fwtrace_sample_task_switch(const void *handle, const char *name)
{
	struct fwtrace_sampler *sampler = &fwtrace_sampler;
	struct fwtrace_sampled_task *const others = sampler->tasks + FWTRACE_TASKS;

	if (!handle || fwtrace_core_number())
		return;

	struct fwtrace_sampled_task *task = find_task(handle);

	if (task == others && (task = find_task(NULL)) != others) {
		fwtrace_clear(task, task + 1);
		for (unsigned int at = 0; name && at < FWTRACE_NAME_MAX && name[at]; at++)
			task->name[at] = name[at];
		if (++sampler->last_task_number == FWTRACE_WIRE_OTHER_TASKS)
			sampler->last_task_number = 1;
		task->number = sampler->last_task_number;
		task->handle = handle;
	}
	others->number = FWTRACE_WIRE_OTHER_TASKS;
	__asm__ volatile("" : : : "memory"); /* the timer may interrupt at any time */
	sampler->task = task;
}

FWTRACE_SKIP void fwtrace_sample_task_deleted(const void *handle)
{
	if (handle)
		find_task(handle)->handle = NULL;
}

#endif

/* With the tracer, its versions of these serve both. */
#if !FWTRACE

#if FWTRACE_TASKS
FWTRACE_SKIP void fwtrace_task_switch(const void *task, const char *name)
{
	fwtrace_sample_task_switch(task, name);
}

FWTRACE_SKIP void fwtrace_task_deleted(const void *task)
{
	fwtrace_sample_task_deleted(task);
}
#endif

FWTRACE_SKIP void fwtrace_pause(void)
{
	uintptr_t state = fwtrace_mask();

	fwtrace_sampler.paused++;
	fwtrace_unmask(state);
}

FWTRACE_SKIP void fwtrace_resume(void)
{
	uintptr_t state = fwtrace_mask();

	fwtrace_sampler.paused -= fwtrace_sampler.paused != 0;
	fwtrace_unmask(state);
}

#endif
#endif
