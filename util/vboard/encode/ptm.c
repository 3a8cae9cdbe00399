/* PTM (Arm IHI 0035): an atom or an address for every waypoint. */
#include <sys/param.h>

#include "vboard/encode/etm3_family.h"

#define WAYPOINT_UPDATE  0x72
#define EXCEPTION_RETURN 0x76
#define ATOM             0x80
#define ATOMS_MAX        5

static void drain(struct encoder *encoder)
{
	unsigned int bits = 1; /* a leading 1, then the atoms, oldest first; 1 is N */

	if (!encoder->atom_count)
		return;
	for (; encoder->atom_count; drop_atoms(encoder, 1))
		bits = bits << 1 | !(encoder->atoms & 1);
	put_byte(encoder, ATOM | bits << 1);
}

/* `header` is ORed into the first byte: a cycle-accurate atom shares it with its count. */
static void put_cycles(struct encoder *encoder, unsigned int header, uint64_t cycle)
{
	uint64_t count;

	if (!encoder->config.cycle_counts)
		return;
	count = take_cycles(encoder, cycle);
	count = MIN(count, UINT32_MAX);
	put_byte(encoder, header | (count > 0xf) << 6 | (count & 0xf) << 2);
	if (count > 0xf)
		put_varint(encoder, count >> 4, 1, 4);
}

static void put_sync(struct encoder *encoder, struct pc_state pc, uint64_t cycle,
		     enum sync_reason reason, bool with_a_sync)
{
	drain(encoder);
	if (with_a_sync)
		put_a_sync(encoder, ETM3_A_SYNC_ZEROS);
	put_byte(encoder, ETM3_I_SYNC);
	etm3_put_sync_address(encoder, pc);
	etm3_put_sync_information(encoder, reason);
	if (reason != SYNC_PERIODIC)
		put_cycles(encoder, 0, cycle);
	put_context_id(encoder);
	encoder->return_count = 0;
}

static bool needs_address(struct encoder *encoder, const struct retired_instruction *waypoint,
			  bool broadcast)
{
	return is_taken_branch(waypoint) && !return_stack_update(encoder, waypoint, broadcast) &&
	       (waypoint->kind == KIND_INDIRECT || broadcast);
}

static void put_waypoint(struct encoder *encoder, const struct retired_instruction *waypoint,
			 bool broadcast)
{
	uint64_t end = waypoint->cycle + waypoint->cycles;

	if (needs_address(encoder, waypoint, broadcast)) {
		drain(encoder);
		etm3_put_branch(encoder, waypoint->next, waypoint->next.isa != waypoint->at.isa,
				false);
		put_cycles(encoder, 0, end);
		if (waypoint->returns_from_exception)
			put_byte(encoder, EXCEPTION_RETURN);
	} else if (encoder->config.cycle_counts) {
		put_cycles(encoder, ATOM | !waypoint->passed << 1, end);
	} else {
		queue_atom(encoder, waypoint->passed);
		if (encoder->atom_count == ATOMS_MAX)
			drain(encoder);
	}
}

static void put_exception(struct encoder *encoder, const struct exception *exception,
			  const struct pc_state *last)
{
	drain(encoder);
	if (last) {
		put_byte(encoder, WAYPOINT_UPDATE);
		etm3_put_branch(encoder, *last, false, false);
	}
	etm3_put_exception(encoder, exception, false);
	put_cycles(encoder, 0, encoder->core->cycle);
}

static void put_timestamp(struct encoder *encoder, uint64_t time)
{
	etm3_put_timestamp(encoder, time);
	put_cycles(encoder, 0, encoder->counted_cycle);
}

const struct encoder_ops ptm_encoder = {
	.sync = put_sync,
	.waypoint = put_waypoint,
	.exception = put_exception,
	.context = etm3_put_context,
	.timestamp = put_timestamp,
	.trigger = etm3_put_trigger,
	.drain = drain,
};
