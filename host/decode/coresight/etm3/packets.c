/* ETMv3 packets (Arm IHI 0014, chapter 7). */
#include "decode/coresight/etm3/etm3.h"

static struct compressed_address read_address(struct packet_reader *in, uint8_t first)
{
	return etm3_read_address(
		in, first,
		ETMIDR_MINOR(source_register(in, REG_ETMIDR)) >= 4 &&
			(source_register(in, REG_ETMIDR) & ETMIDR_ALTERNATIVE_BRANCH));
}

static enum packet_kind read_p_header(struct packet_reader *in, uint8_t header)
{
	bool cycle_accurate = etmcr_has(in->source, ETMCR_CYCLE_ACCURATE);
	struct p_header fields = etm3_p_header(header, cycle_accurate);

	in->packet->atoms = fields.atoms;
	in->packet->atom_count = fields.atom_count;
	if (cycle_accurate)
		set_cycles(in->packet, fields.waits + fields.waits_per_atom * fields.atom_count);
	return fields.valid ? PACKET_ATOMS : PACKET_RESERVED;
}

/* The older exception encoding, in ARM state only. For type 0, the vector gives the number. */
static void set_packet_fifth_byte_exception(struct packet *packet, uint8_t byte)
{
	static const uint8_t by_type[8] = { 0, 14, 7, 7, 5, 15, 4, 1 };
	static const uint8_t by_vector[8] = { 8, 9, 10, 11, 12, 13, 14, 15 };
	unsigned int type = FIELD(byte, 5, 3);

	packet->exception = type ? by_type[type] : by_vector[FIELD(packet->address, 4, 2)];
	packet->flags |= HAS_EXCEPTION | (byte & 0x40 ? CANCELS_INSTRUCTION : 0);
}

static void read_exception_bytes(struct packet_reader *in)
{
	uint8_t byte = read_byte(in);

	etm3_apply_exception_byte(in, byte);
	if (byte & 0x20)
		in->packet->flags |= CANCELS_INSTRUCTION;
	for (unsigned int count = 1; count < 3 && (byte & 0x80); count++) {
		byte = read_byte(in);
		if (byte & 0x40)
			in->packet->detail = FIELD(byte, 3, 0);
		else
			etm3_apply_second_exception_byte(in, byte);
	}
}

static enum packet_kind read_branch(struct packet_reader *in, uint8_t header)
{
	struct compressed_address address = read_address(in, header);

	if (!etm3_expand_address(in, &address))
		return PACKET_BAD_SEQUENCE;
	if (address.fifth_byte & 0x80)
		set_packet_fifth_byte_exception(in->packet, address.fifth_byte);
	else if (address.info_follows)
		read_exception_bytes(in);
	return PACKET_ADDRESS;
}

static enum packet_kind read_isync(struct packet_reader *in)
{
	struct packet *packet = in->packet;
	struct compressed_address current;
	uint8_t info;

	etm3_read_context_id(in);
	info = read_byte(in);
	if (etmcr_has(in->source, ETMCR_DATA_ONLY)) {
		etm3_apply_isync(in, 0, info);
		packet->flags &= ~HAS_ADDRESS;
		return PACKET_ISYNC;
	}
	etm3_apply_isync(in, read_fixed(in, 4), info);
	if (!(info & 0x80))
		return PACKET_ISYNC;

	packet->value = packet->address;
	packet->flags |= LOAD_STORE_IN_PROGRESS;
	current = read_address(in, read_byte(in));
	return etm3_expand_address(in, &current) ? PACKET_ISYNC : PACKET_BAD_SEQUENCE;
}

static void read_data_address(struct packet_reader *in, bool present)
{
	struct packet *packet = in->packet;
	uint32_t update;

	if (!present || !etmcr_has(in->source, ETMCR_DATA_ADDRESSES))
		return;
	update = read_continued(in, 32, &packet->updated_bits);
	packet->address = replace_low_bits(in->parser->data_address, update, packet->updated_bits);
	packet->flags |= HAS_ADDRESS;
	packet->unknown_bits =
		etm3_unknown_bits(&in->parser->known_data_bits, packet->updated_bits);
	in->parser->data_address = packet->address;
}

static void read_data_value(struct packet_reader *in, uint8_t header)
{
	unsigned int size = FIELD(header, 3, 2);

	in->packet->value = read_fixed(in, size == 3 ? 4 : size);
	in->packet->flags |= HAS_VALUE;
}

static enum packet_kind read_data(struct packet_reader *in, uint8_t header)
{
	if (header == 0x50)
		return PACKET_STORE_FAILED;
	if (header == 0x62)
		return PACKET_DATA_SUPPRESSED;
	if ((header & 0xd3) == 0x02) {
		read_data_address(in, header & 0x20);
		read_data_value(in, header);
		return PACKET_DATA;
	}
	if ((header & 0xef) == 0x6a) {
		read_data_address(in, header & 0x10);
		return PACKET_DATA_NOT_TRACED;
	}
	if ((header & 0xd3) == 0x50) {
		in->packet->detail = FIELD(header, 3, 2);
		read_data_address(in, header & 0x20);
		return PACKET_DATA_PLACEHOLDER;
	}
	if ((header & 0x93) == 0x00) {
		in->packet->detail = FIELD(header, 6, 5);
		read_data_value(in, header);
		return PACKET_DATA_OUT_OF_ORDER;
	}
	return PACKET_RESERVED;
}

int etm3_parse(struct packet_reader *in, uint8_t header)
{
	enum packet_kind kind;

	if (header & 0x01)
		return read_branch(in, header);
	if (header & 0x80)
		return read_p_header(in, header);
	switch (header) {
	case 0x04:
		set_cycles(in->packet, read_count(in, 32));
		return PACKET_CYCLE_COUNT;
	case 0x08:
		return read_isync(in);
	case 0x70:
		set_cycles(in->packet, read_count(in, 32));
		return read_isync(in);
	case 0x7e:
		return PACKET_EXCEPTION_ENTRY;
	default:
		break;
	}
	kind = etm3_read_shared_packet(in, header);
	if (kind != PACKET_RESERVED)
		return kind;
	kind = read_data(in, header);
	if (kind != PACKET_RESERVED &&
	    !etmcr_has(in->source, ETMCR_DATA_VALUES | ETMCR_DATA_ADDRESSES))
		return PACKET_BAD_MODE;
	return kind;
}
