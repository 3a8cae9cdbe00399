/* What instruction trace comes down to, whatever its protocol: ranges, and totals by source. */
#pragma once

#include "isa/isa.h"
#include "model/losses.h"

/*
 * Instructions that ran one after the other. Only the last can be a branch or, in ETMv3, have
 * failed its condition. Cycle-accurate ETMv3 gives each instruction a range of its own.
 */
struct instruction_range {
	uint64_t start, end; /* `end` is exclusive */
	/* Since the range before. Some protocols report cycles as events of their own instead. */
	uint32_t cycles;
	uint16_t count;
	uint8_t last; /* enum instruction_flag, for the last instruction */
	uint8_t isa : 3;
	uint8_t last_size : 3;
	uint8_t taken : 1; /* the last instruction passed its condition; for a branch, was taken */
	uint8_t has_cycles : 1;
};

struct source_stats {
	uint64_t bytes, packets, instructions, sync_points, overflows;
	bool has_sync;       /* it had a sync point, or had bytes of a protocol that needs none */
	uint64_t bytes_lost; /* before a sync point, or in a bad or cut-off packet */
	struct losses losses;
	/* The lowest and highest address of a GAP_NO_IMAGE, if there was one. */
	uint64_t no_image_low, no_image_high;
	/*
	 * How often the code contradicted the trace, as when an unconditional branch was not taken.
	 * Only those that cannot be followed are also gaps. The address is that of the first.
	 */
	uint64_t mismatches, mismatch_address;
};

/* One trace source, over all the buffers that it wrote to. */
struct source_totals {
	uint8_t id;
	char name[64];
	const char *protocol; /* its name */
	struct source_stats stats;
};

#define SOURCE_ID_COUNT 128

struct trace_totals {
	ARRAY(struct source_totals) sources;
	uint64_t instructions;
	/* By trace ID, the bytes that were not decoded: by choice, or for want of a description. */
	uint64_t skipped_bytes[SOURCE_ID_COUNT], undescribed_bytes[SOURCE_ID_COUNT];
};
