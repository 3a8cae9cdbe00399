/*
 * Turns PC samples, from any source, into events. A sample is a cost of 1, spent in stack frames
 * that count no call. A source that knows a sample's callers opens their frames first.
 */
#pragma once

#include "decode/callstack/blocks.h"
#include "model/stacks.h"

/* What a sample with no PC is charged to. */
#define ASLEEP_FUNCTION     "(asleep)"
#define PROHIBITED_FUNCTION "(tracing prohibited)"

/* All zero, but for `blocks.catalog` and `blocks.real_frames_only`. */
struct sampler {
	struct blocks blocks;
};

/* `pc` is a run-time address with no Thumb bit. */
int sampler_add(struct sampler *sampler, struct core *core, const struct address_map *images,
		uint64_t pc, enum isa isa);
int sampler_add_without_pc(struct core *core, struct function *function);

/* Call it before the images move. */
void sampler_forget(struct sampler *sampler);
void sampler_free(struct sampler *sampler);
