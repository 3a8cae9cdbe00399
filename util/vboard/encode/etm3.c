/* ETMv3 (Arm IHI 0014): an atom for every instruction. */
#include <sys/param.h>

#include "vboard/encode/etm3_family.h"

#define I_SYNC_WITH_CYCLES 0x70
#define P_HEADER           0x80
#define P_HEADER_PAIR      0x82
#define P_HEADER_WAITS     0xa0
#define WAITS_MAX          8

static unsigned int run_limit(const struct encoder *encoder)
{
	return encoder->config.cycle_counts ? 7 : 15;
}

/* In cycle-accurate mode each pending atom stands for one cycle too. */
static void put_p_header(struct encoder *encoder)
{
	unsigned int run = MIN(leading_executed(encoder), run_limit(encoder));
	bool failed = run < encoder->atom_count && !(encoder->atoms >> run & 1);

	if (!run && encoder->atom_count >= 2 && !encoder->config.cycle_counts) {
		put_byte(encoder, P_HEADER_PAIR | 1 << 3 | !(encoder->atoms & 2) << 2);
		drop_atoms(encoder, 2);
		return;
	}
	put_byte(encoder, P_HEADER | failed << 6 | run << 2);
	drop_atoms(encoder, run + failed);
}

static void drain(struct encoder *encoder)
{
	while (encoder->atom_count)
		put_p_header(encoder);
}

static void put_waits(struct encoder *encoder, uint64_t waits)
{
	drain(encoder);
	while (waits) {
		unsigned int count = MIN(waits, WAITS_MAX);

		put_byte(encoder, P_HEADER_WAITS | (count - 1) << 2);
		waits -= count;
	}
}

static void add_atom(struct encoder *encoder, bool executed, uint64_t end_cycle)
{
	uint64_t cycles = take_cycles(encoder, end_cycle);

	if (encoder->config.cycle_counts && cycles > 1)
		put_waits(encoder, cycles - 1);
	queue_atom(encoder, executed);
	if (encoder->atom_count > run_limit(encoder))
		put_p_header(encoder);
}

static void put_sync(struct encoder *encoder, struct pc_state pc, uint64_t cycle,
		     enum sync_reason reason, bool with_a_sync)
{
	drain(encoder);
	if (with_a_sync)
		put_a_sync(encoder, ETM3_A_SYNC_ZEROS);
	if (encoder->config.cycle_counts && reason != SYNC_PERIODIC) {
		uint64_t untraced_cycles = take_cycles(encoder, cycle);

		put_byte(encoder, I_SYNC_WITH_CYCLES);
		/* Zero stands for a count that overflowed. */
		put_varint(encoder, untraced_cycles > UINT32_MAX ? 0 : untraced_cycles, 1, 5);
	} else {
		put_byte(encoder, ETM3_I_SYNC);
	}
	put_context_id(encoder);
	etm3_put_sync_information(encoder, reason);
	etm3_put_sync_address(encoder, pc);
}

static void put_instruction(struct encoder *encoder, const struct retired_instruction *instruction,
			    bool broadcast)
{
	bool changes_isa = instruction->next.isa != instruction->at.isa;

	add_atom(encoder, instruction->passed, instruction->cycle + instruction->cycles);
	if (is_taken_branch(instruction) &&
	    (instruction->kind == KIND_INDIRECT || broadcast || changes_isa)) {
		drain(encoder);
		etm3_put_branch(encoder, instruction->next, changes_isa, false);
	}
}

static void put_exception(struct encoder *encoder, const struct exception *exception,
			  const struct pc_state *last)
{
	/* A load or store is traced before it is known to abort, and is then cancelled. */
	bool cancel =
		exception->kind == EXCEPTION_DATA_ABORT || exception->kind == EXCEPTION_ALIGNMENT;

	(void)last;
	drain(encoder);
	if (cancel) {
		add_atom(encoder, true, encoder->core->cycle);
		drain(encoder);
	}
	etm3_put_exception(encoder, exception, cancel);
}

const struct encoder_ops etm3_encoder = {
	.sync = put_sync,
	.waypoint = put_instruction,
	.exception = put_exception,
	.context = etm3_put_context,
	.timestamp = etm3_put_timestamp,
	.trigger = etm3_put_trigger,
	.drain = drain,
};
