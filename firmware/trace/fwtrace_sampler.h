/*
 * Shared by the sampler's files. Its queue holds the items of docs/formats/samples.md, not yet
 * packed. Only the timer's handler adds to it, so that needs no lock.
 */
#pragma once

#include "fwtrace_internal.h"
#include "fwtrace_sample.h"
#include "fwtrace_sample_wire.h"

#if FWTRACE_SAMPLE

#if FWTRACE_SAMPLE_SIZE < 1024 || FWTRACE_SAMPLE_SIZE & (FWTRACE_SAMPLE_SIZE - 1)
#error "CONFIG_TRACE_SAMPLE_SIZE must be a power of two, and at least 1024"
#endif

struct fwtrace_item {
	uintptr_t head; /* a, above an enum fwtrace_wire_sample_item */
	uintptr_t value;
};

#define FWTRACE_ITEMS (FWTRACE_SAMPLE_SIZE / sizeof(struct fwtrace_item))
/* The most words of one sample. A stack that has more is cut. */
#define FWTRACE_SAMPLE_WORDS (FWTRACE_ITEMS / 4)

/* About as many as fill a line. Only a flush sends fewer, since each line has 17 bytes besides. */
#define FWTRACE_LINE_ITEMS 24

/* How far the queue has been sent. As in the ring, a sender works on a copy. */
struct fwtrace_sample_cursor {
	uint32_t line, item; /* the numbers of the next of each */
	uint32_t samples, task;
};

struct fwtrace_stack_word {
	uintptr_t address, value;
};

struct fwtrace_sampled_task {
	const void *handle; /* NULL in a free entry */
	uint16_t number;
	uint8_t samples; /* its name is sent whenever this count wraps */
	char name[FWTRACE_NAME_MAX + 1];
};

struct fwtrace_sampler {
	uint32_t head; /* the next item's number. Those from cursor.item up to it are whole */
	uint32_t period, random;
	uint32_t dropped;                 /* samples that no item has reported yet */
	uint32_t paused;                  /* without the tracer, which has a count of its own */
	uint32_t stacks, last_word_count; /* samples with a stack, and the words of the latest */
	bool is_started, is_drained;
	const struct fwtrace_sample_memory *memory;
	struct fwtrace_sample_cursor cursor;
	/* Where the line with this number, less 1, may end. A line sent twice must be the same. */
	uint32_t pinned_line, pinned_end;
	bool is_pinned_last;
#if FWTRACE_TASKS
	struct fwtrace_sampled_task *task; /* NULL before any switch */
	uint16_t noted_task, last_task_number;
	/* The last entry stands for all that found none free. */
	struct fwtrace_sampled_task tasks[FWTRACE_TASKS + 1];
#endif
#if FWTRACE_SAMPLE_STACKS
	struct fwtrace_stack_word
		words[2][FWTRACE_SAMPLE_WORDS]; /* the latest sample's and the next's, in turn */
#endif
	struct fwtrace_item items[FWTRACE_ITEMS];
};

FWTRACE_BEGIN_C

extern struct fwtrace_sampler fwtrace_sampler;

/* The queue must have room. A sender cannot run before the timer's handler has returned. */
FWTRACE_INLINE void fwtrace_put_item(uint32_t kind, uintptr_t a, uintptr_t value)
{
	struct fwtrace_item *item = &fwtrace_sampler.items[fwtrace_sampler.head++ % FWTRACE_ITEMS];

	item->head = a << FWTRACE_WIRE_ITEM_KIND_BITS | kind;
	item->value = value;
}

FWTRACE_INLINE uint32_t fwtrace_items_waiting(void)
{
	return fwtrace_sampler.head - fwtrace_sampler.cursor.item;
}

/* fwtrace_sample.c. Reports the dropped samples, if there are any. The queue must have room. */
void fwtrace_put_dropped(void);

/* fwtrace_sample_stack.c. Adds at most FWTRACE_SAMPLE_WORDS items. */
void fwtrace_put_stack(const struct fwtrace_interrupted *at, bool is_crash);

/* fwtrace_sample_send.c. For the timer's handler. */
void fwtrace_send_full_lines(void);

FWTRACE_END_C

#endif
