/*
 * Turns execution into trace packets. Nothing here is shared with the decoders under host/, so
 * that a misreading of a specification has to be made twice to go unnoticed.
 */
#pragma once

#include <stddef.h>

#include "vboard/execution.h"

/* The values are those of an I-sync packet's reason field. */
enum sync_reason {
	SYNC_PERIODIC,
	SYNC_TRACE_ON,
	SYNC_OVERFLOW,
};

struct encoder_config {
	unsigned int sync_period; /* in bytes; 0 for never */
	unsigned int context_id_bytes;
	bool cycle_counts, timestamps, return_stack;
	/* ETMv3 and PTM */
	bool alternative_branches, gray_timestamps, wide_timestamps;
	/* ETMv4 and ETE */
	unsigned int vmid_bytes, cycle_threshold;
	bool m_profile, ete, speculates, counts_commit;
};

#define RETURN_STACK_DEPTH 8

struct encoder {
	const struct encoder_ops *ops;
	struct encoder_config config;
	const struct core_state *core;

	/* Finished packets. No single call makes more than half of this. */
	uint8_t bytes[256];
	size_t size;
	uint64_t since_sync;

	uint32_t atoms; /* not yet in a packet; bit 0 is the oldest, and 1 is E */
	unsigned int atom_count;
	bool uncommitted;
	uint64_t counted_cycle; /* the cycles before this one are in the trace */
	uint64_t held_cycles;
	uint64_t timestamp;
	bool timestamp_known;
	uint32_t context_id;
	struct place history[3]; /* what addresses are compressed against, newest first */
	struct place returns[RETURN_STACK_DEPTH];
	unsigned int return_count;
};

struct encoder_ops {
	/* Says where execution is at `cycle`, after an A-sync if `align`. */
	void (*sync)(struct encoder *encoder, struct place place, uint64_t cycle,
		     enum sync_reason reason, bool align);
	/* The instruction that ends a block; on ETMv3, every one does. */
	void (*waypoint)(struct encoder *encoder, const struct retired *instruction,
			 bool broadcast);
	/* `last` is the last instruction since the last waypoint, or NULL. */
	void (*exception)(struct encoder *encoder, const struct exception *exception,
			  const struct place *last);
	void (*context)(struct encoder *encoder);
	void (*timestamp)(struct encoder *encoder);
	void (*trigger)(struct encoder *encoder);
	/* Puts out whatever is held back. */
	void (*drain)(struct encoder *encoder);
};

extern const struct encoder_ops etm3_encoder, ptm_encoder, etm4_encoder;

static inline void put_byte(struct encoder *encoder, unsigned int byte)
{
	encoder->bytes[encoder->size++] = (uint8_t)byte;
	encoder->since_sync++;
}

static inline void hold_atom(struct encoder *encoder, bool executed)
{
	encoder->atoms |= (uint32_t)executed << encoder->atom_count++;
}

static inline void drop_atoms(struct encoder *encoder, unsigned int count)
{
	encoder->atoms >>= count;
	encoder->atom_count -= count;
}

/* How many of the oldest held atoms are E. */
static inline unsigned int leading_executed(const struct encoder *encoder)
{
	return __builtin_ctz(~encoder->atoms);
}

void put_little_endian(struct encoder *encoder, uint64_t value, unsigned int size);
/* Seven bits a byte, with bit 7 for "more"; byte number `most` needs no such bit and has eight. */
void put_continued(struct encoder *encoder, uint64_t value, unsigned int least, unsigned int most);
void put_alignment(struct encoder *encoder, unsigned int zeros);
/* Only the low bytes that differ from the last timestamp. */
void put_timestamp_value(struct encoder *encoder, uint64_t value, unsigned int most);
void put_context_id(struct encoder *encoder);

/* The cycles from the last count up to `cycle`. */
uint64_t take_cycles(struct encoder *encoder, uint64_t cycle);

/* Follows a taken branch. True if the return stack predicted its target. */
bool return_stack_follow(struct encoder *encoder, const struct retired *branch, bool broadcast);
