/* ETMv4 (Arm IHI 0064, chapter 6) and ETE (DDI 0487, chapter D5) instruction trace packets. */
#include "decode/coresight/etm4/etm4.h"

#define ETE_PE_RESET         0x00
#define ETE_TRANSACTION_FAIL 0x18

/* Format 6: three or more E atoms, and then one of either kind. */
#define RUN(n, last)                                                \
	{                                                           \
		((8u << (n)) - 1) | (last) << ((n) + 3), (n) + 4, 6 \
	}
#define RUNS_7(n, last)                                                           \
	RUN(n, last), RUN((n) + 1, last), RUN((n) + 2, last), RUN((n) + 3, last), \
		RUN((n) + 4, last), RUN((n) + 5, last), RUN((n) + 6, last)
#define RUNS(last) RUNS_7(0, last), RUNS_7(7, last), RUNS_7(14, last)

/* clang-format off */
const struct etm4_atoms etm4_atom_table[64] = {
	/* 0xc0 */ RUNS(1),
	/* 0xd5 */ { 0x00, 5, 5 }, { 0x0a, 5, 5 }, { 0x15, 5, 5 },
	/* 0xd8 */ { 0, 2, 2 }, { 1, 2, 2 }, { 2, 2, 2 }, { 3, 2, 2 },
	/* 0xdc */ { 0xe, 4, 4 }, { 0x0, 4, 4 }, { 0xa, 4, 4 }, { 0x5, 4, 4 },
	/* 0xe0 */ RUNS(0),
	/* 0xf5 */ { 0x1e, 5, 5 },
	/* 0xf6 */ { 0, 1, 1 }, { 1, 1, 1 },
	/* 0xf8 */ { 0, 3, 3 }, { 1, 3, 3 }, { 2, 3, 3 }, { 3, 3, 3 },
	/* 0xfc */ { 4, 3, 3 }, { 5, 3, 3 }, { 6, 3, 3 }, { 7, 3, 3 },
};
/* clang-format on */

static bool is_ete(const struct packet_reader *in)
{
	return in->source->protocol == &ete_protocol;
}

static enum packet_kind valid_if(bool allowed, enum packet_kind kind)
{
	return allowed ? kind : PACKET_BAD_MODE;
}

/* Before the first Trace Info, only the bits that packets have given are known. */
__attribute__((noinline, cold)) static void
track_known_bits(struct packet_reader *in, unsigned int base, unsigned int updated_bits)
{
	uint8_t *known = in->parser->known_bits;
	bool is_whole = updated_bits == 32 && !in->parser->context.aarch64;
	uint8_t bits = is_whole ? 64 : MAX(known[base], updated_bits);

	memmove(known + 1, known, ADDRESS_HISTORY - 1);
	known[0] = bits;
	in->packet->unknown_bits = 64 - bits;
}

/* The packet has replaced `updated_bits` of the address that had the index `base` in the history.
 */
static void set_packet_address(struct packet_reader *in, unsigned int base,
			       unsigned int updated_bits)
{
	if (unlikely(!in->parser->has_trace_info))
		track_known_bits(in, base, updated_bits);
	in->packet->address = in->parser->addresses[0];
	in->packet->isa = in->parser->isas[0];
	in->packet->updated_bits = updated_bits;
	in->packet->flags |= HAS_ADDRESS;
}

static void read_matched_address(struct packet_reader *in, unsigned int index)
{
	etm4_match_address(in->parser, index);
	set_packet_address(in, index, 0);
}

static void read_short_address(struct packet_reader *in, bool thumb)
{
	size_t size = etm4_short_address(in->parser, in->next, thumb);

	in->next += size;
	set_packet_address(in, 0, 8 * size + !thumb);
}

static void read_long_address(struct packet_reader *in, size_t size, bool thumb)
{
	etm4_long_address(in->parser, in->next, size, thumb);
	in->next += size;
	set_packet_address(in, 0, 8 * size);
}

