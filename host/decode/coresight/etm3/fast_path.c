/*
 * A short cut for ETMv3's P-headers, where the block cache already links each instruction to the
 * next. It gives what take_atom() in etm3_flow.c gives, but works in registers.
 */
#include "decode/coresight/etm3/etm3.h"

/* A stride is at most so many packets long, so that none of its counts can overflow. */
#define STRIDE_PACKETS_MAX 256

/* What changes with each atom. Most of it stands in for struct etm3_state. */
struct stride {
	struct code_block *next;       /* the instruction that runs next */
	struct instruction_range *run; /* in the batch, which keeps it once it is complete */
	uint64_t run_start;
	unsigned int run_count;

	const struct instruction_range *last; /* its code; the rest is in the three members below */
	bool taken, conditional;
	uint32_t last_cycles;

	uint64_t cycles, instructions;
	unsigned int in_it_block;
};

static inline void copy_last(struct instruction_range *to, const struct stride *stride,
			     bool cycle_accurate)
{
	copy_range(to, stride->last, stride->taken);
	to->last = stride->last->last | stride->conditional * INSN_CONDITIONAL;
	if (cycle_accurate) {
		to->cycles = stride->last_cycles;
		to->has_cycles = true;
	}
}

/* No branch depends on where a run ends, since the processor could not predict that. */
static inline void retire_last(struct stride *stride, bool cycle_accurate)
{
	const struct instruction_range *last = stride->last;
	bool ends_run = cycle_accurate | !stride->taken | !!(last->last & INSN_WAYPOINT);
	unsigned int count = stride->run_count + last->count, complete = count * ends_run;

	stride->run_start = stride->run_count ? stride->run_start : last->start;
	copy_last(stride->run, stride, cycle_accurate);
	stride->run->start = stride->run_start;
	stride->run->count = count;
	stride->run += complete != 0;
	stride->instructions += complete;
	stride->run_count = count - complete;
}

/* Leaves in `fields` the atoms from the first that has no link. */
static inline void take_linked_atoms(struct stride *stride, struct p_header *fields,
				     bool cycle_accurate)
{
	stride->cycles += fields->waits;
	fields->waits = 0;
	for (; fields->atom_count && stride->next->next[fields->atoms & 1];
	     fields->atom_count--, fields->atoms >>= 1) {
		const struct code_block *block = stride->next;

		retire_last(stride, cycle_accurate);
		stride->last = &block->range;
		stride->taken = fields->atoms & 1;
		stride->conditional = !!stride->in_it_block | !stride->taken;
		stride->in_it_block =
			stride->in_it_block ? stride->in_it_block - 1 : block->it_length;
		stride->next = block->next[stride->taken];
		if (cycle_accurate) {
			stride->last_cycles = stride->cycles + fields->waits_per_atom;
			stride->cycles = 0;
		}
	}
}

static inline struct stride start_stride(const struct flow_decoder *follower)
{
	const struct etm3_state *state = etm3_state(follower);

	*follower->walker.batch->next = state->run;
	return (struct stride){ .next = follower->walker.block,
				.run = follower->walker.batch->next,
				.run_start = state->run.start,
				.run_count = state->run.count,
				.last = &state->last,
				.taken = state->last.taken,
				.last_cycles = state->last.cycles,
				.cycles = state->cycles,
				.in_it_block = state->in_it_block };
}

static inline void end_stride(struct flow_decoder *follower, const struct stride *stride,
			      bool cycle_accurate)
{
	struct etm3_state *state = etm3_state(follower);
	struct walker *walker = &follower->walker;

	state->run = stride->run_count ? *stride->run : (struct instruction_range){ 0 };
	if (stride->last != &state->last)
		copy_last(&state->last, stride, cycle_accurate);
	state->cycles = stride->cycles;
	state->in_it_block = stride->in_it_block;
	walker->block = stride->next;
	walker->stats.instructions += stride->instructions;
	walker->batch->next = stride->run;
	batch_check(walker->batch);
}

static inline __attribute__((always_inline)) const uint8_t *
take_p_headers(struct flow_decoder *follower, const uint8_t *bytes, const uint8_t *end,
	       bool cycle_accurate)
{
	const struct instruction_range *limit = follower->walker.batch->limit;
	struct stride stride = start_stride(follower);
	struct p_header fields = { 0 };
	const uint8_t *first = bytes;

	end = first + MIN(end - first, STRIDE_PACKETS_MAX);
	while (bytes < end && etm3_is_p_header(*bytes) && !fields.atom_count &&
	       stride.run < limit && (fields = etm3_p_header(*bytes, cycle_accurate)).valid) {
		take_linked_atoms(&stride, &fields, cycle_accurate);
		bytes++;
	}
	end_stride(follower, &stride, cycle_accurate);
	follower->walker.stats.packets += bytes - first;
	if (fields.atom_count) {
		follower->walker.packet = bytes - 1;
		etm3_follow_atoms(follower, fields);
	}
	return bytes;
}

static bool can_hurry(const struct flow_decoder *follower)
{
	const struct etm3_state *state = etm3_state(follower);

	return follower->state.started && follower->walker.block && !state->deferred_count &&
	       !state->unstacking && state->cycles < UINT32_MAX / 2 &&
	       state->run.count < UINT16_MAX - STRIDE_PACKETS_MAX * ETM3_ATOMS_MAX &&
	       (follower->source->registers[REG_ETMIDR] & ETMIDR_THUMB32_AS_ONE);
}

const uint8_t *etm3_follow_quickly(struct flow_decoder *follower, const uint8_t *bytes,
				   const uint8_t *end)
{
	if (!etm3_is_p_header(*bytes) || !can_hurry(follower))
		return bytes;
	/* Each of these becomes a loop of its own. */
	return follower->source->registers[REG_ETMCR] & ETMCR_CYCLE_ACCURATE ?
		       take_p_headers(follower, bytes, end, true) :
		       take_p_headers(follower, bytes, end, false);
}
