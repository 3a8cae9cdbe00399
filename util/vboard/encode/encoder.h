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
	bool m_profile, ete, speculates, cycle_counts_commit;
};

#define RETURN_STACK_DEPTH 8

struct encoder {
	const struct encoder_ops *ops;
	struct encoder_config config;
	const struct core_state *core;

	/* Finished packets. No operation emits more than half of this buffer. */
	uint8_t bytes[256];
	size_t size;
	uint64_t since_sync;

	uint32_t atoms; /* not yet in a packet; bit 0 is the oldest, and 1 is E */
	unsigned int atom_count;
	bool uncommitted;        /* the last element is still speculative */
	uint64_t counted_cycle;  /* cycle counts so far cover the cycles before this one */
	uint64_t pending_cycles; /* a cycle count that is not yet in a packet */
	uint64_t timestamp;
	bool timestamp_known;
	uint32_t context_id;
	struct pc_state history[3]; /* recent addresses, for compression; newest first */
	struct pc_state returns[RETURN_STACK_DEPTH];
	unsigned int return_count;
};

struct encoder_ops {
	/* Emits the full address and context at `cycle`, after an A-sync if `with_a_sync`. */
	void (*sync)(struct encoder *encoder, struct pc_state pc, uint64_t cycle,
		     enum sync_reason reason, bool with_a_sync);
	/* Encodes the instruction that ends a block. On ETMv3, every instruction does. */
	void (*waypoint)(struct encoder *encoder, const struct retired_instruction *instruction,
			 bool broadcast);
	/* `last` is the last instruction since the last waypoint, or NULL. */
	void (*exception)(struct encoder *encoder, const struct exception *exception,
			  const struct pc_state *last);
	void (*context)(struct encoder *encoder);
	void (*timestamp)(struct encoder *encoder, uint64_t time);
	void (*trigger)(struct encoder *encoder);
	/* Emits any pending atoms, commit and cycle count. */
	void (*drain)(struct encoder *encoder);
};

extern const struct encoder_ops etm3_encoder, ptm_encoder, etm4_encoder;

static inline void put_byte(struct encoder *encoder, unsigned int byte)
{
	encoder->bytes[encoder->size++] = (uint8_t)byte;
	encoder->since_sync++;
}

static inline void queue_atom(struct encoder *encoder, bool executed)
{
	encoder->atoms |= (uint32_t)executed << encoder->atom_count++;
}

static inline void drop_atoms(struct encoder *encoder, unsigned int count)
{
	encoder->atoms >>= count;
	encoder->atom_count -= count;
}

/* How many of the oldest pending atoms are E. */
static inline unsigned int leading_executed(const struct encoder *encoder)
{
	return __builtin_ctz(~encoder->atoms);
}

void put_little_endian(struct encoder *encoder, uint64_t value, unsigned int size);
/*
 * Emits `min_bytes` to `max_bytes` bytes, each with seven value bits and a continuation bit.
 * Byte number `max_bytes` needs no continuation bit, and has eight value bits.
 */
void put_varint(struct encoder *encoder, uint64_t value, unsigned int min_bytes,
		unsigned int max_bytes);
void put_a_sync(struct encoder *encoder, unsigned int zeros);
/* Emits only the low bytes, up to the highest that differs from the last timestamp. */
void put_timestamp_value(struct encoder *encoder, uint64_t value, unsigned int max_bytes);
void put_context_id(struct encoder *encoder);

/* Returns the cycles from the last count up to `cycle`, and starts the next count there. */
uint64_t take_cycles(struct encoder *encoder, uint64_t cycle);

/* Updates the return stack for a taken branch. True if the stack predicted its target. */
bool return_stack_update(struct encoder *encoder, const struct retired_instruction *branch,
			 bool broadcast);