static void read_context(struct packet_reader *in)
{
	struct core_context *context = &in->parser->context;
	uint32_t idr2 = source_register(in, REG_TRCIDR2);
	uint8_t info = read_byte(in);
	bool non_secure = info & 0x20;

	context->exception_level = info & 3;
	context->has_exception_level = true;
	context->aarch64 = info & 0x10;
	if (is_ete(in) && (info & 0x08))
		context->security = non_secure ? SECURITY_REALM : SECURITY_ROOT;
	else
		context->security = non_secure ? SECURITY_NON_SECURE : SECURITY_SECURE;
	in->packet->flags |= HAS_STATE;

	if (info & 0x40) {
		context->vmid = read_fixed(in, MIN(TRCIDR2_VMIDSIZE(idr2), 4));
		context->has_vmid = true;
		in->packet->flags |= HAS_VMID;
	}
	if (info & 0x80) {
		context->context_id = read_fixed(in, MIN(TRCIDR2_CIDSIZE(idr2), 4));
		context->has_context_id = true;
		in->packet->flags |= HAS_CONTEXT_ID;
	}
}

/* The context comes last, but says whether a 32-bit address has an upper half. */
static void read_address_and_context(struct packet_reader *in, size_t size, bool thumb)
{
	const uint8_t *address = in->next;

	in->next += size;
	read_context(in);
	etm4_long_address(in->parser, address, size, thumb);
	set_packet_address(in, 0, 8 * size);
}

static enum packet_kind read_extension(struct packet_reader *in)
{
	if (!*in->next)
		return read_async(in, ETM4_ASYNC_ZEROS);
	switch (read_byte(in)) {
	case 0x03:
		return PACKET_DISCARD;
	case 0x05:
		return PACKET_OVERFLOW;
	case 0x07:
		return valid_if(in->source->profile == PROFILE_M, PACKET_BRANCH_FUTURE_FLUSH);
	default:
		return PACKET_BAD_SEQUENCE;
	}
}

static enum packet_kind read_trace_info(struct packet_reader *in)
{
	struct packet_parser *parser = in->parser;
	struct packet *packet = in->packet;
	uint32_t sections = read_count(in, 32);

	if (sections & 0x01)
		packet->value = read_count(in, 32);
	if (sections & 0x02) /* the key that pairs these elements with data trace */
		read_count(in, 32);
	if (sections & 0x04)
		packet->commit = read_count(in, 32);
	if (sections & 0x08)
		packet->cycles = read_count(in, 32);
	if (sections & 0x10) /* the commit window */
		read_count(in, 32);

	if (!parser->has_trace_info)
		packet->flags |= FIRST_AFTER_SYNC;
	*parser = (struct packet_parser){ .context = parser->context,
					  .cycle_threshold = packet->cycles,
					  .synced = true,
					  .has_trace_info = true };
	return PACKET_TRACE_INFO;
}

static enum packet_kind read_etm4_timestamp(struct packet_reader *in, uint8_t header)
{
	read_timestamp(in, 64);
	if (header & 1)
		set_cycles(in->packet, read_count(in, 20));
	return PACKET_TIMESTAMP;
}

static enum packet_kind read_exception(struct packet_reader *in)
{
	struct packet *packet = in->packet;
	uint8_t info = read_byte(in);

	packet->exception = FIELD(info, 5, 1);
	packet->detail = (info >> 5 & 2) | (info & 1);
	packet->flags |= HAS_EXCEPTION;
	if (info & 0x80) {
		info = read_byte(in);
		packet->exception |= FIELD(info, 4, 0) << 5;
		packet->flags |= info & 0x20 ? FAULT_PENDING : 0;
	} else if (is_ete(in) && (packet->exception == ETE_PE_RESET ||
				  packet->exception == ETE_TRANSACTION_FAIL)) {
		read_byte(in); /* stands for the address, which is unknown */
		return packet->exception == ETE_PE_RESET ? PACKET_PE_RESET :
							   PACKET_TRANSACTION_FAIL;
	}
	return PACKET_EXCEPTION;
}

