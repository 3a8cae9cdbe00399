/* Program Flow Trace packets (Arm IHI 0035, chapter 4). */
#include "decode/coresight/etm3/fields.h"
#include "decode/coresight/ptm/packets.h"
#include "decode/coresight/registers.h"

static bool is_cycle_accurate(const struct reading *in)
{
	return source_register(in, REG_ETMCR) & ETMCR_CYCLE_ACCURATE;
}

static void read_cycles_from(struct reading *in, uint8_t first)
{
	set_cycles(in->packet, FIELD(first, 5, 2) | (first & 0x40 ? read_count(in, 28) << 4 : 0));
}

static void read_cycles(struct reading *in)
{
	if (is_cycle_accurate(in))
		read_cycles_from(in, read_byte(in));
}

static enum packet_kind read_atoms(struct reading *in, uint8_t header)
{
	struct ptm_atoms atoms = ptm_atoms(header);

	if (is_cycle_accurate(in)) {
		atoms = (struct ptm_atoms){ !(header & 0x02), 1 };
		read_cycles_from(in, header);
	}
	in->packet->atoms = atoms.bits;
	in->packet->atom_count = atoms.count;
	return PACKET_ATOMS;
}

static enum packet_kind read_branch(struct reading *in, uint8_t header)
{
	struct compressed_address address = etm3_read_address(in, header, true);

	if ((address.fifth_byte & 0x80) || !etm3_expand_address(in, &address))
		return PACKET_BAD_SEQUENCE;
	if (address.info_follows) {
		uint8_t byte = read_byte(in);

		etm3_take_exception_byte(in, byte);
		if (byte & 0x80)
			etm3_take_second_exception_byte(in, read_byte(in));
	}
	read_cycles(in);
	return PACKET_ADDRESS;
}

static enum packet_kind read_waypoint_update(struct reading *in)
{
	struct compressed_address address = etm3_read_address(in, read_byte(in), true);

	if ((address.fifth_byte & 0x80) || !etm3_expand_address(in, &address))
		return PACKET_BAD_SEQUENCE;
	if (address.info_follows)
		etm3_take_alternative_isa(in, read_byte(in) & 0x40);
	return PACKET_WAYPOINT_UPDATE;
}

static enum packet_kind read_isync(struct reading *in)
{
	uint32_t address = read_fixed(in, 4);

	/* PTM does not trace Jazelle state, and keeps that bit in reserve. */
	etm3_take_isync(in, address, read_byte(in) & ~0x10);
	if (in->packet->detail != ISYNC_PERIODIC)
		read_cycles(in);
	etm3_read_context_id(in);
	return PACKET_ISYNC;
}

enum packet_kind ptm_read_packet(struct reading *in, uint8_t header)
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
