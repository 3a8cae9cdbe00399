/*
 * Turns PC samples, from any source, into events. A sample is a cost of 1, spent in stack frames
 * that count no call.
 */
#pragma once

#include "decode/callstack/blocks.h"
#include "decode/samples/unwind.h"
#include "model/stacks.h"

/* What a sample with no PC is charged to. */
#define ASLEEP_FUNCTION     "(asleep)"
#define PROHIBITED_FUNCTION "(tracing prohibited)"

/* Stack frames that stand for unknown callers, and for the exception between two functions. */
#define CUT_FUNCTION       "(stack cut)"
#define EXCEPTION_FUNCTION "(exception)"

/* All zero, but for `blocks.catalog` and `blocks.real_frames_only`. */
struct sampler {
	struct blocks blocks;
};

/* `pc` is a run-time address with no Thumb bit. */
int sampler_add(struct sampler *sampler, struct core *core, const struct address_map *images,
		uint64_t pc, enum isa isa);
/* The same for any CPU, under the stack's callers. */
int sampler_add_stack(struct sampler *sampler, struct core *core, const struct address_map *images,
		      const struct unwound_stack *stack);
/* Reports a crash, with its place and backtrace taken from the stack. */
int sampler_add_crash(struct sampler *sampler, struct core *core, const struct address_map *images,
		      const struct unwound_stack *stack, struct crash crash);
int sampler_add_without_pc(struct core *core, struct function *function);

/* Call it before the images move. */
void sampler_forget(struct sampler *sampler);
void sampler_free(struct sampler *sampler);
