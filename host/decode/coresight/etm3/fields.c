/* The fields and packets that ETMv3 and PTM have in common. */
#include "decode/coresight/etm3/etm3.h"

/* The manuals allow any number of zeros in an A-sync. A longer run than this is not trace. */
#define ASYNC_ZEROS_MAX 24

struct compressed_address etm3_read_address(struct packet_reader *in, uint8_t first,
					    bool alternative)
{
	struct compressed_address address = { .value = FIELD(first, 6, 1), .width = 6 };
	uint8_t byte = first;

	for (unsigned int size = 2; size <= 4 && (byte & 0x80); size++) {
		unsigned int width = 7;

		byte = read_byte(in);
		if (alternative && !(byte & 0x80)) {
			address.info_follows = byte & 0x40;
			width = 6;
		}
		address.value |= low_bits(byte, width) << address.width;
		address.width += width;
	}
	if (byte & 0x80) {
		address.fifth_byte = read_byte(in);
		address.is_full = true;
		address.info_follows = FIELD(address.fifth_byte, 7, 6) == 1;
	}
	return address;
}

static void set_isa(struct packet_reader *in, enum isa isa)
{
	if (isa != in->parser->isas[0])
		in->packet->flags |= CHANGES_ISA;
	in->packet->isa = in->parser->isas[0] = isa;
}

bool etm3_expand_address(struct packet_reader *in, const struct compressed_address *address)
{
	struct packet *packet = in->packet;
	uint8_t fifth = address->fifth_byte;
	enum isa isa = in->parser->isas[0];
	uint32_t value = address->value;
	unsigned int shift;

	if (address->is_full) {
		if ((fifth & 0x80) || FIELD(fifth, 5, 3) == 1)
			isa = ISA_A32;
		else if (fifth & 0x20)
			isa = ISA_JAZELLE;
		else if (fifth & 0x10)
			isa = isa == ISA_THUMBEE ? ISA_THUMBEE : ISA_T32;
		else
			return false;
		value |= (uint32_t)fifth << address->width;
	}
	set_isa(in, isa);
	shift = isa == ISA_A32 ? 2 : isa == ISA_JAZELLE ? 0 : 1;
	/* Until the instruction set is traced, OpenCSD lists PTM as Thumb and ETMv3 as ARM. */
	if (unlikely(in->parser->known_bits[0] < 32) && !address->is_full &&
	    in->source->protocol == &ptm_protocol)
		shift = 1;
	packet->updated_bits = address->is_full ? 32 : address->width + shift;
	packet->address =
		replace_low_bits(in->parser->addresses[0], value << shift, packet->updated_bits);
	packet->unknown_bits = etm3_unknown_bits(in->parser->known_bits, packet->updated_bits);
	packet->flags |= HAS_ADDRESS;
	in->parser->addresses[0] = packet->address;
	return true;
}

void etm3_apply_alternative_isa(struct packet_reader *in, bool alternative)
{
	if (in->packet->isa == ISA_T32 || in->packet->isa == ISA_THUMBEE)
		set_isa(in, alternative ? ISA_THUMBEE : ISA_T32);
}

static void set_state(struct packet_reader *in, bool non_secure, bool hyp)
{
	struct core_context *context = &in->parser->context;

	context->security = non_secure ? SECURITY_NON_SECURE : SECURITY_SECURE;
	context->exception_level = hyp ? 2 : 0;
	context->has_exception_level = hyp;
	in->packet->flags |= HAS_STATE;
}

void etm3_apply_exception_byte(struct packet_reader *in, uint8_t byte)
{
	in->packet->exception = FIELD(byte, 4, 1);
	in->packet->flags |= HAS_EXCEPTION;
	set_state(in, byte & 1, false);
	etm3_apply_alternative_isa(in, byte & 0x40);
}

void etm3_apply_second_exception_byte(struct packet_reader *in, uint8_t byte)
{
	in->packet->exception |= FIELD(byte, 4, 0) << 4;
	set_state(in, in->parser->context.security == SECURITY_NON_SECURE, byte & 0x20);
}

void etm3_apply_isync(struct packet_reader *in, uint32_t address, uint8_t info)
{
	struct packet *packet = in->packet;

	packet->detail = FIELD(info, 6, 5);
	set_state(in, info & 0x08, info & 0x02);
	if (info & 0x10) {
		set_isa(in, ISA_JAZELLE);
	} else {
		set_isa(in, !(address & 1) ? ISA_A32 : info & 0x04 ? ISA_THUMBEE : ISA_T32);
		address &= ~1u;
	}
	packet->address = in->parser->addresses[0] = address;
	packet->updated_bits = in->parser->known_bits[0] = 32;
	packet->flags |= HAS_ADDRESS;
}

void etm3_read_context_id(struct packet_reader *in)
{
	unsigned int size = ETMCR_CONTEXT_ID_SIZE(source_register(in, REG_ETMCR));

	if (!size)
		return;
	in->parser->context.context_id = read_fixed(in, size == 3 ? 4 : size);
	in->parser->context.has_context_id = true;
	in->packet->flags |= HAS_CONTEXT_ID;
}

enum packet_kind etm3_read_shared_packet(struct packet_reader *in, uint8_t header)
{
	switch (header) {
	case 0x00:
		return read_async(in, ASYNC_ZEROS_MAX);
	case 0x0c:
		in->packet->value = 1;
		return PACKET_EVENT;
	case 0x3c:
		in->parser->context.vmid = read_byte(in);
		in->parser->context.has_vmid = true;
		in->packet->flags |= HAS_VMID;
		return PACKET_VMID;
	case 0x42:
	case 0x46:
		read_timestamp(in,
			       source_register(in, REG_ETMCCER) & ETMCCER_TIMESTAMPS_64 ? 64 : 48);
		return PACKET_TIMESTAMP;
	case 0x66:
		return PACKET_IGNORE;
	case 0x6e:
		etm3_read_context_id(in);
		return in->packet->flags & HAS_CONTEXT_ID ? PACKET_CONTEXT : PACKET_BAD_MODE;
	case 0x76:
		return PACKET_EXCEPTION_RETURN;
	default:
		return PACKET_RESERVED;
	}
}
