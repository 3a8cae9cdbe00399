/* Reads ITM and DWT packets. */
#include "decode/coresight/itm/itm.h"

/* A longer run of zeros is given as several packets. */
#define ZEROS_MAX 24
/*
 * After a bad packet, the next header may be any byte. A sync packet settles that, but a unit may
 * send only one. Without it the parser is taken to be back in step after this many good bytes.
 */
#define DOUBTED_BYTES 4096

#define PORTS_PER_PAGE 32

enum packet_kind itm_header_kind(uint8_t header)
{
	if (header & 3)
		return header & 4 ? PACKET_DWT : PACKET_STIMULUS;
	if (header & 8)
		return PACKET_EXTENSION;
	switch (header) {
	case 0x00:
		return PACKET_ASYNC;
	case 0x70:
		return PACKET_OVERFLOW;
	case 0x94:
		return PACKET_TIMESTAMP;
	case 0xb4:
		return PACKET_TIMESTAMP_HIGH;
	default:
		return (header & 4) || (header & 0xc0) == 0x80 ? PACKET_RESERVED :
								 PACKET_LOCAL_TIMESTAMP;
	}
}

bool itm_packet_is_defined(const struct packet *packet)
{
	unsigned int size = itm_payload_size(packet);

	if (packet->kind != PACKET_DWT)
		return !packet_is_lost_bytes(packet);
	switch (packet->detail) {
	case DWT_COUNTER_WRAP:
		return size == 1 && packet->value < 0x40;
	case DWT_EXCEPTION:
		return size == 2 && DWT_EXCEPTION_ACTION(packet->value);
	case DWT_PC_SAMPLE:
		return size == 4 || (size == 1 && (!packet->value || packet->value == 0xff));
	case DWT_PMU_OVERFLOW:
		return size == 1;
	default:
		return packet->detail >= DWT_DATA_PC_OR_ADDRESS && packet->detail < DWT_ID_END;
	}
}

static enum packet_kind read_sync(struct packet_reader *in, uint8_t header)
{
	struct itm_parser *state = &in->parser->itm;
	bool continues = state->in_zeros;
	unsigned int zeros = 0;
	uint8_t byte = header;

	for (; !byte && ++zeros < ZEROS_MAX; byte = read_byte(in))
		;
	state->in_zeros = !byte;
	if (!byte)
		return PACKET_IGNORE;
	if (byte != 0x80 || (zeros < ITM_SYNC_ZEROS && !continues))
		return PACKET_BAD_SEQUENCE;
	*state = (struct itm_parser){ .had_sync = true };
	return PACKET_ASYNC;
}

/* Seven bits a byte, until bit 7 is clear. False if it is still set in the last byte allowed. */
static bool read_payload(struct packet_reader *in, unsigned int most_bytes)
{
	struct packet *packet = in->packet;
	uint8_t byte;

	do {
		byte = read_byte(in);
		packet->value |= (uint64_t)(byte & 0x7f) << packet->updated_bits;
		packet->updated_bits += 7;
	} while ((byte & 0x80) && --most_bytes);
	return !(byte & 0x80);
}

static bool read_global_low(struct packet_reader *in)
{
	struct packet *packet = in->packet;

	if (!read_payload(in, 4))
		return false;
	if (packet->updated_bits > GLOBAL_LOW_BITS) {
		packet->detail = packet->value >> GLOBAL_LOW_BITS;
		packet->value = low_bits(packet->value, GLOBAL_LOW_BITS);
		packet->updated_bits = GLOBAL_LOW_BITS;
		packet->unlisted_bits = 0x60;
	}
	return true;
}

static bool read_fields(struct packet_reader *in, enum packet_kind kind, uint8_t header)
{
	struct packet *packet = in->packet;

	switch (kind) {
	case PACKET_STIMULUS:
	case PACKET_DWT:
		packet->value = read_fixed(in, 1u << ((header & 3) - 1));
		packet->detail = header >> 3;
		if (kind == PACKET_STIMULUS)
			packet->detail += in->parser->itm.page * PORTS_PER_PAGE;
		return true;
	case PACKET_LOCAL_TIMESTAMP:
		if (header & 0x80) {
			packet->detail = FIELD(header, 5, 4);
			return read_payload(in, 4);
		}
		packet->value = FIELD(header, 6, 4);
		return true;
	case PACKET_TIMESTAMP:
		return read_global_low(in);
	case PACKET_TIMESTAMP_HIGH:
		return read_payload(in, 6);
	case PACKET_EXTENSION:
		packet->value = FIELD(header, 6, 4);
		packet->updated_bits = 3;
		if (itm_selects_page(header))
			in->parser->itm.page = packet->value;
		return !(header & 0x80) || read_payload(in, 4);
	default:
		return true;
	}
}

int itm_parse(struct packet_reader *in, uint8_t header)
{
	struct itm_parser *state = &in->parser->itm;
	enum packet_kind kind = itm_header_kind(header);
	const uint8_t *payload = in->next;

	if (kind == PACKET_ASYNC || state->in_zeros)
		kind = read_sync(in, header);
	else if (!read_fields(in, kind, header))
		kind = PACKET_BAD_SEQUENCE;

	if (kind < PACKET_ASYNC) {
		state->doubted_bytes = state->had_sync ? DOUBTED_BYTES : 0;
	} else if (state->doubted_bytes) {
		in->packet->flags |= IN_DOUBT;
		state->doubted_bytes -= MIN(state->doubted_bytes, in->next - payload + 1);
	}
	return kind;
}