static enum packet_kind read_cycle_count(struct packet_reader *in, uint8_t header)
{
	struct packet *packet = in->packet;
	uint32_t threshold = in->parser->cycle_threshold, commit = 0;
	bool commits = !(source_register(in, REG_TRCIDR0) & TRCIDR0_COMMOPT);

	if (header >= 0x10) {
		commit = FIELD(header, 3, 2) + 1;
		set_cycles(packet, threshold + FIELD(header, 1, 0));
	} else if (header >= 0x0e) {
		if (commits)
			commit = read_count(in, 32);
		if (!(header & 1))
			set_cycles(packet, threshold + read_count(in, 20));
	} else {
		uint8_t payload = read_byte(in);

		commit = (payload >> 4) + (header & 1 ? source_register(in, REG_TRCIDR8) - 15 : 1);
		set_cycles(packet, threshold + FIELD(payload, 3, 0));
	}
	if (commits) {
		packet->commit = commit;
		packet->flags |= HAS_COMMIT;
	}
	return PACKET_CYCLE_COUNT;
}

/* A Cancel or Mispredict packet applies its atoms, then the cancel, then the mispredict. */
static enum packet_kind read_cancel(struct packet_reader *in, uint8_t header)
{
	static const struct etm4_atoms atoms[] = {
		{ 0, 0, 0 }, { 1, 1, 0 }, { 3, 2, 0 }, { 0, 1, 0 }
	};
	struct packet *packet = in->packet;
	unsigned int choice = 0;

	if (header < 0x30) {
		packet->cancel = read_count(in, 32);
	} else if (header < 0x38) {
		choice = FIELD(header, 1, 0);
		packet->cancel = FIELD(header, 2, 2);
	} else {
		choice = FIELD(header, 0, 0);
		packet->cancel = FIELD(header, 2, 1) + 2;
	}
	packet->atoms = atoms[choice].bits;
	packet->atom_count = atoms[choice].count;
	if (header != 0x2e)
		packet->flags |= MISPREDICTS;
	return PACKET_CANCEL;
}

static void skip_conditional_result(struct packet_reader *in)
{
	if (read_byte(in) & 0x80)
		read_count(in, 29);
}

/* Headers 0x40 to 0x6f. They concern instructions that do not branch, so flow needs no field. */
static enum packet_kind read_conditional(struct packet_reader *in, uint8_t header)
{
	switch (header) {
	case 0x47:
	case 0x4b:
	case 0x4f:
	case 0x60 ... 0x67:
		return PACKET_RESERVED;
	case 0x50 ... 0x5f:
	case 0x6d:
		read_byte(in);
		break;
	case 0x68 ... 0x6b:
		skip_conditional_result(in);
		skip_conditional_result(in);
		break;
	case 0x6c:
		read_count(in, 32);
		break;
	case 0x6e ... 0x6f:
		skip_conditional_result(in);
		break;
	default:
		break;
	}
	return valid_if(!is_ete(in) && TRCCONFIGR_COND(source_register(in, REG_TRCCONFIGR)),
			PACKET_CONDITIONAL);
}

static enum packet_kind read_q(struct packet_reader *in, unsigned int type)
{
	switch (type) {
	case 0x0 ... 0x2:
		read_matched_address(in, type);
		break;
	case 0x5 ... 0x6:
		read_short_address(in, type == 0x6);
		break;
	case 0xa ... 0xb:
		read_long_address(in, 4, type == 0xb);
		break;
	case 0xc:
	case 0xf:
		break;
	default:
		return PACKET_RESERVED;
	}
	if (type != 0xf) {
		in->packet->value = read_count(in, 32);
		in->packet->flags |= HAS_VALUE;
	}
	return valid_if(TRCIDR0_QSUPP(source_register(in, REG_TRCIDR0)), PACKET_Q);
}

static enum packet_kind read_source_address(struct packet_reader *in, uint8_t header)
{
	if (header <= 0xb2)
		read_matched_address(in, header & 3);
	else if (header <= 0xb5)
		read_short_address(in, header & 1);
	else
		read_long_address(in, header <= 0xb7 ? 4 : 8, header & 1);
	return valid_if(is_ete(in), PACKET_SOURCE_ADDRESS);
}

