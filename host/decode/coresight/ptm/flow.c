/* What PTM's packets mean (Arm IHI 0035, chapter 5). Only waypoints are traced. */
#include "decode/coresight/ptm/packets.h"
#include "decode/coresight/registers.h"
#include "decode/flow/flow_decoder.h"

static void report_cycles(struct walker *walker, const struct packet *packet)
{
	if (packet->cycles)
		walker_event(walker,
			     (struct flow_event){ .kind = FLOW_CYCLES, .value = packet->cycles });
}

/* The target of an indirect branch that was traced with an atom is on the return stack. */
static inline void follow_return(struct walker *walker)
{
	if (walker->has_return_stack && !walker_has_block(walker) && walker_resolve(walker))
		walker_jump(walker, walker->state->address, walker->state->isa, TO_WAYPOINT);
}

static void take_atoms(struct walker *walker, const struct packet *packet)
{
	if (packet->flags & HAS_CYCLES)
		walker_atom(walker, packet->atoms, &packet->cycles);
	else
		walker_atoms(walker, packet->atoms, packet->atom_count);
	follow_return(walker);
}

static void take_branch(struct walker *walker, const struct packet *packet)
{
	if (packet->exception) {
		bool known = walker_resolve(walker);

		report_cycles(walker, packet);
		walker_exception(walker, packet->exception, known ? &walker->state->address : NULL);
	} else if (packet->flags & HAS_CYCLES) {
		walker_atom(walker, true, &packet->cycles);
	} else {
		walker_atoms(walker, true, 1);
	}
	if (packet->flags & HAS_STATE)
		walker_set_context(walker, &packet->context);
	walker_jump(walker, packet->address, packet->isa, TO_WAYPOINT);
}

void ptm_follow(struct flow_decoder *follower, const struct packet *packet)
{
	struct walker *walker = &follower->walker;

	if (packet->kind == PACKET_ISYNC)
		etm3_follow_isync(follower, packet);
	if (!follower->state.started && packet->kind != PACKET_TIMESTAMP)
		return;

	switch (packet->kind) {
	case PACKET_ATOMS:
		take_atoms(walker, packet);
		break;
	case PACKET_ADDRESS:
		take_branch(walker, packet);
		break;
	case PACKET_WAYPOINT_UPDATE:
		walker_run_to(walker, packet->address, STOP_AFTER);
		break;
	case PACKET_CONTEXT:
	case PACKET_VMID:
		walker_set_context(walker, &packet->context);
		break;
	case PACKET_TIMESTAMP:
		report_cycles(walker, packet);
		walker_event(walker, etm3_timestamp_event(follower->source, packet));
		break;
	case PACKET_EVENT:
		walker_event(walker, (struct flow_event){ .kind = FLOW_TRACE_EVENT });
		break;
	case PACKET_EXCEPTION_RETURN:
		walker_event(walker, (struct flow_event){ .kind = FLOW_EXCEPTION_RETURN });
		break;
	default:
		break;
	}
}

const uint8_t *ptm_follow_quickly(struct flow_decoder *follower, const uint8_t *bytes,
				  const uint8_t *end)
{
	struct walker *walker = &follower->walker;

	if (!follower->state.started ||
	    (follower->source->registers[REG_ETMCR] & ETMCR_CYCLE_ACCURATE))
		return bytes;
	for (; bytes < end && etm3_is_p_header(*bytes); bytes++) {
		struct ptm_atoms atoms = ptm_atoms(*bytes);

		walker->packet = bytes;
		walker->stats.packets++;
		walker_atoms(walker, atoms.bits, atoms.count);
		follow_return(walker);
	}
	return bytes;
}
