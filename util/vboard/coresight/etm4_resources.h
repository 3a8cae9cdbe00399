/* An ETMv4's comparators, counters, sequencer and selectors, and the ViewInst that they drive. */
#pragma once

#include "vboard/coresight/etm4_registers.h"
#include "vboard/execution.h"

struct etm4_resources {
	uint32_t *regs; /* also the state of the counters, sequencer and start/stop logic */
	const struct core_state *core;
	struct etm4_sizes sizes;
	/* A selector uses a comparator, so any instruction can change an event. */
	bool selects_comparators;
	/* No address, level or start/stop filter is set, so ViewInst equals `view_event`. */
	bool unfiltered;
	bool view_event;                   /* the value of TRCVICTLR's event */
	bool timestamp_event, trace_event; /* they stay set until the caller clears them */
	/*
	 * The fast path. For the next `skippable_cycles`, nothing happens except that the counters
	 * in the mask `counting` decrement. `skipped_cycles` have not been subtracted from them
	 * yet.
	 */
	uint64_t skippable_cycles, skipped_cycles;
	unsigned int counting;
};

void etm4_resources_start(struct etm4_resources *resources, uint32_t *regs,
			  const struct core_state *core);
/* Advances the resources by an instruction's cycles. Returns ViewInst in the first of them. */
bool etm4_resources_run(struct etm4_resources *resources, uint64_t address, unsigned int cycles);
/* Subtracts the skipped cycles from the counter value registers. */
void etm4_resources_update_counters(struct etm4_resources *resources);

/* Returns the bits of `mask` whose address ranges contain the address. */
unsigned int etm4_ranges_at(const struct etm4_resources *resources, uint64_t address,
			    unsigned int mask);
/* The bit of an EXLEVEL field for the core's current exception level. Bit 0 is Secure EL0. */
unsigned int etm4_level_bit(const struct core_state *core);
