/*
 * The fast path for ETMv3's P-headers, where the block cache already links each instruction to the
 * next. It gives the same result as handle_atom() in flow.c, but keeps its state in registers.
 */
#include "decode/coresight/etm3/etm3.h"

/* One call handles at most this many packets, so that no count can overflow. */
#define LOOP_PACKETS_MAX 256

/* The loop's working copy of struct etm3_state and of the walker's position. */
struct loop_state {
	struct code_block *next;       /* the instruction that runs next */
	struct instruction_range *run; /* built in place in the batch */
	uint64_t run_start;
	unsigned int run_count;

	const struct instruction_range *last; /* from the block cache; the next three complete it */
	bool taken, conditional;
	uint32_t last_cycles;

	uint64_t cycles, instructions;
	unsigned int in_it_block;
};

static inline void copy_last(struct instruction_range *to, const struct loop_state *loop,
			     bool cycle_accurate)
{
	copy_range(to, loop->last, loop->taken);
	to->last = loop->last->last | loop->conditional * INSN_CONDITIONAL;
	if (cycle_accurate) {
		to->cycles = loop->last_cycles;
		to->has_cycles = true;
	}
}

/* Written without branches, since the host CPU cannot predict where a run ends. */
static inline void retire_last(struct loop_state *loop, bool cycle_accurate)
{
	const struct instruction_range *last = loop->last;
	bool ends_run = cycle_accurate | !loop->taken | !!(last->last & INSN_WAYPOINT);
	unsigned int count = loop->run_count + last->count, complete = count * ends_run;

	loop->run_start = loop->run_count ? loop->run_start : last->start;
	copy_last(loop->run, loop, cycle_accurate);
	loop->run->start = loop->run_start;
	loop->run->count = count;
	loop->run += complete != 0;
	loop->instructions += complete;
	loop->run_count = count - complete;
}

/* Stops at the first atom whose successor is not linked, and leaves the rest in `fields`. */
static inline void handle_linked_atoms(struct loop_state *loop, struct p_header *fields,
				       bool cycle_accurate)
{
	loop->cycles += fields->waits;
	fields->waits = 0;
	for (; fields->atom_count && loop->next->next[fields->atoms & 1];
	     fields->atom_count--, fields->atoms >>= 1) {
		const struct code_block *block = loop->next;

		retire_last(loop, cycle_accurate);
		loop->last = &block->range;
		loop->taken = fields->atoms & 1;
		loop->conditional = !!loop->in_it_block | !loop->taken;
		loop->in_it_block = loop->in_it_block ? loop->in_it_block - 1 : block->it_length;
		loop->next = block->next[loop->taken];
		if (cycle_accurate) {
			loop->last_cycles = loop->cycles + fields->waits_per_atom;
			loop->cycles = 0;
		}
	}
}

static inline struct loop_state load_loop_state(const struct flow_decoder *decoder)
{
	const struct etm3_state *state = etm3_state(decoder);

	*decoder->walker.batch->next = state->run;
	return (struct loop_state){ .next = decoder->walker.block,
				    .run = decoder->walker.batch->next,
				    .run_start = state->run.start,
				    .run_count = state->run.count,
				    .last = &state->last,
				    .taken = state->last.taken,
				    .last_cycles = state->last.cycles,
				    .cycles = state->cycles,
				    .in_it_block = state->in_it_block };
}

static inline void store_loop_state(struct flow_decoder *decoder, const struct loop_state *loop,
				    bool cycle_accurate)
{
	struct etm3_state *state = etm3_state(decoder);
	struct walker *walker = &decoder->walker;

	state->run = loop->run_count ? *loop->run : (struct instruction_range){ 0 };
	if (loop->last != &state->last)
		copy_last(&state->last, loop, cycle_accurate);
	state->cycles = loop->cycles;
	state->in_it_block = loop->in_it_block;
	walker->block = loop->next;
	walker->stats.instructions += loop->instructions;
	walker->batch->next = loop->run;
	batch_check(walker->batch);
}

static inline __attribute__((always_inline)) const uint8_t *
handle_p_headers(struct flow_decoder *decoder, const uint8_t *bytes, const uint8_t *end,
		 bool cycle_accurate)
{
	const struct instruction_range *limit = decoder->walker.batch->limit;
	struct loop_state loop = load_loop_state(decoder);
	struct p_header fields = { 0 };
	const uint8_t *first = bytes;

	end = first + MIN(end - first, LOOP_PACKETS_MAX);
	while (bytes < end && etm3_is_p_header(*bytes) && !fields.atom_count && loop.run < limit &&
	       (fields = etm3_p_header(*bytes, cycle_accurate)).valid) {
		handle_linked_atoms(&loop, &fields, cycle_accurate);
		bytes++;
	}
	store_loop_state(decoder, &loop, cycle_accurate);
	decoder->walker.stats.packets += bytes - first;
	if (fields.atom_count) {
		decoder->walker.packet = bytes - 1;
		etm3_follow_atoms(decoder, fields);
	}
	return bytes;
}

static bool can_use_fast_path(const struct flow_decoder *decoder)
{
	const struct etm3_state *state = etm3_state(decoder);

	return decoder->state.started && decoder->walker.block && !state->deferred_count &&
	       !state->unstacking && state->cycles < UINT32_MAX / 2 &&
	       state->run.count < UINT16_MAX - LOOP_PACKETS_MAX * ETM3_ATOMS_MAX &&
	       (decoder->source->registers[REG_ETMIDR] & ETMIDR_THUMB32_AS_ONE);
}

const uint8_t *etm3_fast_path(struct flow_decoder *decoder, const uint8_t *bytes,
			      const uint8_t *end)
{
	if (!etm3_is_p_header(*bytes) || !can_use_fast_path(decoder))
		return bytes;
	/* The constant argument makes the compiler specialise the loop. */
	return etmcr_has(decoder->source, ETMCR_CYCLE_ACCURATE) ?
		       handle_p_headers(decoder, bytes, end, true) :
		       handle_p_headers(decoder, bytes, end, false);
}
