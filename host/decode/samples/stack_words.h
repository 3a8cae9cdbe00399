/* Gathers a sample's registers and words from its items, and from the sample that it repeats. */
#pragma once

#include "decode/samples/sample_line.h"
#include "decode/samples/unwind.h"

/* The caller sets `pointer_size`, and zeroes the rest. */
struct stack_words {
	unsigned int pointer_size;
	bool is_in_memory; /* else the words are registers, and `next` counts those */
	uint64_t next;     /* the address of the next word */
	struct sampled_stack sample;
	size_t previous_count;
	struct sampled_word previous[SAMPLED_WORDS_MAX];
};

/* Takes a PC item. */
void stack_words_begin(struct stack_words *stack, const struct sample_item *item);
/* Takes a word, a stack pointer or a repeat. */
void stack_words_add(struct stack_words *stack, const struct sample_item *item);
/* After a gap, the latest sample may not be the one that the next repeats. */
void stack_words_forget(struct stack_words *stack);
