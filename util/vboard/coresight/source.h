/* What the four kinds of trace unit share: cutting execution into blocks, gaps and syncs. */
#pragma once

#include "vboard/coresight/system.h"
#include "vboard/encode/encoder.h"

struct source;

struct source_filter {
	/* Runs the resources for an instruction's cycles. True if they select it. */
	bool (*selects)(struct source *source, const struct retired *instruction);
	/* PTM only: whether the address ranges keep a block. */
	bool (*keeps_block)(struct source *source, uint64_t first, uint64_t last);
	bool (*broadcasts)(struct source *source, const struct retired *branch);
};

struct source {
	struct component component;
	/* Set by the model before source_start(). */
	const struct source_filter *filter;
	unsigned int trace_id;
	unsigned int waypoints; /* a bit for each instruction_kind that ends a block */
	/* Set by its resources. */
	bool wants_timestamp, wants_trigger;

	bool running;
	bool continuous; /* the last block was traced */
	bool aligned, overflowed;
	struct {
		bool open, selected;
		struct place first, last;
		uint64_t cycle;
	} block;
	uint64_t next_overflow;
	unsigned int blocks_to_lose;
	struct encoder encoder;
};

void source_start(struct source *source, const struct encoder_ops *ops,
		  const struct encoder_config *config);
void source_stop(struct source *source);
/* Sends whatever the unit holds, as a flush from downstream makes it. */
void source_drain(struct source *source);

void source_trace(struct source *source, const struct retired *instruction);
void source_exception(struct source *source, const struct exception *exception);

static inline void source_retire(struct source *source, const struct retired *instruction)
{
	struct executed *executed = source->component.system->executed;

	executed_add(executed, instruction);
	if (source->running)
		source_trace(source, instruction);
	else
		executed_decide(executed, false);
}
