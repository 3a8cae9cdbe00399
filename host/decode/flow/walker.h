/* Tracks a core's PC, and walks its code as the trace directs. */
#pragma once

#include "decode/coresight/stats.h"
#include "decode/flow/batch.h"
#include "decode/flow/block_cache.h"
#include "decode/flow/piece.h"

/* Deeper than any trace unit's. That is harmless: a unit never uses an entry it has dropped. */
#define RETURN_STACK_DEPTH 16

enum pc_state {
	PC_LOST, /* unknown; any gap has already been reported */
	PC_KNOWN,
	PC_AWAITED,            /* after an indirect branch */
	PC_AWAITED_AFTER_CALL, /* after an indirect call, which has pushed its link */
};

enum halt_state {
	CORE_RUNNING,
	CORE_HALTED,
	CORE_HALTED_GAP_REPORTED,
};

/* All zeros is the initial state. After walker_save_pc(), memcmp() compares two. */
struct walk_state {
	uint64_t address;
	uint64_t awaiting_branch; /* between pieces: the branch whose target is awaited, or 0 */
	struct core_context context;
	uint64_t return_addresses[RETURN_STACK_DEPTH];
	uint8_t return_isas[RETURN_STACK_DEPTH];
	uint8_t return_depth;
	uint8_t isa;
	uint8_t pc_state;
	bool has_context;
	uint8_t halt_state; /* the protocol sets CORE_RUNNING when the core restarts */
	uint8_t unused[3];
};

struct walker {
	/*
	 * The block that runs next, &pending_target_block, or NULL. The inner loops change only
	 * this, and leave the address in `state` out of date.
	 */
	struct code_block *block;
	struct batch *batch;
	struct block_cache *cache;
	struct address_space space;
	struct source_stats stats;
	struct walk_state *state;
	unsigned int source_index;
	bool has_return_stack;
	bool infers_exception_returns; /* from the code, if the protocol has no packet for them */

	/* The current packet: a fast path points `packet` at it; otherwise `offset` gives it. */
	const struct piece *piece;
	const uint8_t *packet;
	/* The atoms not yet followed, for the protocol's packet_of_atom(). */
	unsigned int atoms_left;
	uint64_t offset;
	size_t origin_cursor;
};

/* The placeholder successor of a taken indirect branch, until its target is traced. */
extern struct code_block pending_target_block;

/* Updates the PC in `state` from `block`. The functions below call it when they need to. */
void walker_save_pc(struct walker *walker);
uint64_t walker_offset(struct walker *walker);

/* Reports an event, at the offset of the current packet. */
void walker_event(struct walker *walker, struct flow_event event);
/* The same for an event that has only a value. */
void walker_report(struct walker *walker, enum flow_event_kind kind, uint64_t value);
/* Reports a gap, and loses the address. */
void walker_gap(struct walker *walker, enum gap_cause cause);
void walker_lose_pc(struct walker *walker);
void walker_set_pc(struct walker *walker, uint64_t address, enum isa isa);
/* Reports the context if it is new. */
void walker_set_context(struct walker *walker, const struct core_context *context);
void walker_clear_return_stack(struct walker *walker);
/* `address` is the preferred return address, or NULL. */
void walker_exception(struct walker *walker, unsigned int number, const uint64_t *address);
/*
 * For trace of execution while the core is halted, as at the seam of a circular buffer. It belongs
 * to another run, so this reports a gap, once for each halt.
 */
void walker_gap_while_halted(struct walker *walker);

/*
 * Call this when the PC is needed. If the target of an indirect branch was not traced, pops it
 * from the return stack. Returns whether the PC is now known.
 */
bool walker_resolve_pc(struct walker *walker);

/* Runs to the next waypoint. Its range gets `cycles`, unless that is NULL. */
void walker_atom(struct walker *walker, bool taken, const uint32_t *cycles);

enum walk_end {
	STOP_BEFORE, /* an exception came before the instruction at the address */
	STOP_AFTER,  /* that instruction ran too, and is no waypoint */
	TAKE_BRANCH, /* that instruction is a waypoint, and the only one to be taken */
};

/* Runs straight ahead to an address. */
void walker_run_to(struct walker *walker, uint64_t address, enum walk_end end);
/*
 * Runs up to an M-profile exception, whose return address points two bytes into an instruction if
 * that was interrupted and will restart. Returns the address at which execution will continue.
 */
uint64_t walker_run_to_interrupted(struct walker *walker, uint64_t address);
/* Runs `count` instructions if there is only one path that they can have taken. */
bool walker_run_count(struct walker *walker, uint64_t count, const uint64_t *next_address);

static inline bool walker_has_block(const struct walker *walker)
{
	return walker->block && walker->block != &pending_target_block;
}

/* As walker_set_pc(), and finds the block there, as the inner loops need it. */
static inline void walker_jump(struct walker *walker, uint64_t address, enum isa isa,
			       enum block_length length)
{
	walker->block = block_cache_find(walker->cache, &walker->space, address, isa, length);
}

/* Keeps the range that has been written at batch->next. */
static inline void walker_keep_range(struct walker *walker)
{
	walker->stats.instructions += walker->batch->next++->count;
	batch_check(walker->batch);
}

static inline void walker_emit(struct walker *walker, const struct instruction_range *range)
{
	*walker->batch->next = *range;
	walker_keep_range(walker);
}

/* Setting a bit field in memory would cost the inner loop a load and a second store. */
static inline void copy_range(struct instruction_range *to, const struct instruction_range *from,
			      uint64_t taken)
{
	static const union range_words {
		struct instruction_range range;
		uint64_t words[3];
	} only_taken = { .range.taken = 1 };
	uint64_t tail;

	memcpy(to, from, 2 * sizeof(tail));
	memcpy(&tail, (const char *)from + 2 * sizeof(tail), sizeof(tail));
	tail |= taken * only_taken.words[2];
	memcpy((char *)to + 2 * sizeof(tail), &tail, sizeof(tail));
}

/* Follows up to BATCH_SLACK atoms, the oldest in bit 0. This is the decoder's hot loop. */
static inline void walker_atoms(struct walker *walker, uint64_t atoms, unsigned int count)
{
	while (count) {
		struct code_block *block = walker->block, *next;
		struct instruction_range *out = walker->batch->next;
		uint64_t instructions = 0;

		if (likely(block)) {
			while ((next = block->next[atoms & 1])) {
				copy_range(out++, &block->range, atoms & 1);
				instructions += block->range.count;
				block = next;
				atoms >>= 1;
				if (!--count)
					break;
			}
			walker->block = block;
			walker->stats.instructions += instructions;
			walker->batch->next = out;
			batch_check(walker->batch);
			if (likely(!count))
				return;
		}
		walker->atoms_left = count;
		walker_atom(walker, atoms & 1, NULL);
		atoms >>= 1;
		count--;
	}
}
