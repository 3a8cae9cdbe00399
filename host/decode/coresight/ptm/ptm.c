/* Program Flow Trace (Arm IHI 0035, chapters 4 and 5). etm3/format.c prints its packets. */
#include "decode/coresight/etm3/etm3.h"

struct ptm_atoms {
	uint8_t bits; /* the oldest is bit 0, and E is 1 */
	uint8_t count;
};

/* For trace without cycle counts. In the header a set bit is an N atom, and the oldest is the
 * highest. */
static inline struct ptm_atoms ptm_atoms(uint8_t header)
{
	unsigned int count = 30 - __builtin_clz((header & 0x78) | 0x04);
	unsigned int reversed = (header & 0x02) << 3 | (header & 0x04) << 1 | (header & 0x08) >> 1 |
				(header & 0x10) >> 3 | (header & 0x20) >> 5;

	return (struct ptm_atoms){ (reversed ^ 0x1f) >> (5 - count), count };
}

static void read_cycles_from(struct packet_reader *in, uint8_t first)
{
	set_cycles(in->packet, FIELD(first, 5, 2) | (first & 0x40 ? read_count(in, 28) << 4 : 0));
}

static void read_cycles(struct packet_reader *in)
{
	if (etmcr_has(in->source, ETMCR_CYCLE_ACCURATE))
		read_cycles_from(in, read_byte(in));
}

static enum packet_kind read_atoms(struct packet_reader *in, uint8_t header)
{
	struct ptm_atoms atoms = ptm_atoms(header);

	if (etmcr_has(in->source, ETMCR_CYCLE_ACCURATE)) {
		atoms = (struct ptm_atoms){ !(header & 0x02), 1 };
		read_cycles_from(in, header);
	}
	in->packet->atoms = atoms.bits;
	in->packet->atom_count = atoms.count;
	return PACKET_ATOMS;
}

static enum packet_kind read_branch(struct packet_reader *in, uint8_t header)
{
	struct compressed_address address = etm3_read_address(in, header, true);

	if ((address.fifth_byte & 0x80) || !etm3_expand_address(in, &address))
		return PACKET_BAD_SEQUENCE;
	if (address.info_follows) {
		uint8_t byte = read_byte(in);

		etm3_apply_exception_byte(in, byte);
		if (byte & 0x80)
			etm3_apply_second_exception_byte(in, read_byte(in));
	}
	read_cycles(in);
	return PACKET_ADDRESS;
}

static enum packet_kind read_waypoint_update(struct packet_reader *in)
{
	struct compressed_address address = etm3_read_address(in, read_byte(in), true);

	if ((address.fifth_byte & 0x80) || !etm3_expand_address(in, &address))
		return PACKET_BAD_SEQUENCE;
	if (address.info_follows)
		etm3_apply_alternative_isa(in, read_byte(in) & 0x40);
	return PACKET_WAYPOINT_UPDATE;
}

static enum packet_kind read_isync(struct packet_reader *in)
{
	uint32_t address = read_fixed(in, 4);

	/* PTM does not trace Jazelle state, and that bit is reserved. */
	etm3_apply_isync(in, address, read_byte(in) & ~0x10);
	if (in->packet->detail != ISYNC_PERIODIC)
		read_cycles(in);
	etm3_read_context_id(in);
	return PACKET_ISYNC;
}

static int ptm_parse(struct packet_reader *in, uint8_t header)
{
	enum packet_kind kind;

	if (header & 0x01)
		return read_branch(in, header);
	if (header & 0x80)
		return read_atoms(in, header);
	if (header == 0x08)
		return read_isync(in);
	if (header == 0x72)
		return read_waypoint_update(in);
	kind = etm3_read_shared_packet(in, header);
	if (kind == PACKET_TIMESTAMP)
		read_cycles(in);
	return kind;
}

static void report_cycles(struct walker *walker, const struct packet *packet)
{
	if (packet->cycles)
		walker_report(walker, FLOW_CYCLES, packet->cycles);
}

/* The target of an indirect branch that was traced with an atom is on the return stack. */
static inline void follow_return(struct walker *walker)
{
	if (walker->has_return_stack && !walker_has_block(walker) && walker_resolve_pc(walker))
		walker_jump(walker, walker->state->address, walker->state->isa, TO_WAYPOINT);
}

static void handle_atoms(struct walker *walker, const struct packet *packet)
{
	if (packet->flags & HAS_CYCLES)
		walker_atom(walker, packet->atoms, &packet->cycles);
	else
		walker_atoms(walker, packet->atoms, packet->atom_count);
	follow_return(walker);
}

static void handle_branch(struct walker *walker, const struct packet *packet)
{
	if (packet->exception) {
		bool known = walker_resolve_pc(walker);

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

static void ptm_follow(struct flow_decoder *decoder, const struct packet *packet)
{
	struct walker *walker = &decoder->walker;

	if (packet->kind == PACKET_ISYNC)
		etm3_follow_isync(decoder, packet);
	if (!decoder->state.started && packet->kind != PACKET_TIMESTAMP)
		return;
	if (unlikely(walker->state->halt_state) && etm3_drops_while_halted(decoder, packet))
		return;

	switch (packet->kind) {
	case PACKET_ATOMS:
		handle_atoms(walker, packet);
		break;
	case PACKET_ADDRESS:
		handle_branch(walker, packet);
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
		walker_event(walker, etm3_timestamp_event(decoder->source, packet));
		break;
	case PACKET_EVENT:
		walker_report(walker, FLOW_TRACE_EVENT, 0);
		break;
	case PACKET_EXCEPTION_RETURN:
		walker_report(walker, FLOW_EXCEPTION_RETURN, 0);
		break;
	default:
		break;
	}
}

static const uint8_t *ptm_fast_path(struct flow_decoder *decoder, const uint8_t *bytes,
				    const uint8_t *end)
{
	struct walker *walker = &decoder->walker;

	if (!etm3_is_p_header(*bytes) || !decoder->state.started ||
	    decoder->state.walk.halt_state || etmcr_has(decoder->source, ETMCR_CYCLE_ACCURATE))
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

static void configure(struct walker *walker, const struct trace_source *source)
{
	walker->has_return_stack = etmcr_has(source, ETMCR_RETURN_STACK);
	if (source->registers[REG_ETMCCER] & ETMCCER_BARRIER_WAYPOINTS)
		walker->space.isa_options = ISA_BARRIERS_ARE_WAYPOINTS;
}

/* OpenCSD ignores the return stack unless ETMCCER declares one, which a Cortex-A9's does not. */
static uint32_t snapshot_register(const struct trace_source *source, enum trace_register reg)
{
	bool declare = reg == REG_ETMCCER && etmcr_has(source, ETMCR_RETURN_STACK);

	return source->registers[reg] | (declare ? ETMCCER_RETURN_STACK : 0);
}

const struct trace_protocol ptm_protocol = {
	ETM3_FAMILY,
	.name = "ptm",
	.title = "PTM",
	.defaults = { [REG_ETMIDR] = 0x411cf312, [REG_ETMCCER] = 0x34c01ac2 }, /* Cortex-A15 */
	.snapshot.pattern = "@(PTM|PFT)*",
	.snapshot.type = "PTM1",
	.snapshot.register_value = snapshot_register,
	.parse = ptm_parse,
	.one_byte = { 0x81, 0x80, ETMCR_CYCLE_ACCURATE }, /* atoms with no cycle count */
	.format = ptm_format,
	.configure = configure,
	.follow = ptm_follow,
	.fast_path = ptm_fast_path,
};
