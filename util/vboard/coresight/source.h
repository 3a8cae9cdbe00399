/*
 * What the four kinds of trace unit share: dividing execution into blocks, filtering them, and
 * inserting sync points. A block is a run of instructions up to a waypoint or an exception.
 */
#pragma once

#include "vboard/coresight/system.h"
#include "vboard/encode/encoder.h"

struct source;

struct source_filter {
	/* Advances the resources by an instruction's cycles. True if it is to be traced. */
	bool (*selects)(struct source *source, const struct retired_instruction *instruction);
	/* PTM only: whether the address ranges keep a block. */
	bool (*keeps_block)(struct source *source, uint64_t first, uint64_t last);
	bool (*broadcasts)(struct source *source, const struct retired_instruction *branch);
};

struct source {
	struct component component;
	/* Set by the unit's register model before source_start(). */
	const struct source_filter *filter;
	unsigned int trace_id;
	unsigned int waypoints; /* a bit for each instruction_kind that ends a block */
	/* Set when the unit's timestamp or trigger event fires. */
	bool wants_timestamp, wants_trigger;

	bool running;
	bool continuous;  /* the last block was traced */
	bool sent_a_sync; /* an A-sync has been sent since the start */
	bool overflowed;
	struct {
		bool open, selected;
		struct pc_state first, last;
		uint64_t cycle;
	} block;
	uint64_t next_overflow;
	unsigned int blocks_to_lose;
	struct encoder encoder;
};

void source_start(struct source *source, const struct encoder_ops *ops,
		  const struct encoder_config *config);
void source_stop(struct source *source);
/* Sends the packets that the encoder has buffered, as a flush by a sink requires. */
void source_drain(struct source *source);

void source_trace(struct source *source, const struct retired_instruction *instruction);
void source_exception(struct source *source, const struct exception *exception);

static inline void source_retire(struct source *source,
				 const struct retired_instruction *instruction)
{
	struct executed_list *executed = source->component.system->executed;

	executed_add(executed, instruction);
	if (source->running)
		source_trace(source, instruction);
	else
		executed_mark_pending(executed, false);
	if (executed->marks_returns && instruction->returns_from_exception && instruction->passed)
		executed_event(executed, "return");
}
