#include "decode/samples/stack_words.h"

#include <stddef.h>

void stack_words_begin(struct stack_words *stack, const struct sample_item *item)
{
	struct sampled_stack *sample = &stack->sample;

	stack->previous_count = sample->word_count;
	memcpy(stack->previous, sample->words, sample->word_count * sizeof(*sample->words));
	memset(sample, 0, offsetof(struct sampled_stack, words));
	sample->pc = item->value;
	sample->is_in_handler = item->a >> FWTRACE_WIRE_PC_FLAG_BITS;
	stack->is_in_memory = false;
	stack->next = 0;
}

static void add_word(struct sampled_stack *sample, struct sampled_word word)
{
	if (sample->word_count < SAMPLED_WORDS_MAX)
		sample->words[sample->word_count++] = word;
}

static void add_piece(struct stack_words *stack, const struct sample_item *item)
{
	struct sampled_stack *sample = &stack->sample;
	uint64_t start = stack->next + (item->a - FWTRACE_WIRE_STACK_REPEAT) * stack->pointer_size;

	stack->is_in_memory = true;
	stack->next = item->value;
	if (item->a < FWTRACE_WIRE_SAMPLE_STACKS) {
		sample->has_stack[item->a] = true;
		sample->stack_pointers[item->a] = item->value;
		return;
	}
	for (size_t i = 0; i < stack->previous_count; i++)
		if (stack->previous[i].address >= start && stack->previous[i].address < item->value)
			add_word(sample, stack->previous[i]);
}

void stack_words_add(struct stack_words *stack, const struct sample_item *item)
{
	struct sampled_stack *sample = &stack->sample;
	uint64_t size = stack->is_in_memory ? stack->pointer_size : 1;
	uint64_t at = stack->next + item->a * size;

	if (item->kind == FWTRACE_WIRE_ITEM_STACK) {
		add_piece(stack, item);
		return;
	}
	stack->next = at + size;
	if (stack->is_in_memory) {
		add_word(sample, (struct sampled_word){ at, item->value });
	} else if (at < FWTRACE_WIRE_SAMPLE_REGISTERS) {
		sample->has_register[at] = true;
		sample->registers[at] = item->value;
	}
}

void stack_words_forget(struct stack_words *stack)
{
	stack->sample.word_count = 0;
}
