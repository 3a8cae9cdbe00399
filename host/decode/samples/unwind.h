/*
 * Finds the callers in a sample's piece of stack. Each follows from the call-frame information and
 * from words that the sample has. Where they run out, the stack is cut.
 */
#pragma once

#include "fwtrace_sample_wire.h"
#include "image/address_map.h"
#include "model/events.h"

#define SAMPLED_WORDS_MAX  1024
#define UNWOUND_FRAMES_MAX 256

struct sampled_word {
	uint64_t address, value;
};

/* All addresses here are run-time ones. */
struct sampled_stack {
	uint64_t pc;
	bool is_in_handler; /* on a Cortex-M */
	uint64_t registers[FWTRACE_WIRE_SAMPLE_REGISTERS],
		stack_pointers[FWTRACE_WIRE_SAMPLE_STACKS];
	bool has_register[FWTRACE_WIRE_SAMPLE_REGISTERS], has_stack[FWTRACE_WIRE_SAMPLE_STACKS];
	size_t word_count;
	struct sampled_word words[SAMPLED_WORDS_MAX];
};

struct unwound_frame {
	uint64_t address;     /* the PC, or an address inside the call */
	bool was_interrupted; /* the frame before it in the list is an exception's handler */
};

struct unwound_stack {
	struct unwound_frame frames[UNWOUND_FRAMES_MAX]; /* innermost first; at least one */
	size_t count;
	bool is_cut; /* the last frame is not known to be the outermost */
};

/* `crash` is NULL for an ordinary sample. */
int unwind_stack(const struct sampled_stack *sample, const struct crash *crash,
		 const struct address_map *images, struct catalog *catalog,
		 struct unwound_stack *stack);
