/* An ETMv4's comparators, counters, sequencer and selectors, and the ViewInst that they drive. */
#pragma once

#include "vboard/coresight/etm4_registers.h"
#include "vboard/execution.h"

struct etm4_resources {
	uint32_t *regs; /* hold the state too: counter values, sequencer, start/stop */
	const struct core_state *core;
	struct etm4_sizes sizes;
	bool selects_comparators; /* then any instruction can change any event */
	bool event_alone;         /* ViewInst is its event: no address or level filters it */
	bool view_event;
	bool timestamp_event, trace_event; /* they stay set until the caller clears them */
	/* For `quiet` more cycles nothing will happen except that the `counting` counters fall. */
	uint64_t quiet, skipped;
	unsigned int counting;
};

void etm4_resources_start(struct etm4_resources *resources, uint32_t *regs,
			  const struct core_state *core);
/* Runs an instruction's cycles, and returns ViewInst as it was in the first. */
bool etm4_resources_run(struct etm4_resources *resources, uint64_t address, unsigned int cycles);
/* Brings the counter value registers up to date. */
void etm4_resources_settle(struct etm4_resources *resources);

/* Which of the address ranges in `among` hold an address. */
unsigned int etm4_ranges_at(const struct etm4_resources *resources, uint64_t address,
			    unsigned int among);
/* The bit that excludes the core's present level, counted from Secure EL0's. */
unsigned int etm4_level_bit(const struct core_state *core);