/* Headers 0x80 to 0xbf. */
static enum packet_kind read_address_group(struct packet_reader *in, uint8_t header)
{
	switch (header) {
	case 0x80:
		return PACKET_CONTEXT;
	case 0x81:
		read_context(in);
		return PACKET_CONTEXT;
	case 0x82 ... 0x83:
		read_address_and_context(in, 4, header == 0x83);
		return PACKET_ADDRESS;
	case 0x85 ... 0x86:
		read_address_and_context(in, 8, header == 0x86);
		return PACKET_ADDRESS;
	case 0x88:
		return valid_if(is_ete(in) ||
					TRCIDR1_TRCARCHMIN(source_register(in, REG_TRCIDR1)) >= 6,
				PACKET_TIMESTAMP_MARKER);
	case ETM4_EXACT_MATCH ... ETM4_EXACT_MATCH + 2:
		read_matched_address(in, header - ETM4_EXACT_MATCH);
		return PACKET_ADDRESS;
	case ETM4_SHORT_IS0 ... ETM4_SHORT_IS1:
		read_short_address(in, header == ETM4_SHORT_IS1);
		return PACKET_ADDRESS;
	case ETM4_LONG32_IS0 ... ETM4_LONG32_IS1:
		read_long_address(in, 4, header == ETM4_LONG32_IS1);
		return PACKET_ADDRESS;
	case ETM4_LONG64_IS0 ... ETM4_LONG64_IS1:
		read_long_address(in, 8, header == ETM4_LONG64_IS1);
		return PACKET_ADDRESS;
	case 0xa0 ... 0xaf:
		return read_q(in, header & 0xf);
	case 0xb0 ... 0xb2:
	case 0xb4 ... 0xb9:
		return read_source_address(in, header);
	default:
		return PACKET_RESERVED;
	}
}

int etm4_parse(struct packet_reader *in, uint8_t header)
{
	struct packet *packet = in->packet;

	if (header >= ETM4_FIRST_ATOM) {
		packet->atoms = etm4_atom_table[header - ETM4_FIRST_ATOM].bits;
		packet->atom_count = etm4_atom_table[header - ETM4_FIRST_ATOM].count;
		return PACKET_ATOMS;
	}
	switch (header) {
	case 0x00:
		return read_extension(in);
	case 0x01:
		return read_trace_info(in);
	case 0x02 ... 0x03:
		return read_etm4_timestamp(in, header);
	case 0x04:
		return PACKET_TRACE_ON;
	case 0x05:
		return valid_if(in->source->profile == PROFILE_M, PACKET_FUNCTION_RETURN);
	case 0x06:
		return read_exception(in);
	case 0x07:
		return valid_if(!is_ete(in), PACKET_EXCEPTION_RETURN);
	case 0x08:
		return PACKET_RESERVED;
	case 0x09:
		packet->detail = read_byte(in) & 3;
		packet->value = read_fixed(in, 8);
		return valid_if(is_ete(in), PACKET_INSTRUMENTATION);
	case 0x0a:
		return valid_if(is_ete(in), PACKET_TRANSACTION_START);
	case 0x0b:
		return valid_if(is_ete(in), PACKET_TRANSACTION_COMMIT);
	case 0x0c ... 0x1f:
		return read_cycle_count(in, header);
	case 0x20 ... 0x2c:
		return valid_if(!is_ete(in) && TRCCONFIGR_DATA(source_register(in, REG_TRCCONFIGR)),
				PACKET_DATA_SYNC_MARKER);
	case 0x2d:
		packet->commit = read_count(in, 32);
		packet->flags |= HAS_COMMIT;
		return PACKET_COMMIT;
	case 0x2e ... 0x3f:
		return read_cancel(in, header);
	case 0x40 ... 0x6f:
		return read_conditional(in, header);
	case 0x70:
		return PACKET_IGNORE;
	case 0x71 ... 0x7f:
		packet->value = header & 0xf;
		return PACKET_EVENT;
	default:
		return read_address_group(in, header);
	}
}
