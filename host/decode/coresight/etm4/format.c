/* Prints the packets of ETMv4 and ETE. */
#include "decode/coresight/etm4/etm4.h"

static const char *const titles[PACKET_KIND_COUNT] = {
	[PACKET_NOT_SYNC] = "I_NOT_SYNC : I Stream not synchronised",
	[PACKET_INCOMPLETE] = "I_INCOMPLETE_EOT : Incomplete packet at end of trace.",
	[PACKET_RESERVED] = "I_RESERVED : Reserved Packet Header",
	[PACKET_BAD_SEQUENCE] = "I_BAD_SEQUENCE : Invalid Sequence in packet.",
	[PACKET_BAD_MODE] = "I_RESERVED_CFG : Reserved header for current configuration.",
	[PACKET_ASYNC] = "I_ASYNC : Alignment Synchronisation.",
	[PACKET_CONTEXT] = "I_CTXT : Context Packet.",
	[PACKET_TIMESTAMP] = "I_TIMESTAMP : Timestamp.",
	[PACKET_EXCEPTION_RETURN] = "I_EXCEPT_RTN : Exception Return.",
	[PACKET_EVENT] = "I_EVENT : Trace Event.",
	[PACKET_IGNORE] = "I_IGNORE : Ignore.",
	[PACKET_TRACE_INFO] = "I_TRACE_INFO : Trace Info.",
	[PACKET_TRACE_ON] = "I_TRACE_ON : Trace On.",
	[PACKET_DISCARD] = "I_DISCARD : Discard.",
	[PACKET_OVERFLOW] = "I_OVERFLOW : Overflow.",
	[PACKET_BRANCH_FUTURE_FLUSH] = "I_BF_FLUSH : Branch Future Flush.",
	[PACKET_EXCEPTION] = "I_EXCEPT : Exception.",
	[PACKET_PE_RESET] = "I_PE_RESET : PE Reset.",
	[PACKET_FUNCTION_RETURN] = "I_FUNC_RET : V8M - function return.",
	[PACKET_COMMIT] = "I_COMMIT : Commit",
	[PACKET_Q] = "I_Q : Q Packet.",
	[PACKET_TRANSACTION_START] = "I_TRANS_ST : Transaction Start.",
	[PACKET_TRANSACTION_COMMIT] = "I_TRANS_COMMIT : Transaction Commit.",
	[PACKET_TRANSACTION_FAIL] = "I_TRANS_FAIL : Transaction Fail.",
	[PACKET_TIMESTAMP_MARKER] = "I_TS_MARKER : Timestamp Marker",
	[PACKET_INSTRUMENTATION] = "I_ITE : Instrumentation",
};

/* For the kinds of packet that have several formats. */
static const char *const titles_by_header[256] = {
	[0x0c ... 0x0d] = "I_CCNT_F2 : Cycle Count format 2.",
	[0x0e ... 0x0f] = "I_CCNT_F1 : Cycle Count format 1.",
	[0x10 ... 0x1f] = "I_CCNT_F3 : Cycle Count format 3.",
	[0x20 ... 0x27] = "I_NUM_DS_MKR : Data Synchronisation Marker - Numbered.",
	[0x28 ... 0x2c] = "I_UNNUM_DS_MKR : Data Synchronisation Marker - Unnumbered.",
	[0x2e] = "I_CANCEL_F1 : Cancel Format 1.",
	[0x2f] = "I_CANCEL_F1_MISPRED : Cancel Format 1 + Mispredict.",
	[0x30 ... 0x33] = "I_MISPREDICT : Mispredict.",
	[0x34 ... 0x37] = "I_CANCEL_F2 : Cancel Format 2.",
	[0x38 ... 0x3f] = "I_CANCEL_F3 : Cancel Format 3.",
	[0x40 ... 0x42] = "I_COND_I_F2 : Conditional Instruction, format 2.",
	[0x43] = "I_COND_FLUSH : Conditional Flush.",
	[0x44 ... 0x46] = "I_COND_RES_F4 : Conditional Result, format 4.",
	[0x48 ... 0x4e] = "I_COND_RES_F2 : Conditional Result, format 2.",
	[0x50 ... 0x5f] = "I_COND_RES_F3 : Conditional Result, format 3.",
	[0x68 ... 0x6b] = "I_COND_RES_F1 : Conditional Result, format 1.",
	[0x6e ... 0x6f] = "I_COND_RES_F1 : Conditional Result, format 1.",
	[0x6c] = "I_COND_I_F1 : Conditional Instruction, format 1.",
	[0x6d] = "I_COND_I_F3 : Conditional Instruction, format 3.",
	[0x82] = "I_ADDR_CTXT_L_32IS0 : Address & Context, Long, 32 bit, IS0.",
	[0x83] = "I_ADDR_CTXT_L_32IS1 : Address & Context, Long, 32 bit, IS1.",
	[0x85] = "I_ADDR_CTXT_L_64IS0 : Address & Context, Long, 64 bit, IS0.",
	[0x86] = "I_ADDR_CTXT_L_64IS1 : Address & Context, Long, 64 bit, IS1.",
	[0x90 ... 0x92] = "I_ADDR_MATCH : Exact Address Match.",
	[0x95] = "I_ADDR_S_IS0 : Address, Short, IS0.",
	[0x96] = "I_ADDR_S_IS1 : Address, Short, IS1.",
	[0x9a] = "I_ADDR_L_32IS0 : Address, Long, 32 bit, IS0.",
	[0x9b] = "I_ADDR_L_32IS1 : Address, Long, 32 bit, IS1.",
	[0x9d] = "I_ADDR_L_64IS0 : Address, Long, 64 bit, IS0.",
	[0x9e] = "I_ADDR_L_64IS1 : Address, Long, 64 bit, IS1.",
	[0xb0 ... 0xb2] = "I_SRC_ADDR_MATCH : Exact Source Address Match.",
	[0xb4] = "I_SRC_ADDR_S_IS0 : Source Address, Short, IS0.",
	[0xb5] = "I_SRC_ADDR_S_IS1 : Source Address, Short, IS1.",
	[0xb6] = "I_SCR_ADDR_L_32IS0 : Source Address, Long, 32 bit, IS0.",
	[0xb7] = "I_SRC_ADDR_L_32IS1 : Source Address, Long, 32 bit, IS1.",
	[0xb8] = "I_SRC_ADDR_L_64IS0 : Source Address, Long, 64 bit, IS0.",
	[0xb9] = "I_SRC_ADDR_L_64IS1 : Source Address, Long, 64 bit, IS1.",
};

static char *put_context(char *out, const struct packet *packet)
{
	static const char *const states[] = { "S; ", "NS; ", "Root; ", "Realm; " };
	const struct core_context *context = &packet->context;

	if (!(packet->flags & HAS_STATE))
		return put(out, "Ctxt: Same");
	out = put(out, context->aarch64 ? "Ctxt: AArch64,EL" : "Ctxt: AArch32, EL");
	out = put(put(put_decimal(out, context->exception_level), ", "), states[context->security]);
	if (packet->flags & HAS_CONTEXT_ID)
		out = put(put_hex(put(out, "CID=0x"), context->context_id, 8), "; ");
	if (packet->flags & HAS_VMID)
		out = put(put_hex(put(out, "VMID=0x"), context->vmid, 4), "; ");
	return out;
}

static char *put_address(char *out, const struct packet *packet)
{
	return put_known_address(put(out, "; Addr=0x"), packet, 16);
}

static char *put_match_index(char *out, const char *before, const struct packet *packet)
{
	return put(put_decimal(put(out, before), packet->bytes[0] & 3), "]");
}

static char *put_address_packet(char *out, const struct packet *packet)
{
	if (!packet->updated_bits)
		out = put_match_index(out, ", [", packet);
	out = put_address(out, packet);
	if (packet->updated_bits && packet->updated_bits < 32)
		return put_updated_bits(out, packet->address, packet->updated_bits);
	out = put(out, "; ");
	return packet->flags & HAS_STATE ? put_context(out, packet) : out;
}

static char *put_count(char *out, const char *name, uint64_t count)
{
	return put(put_decimal(put(put(out, name), "("), count), ")");
}

static char *put_q(char *out, const struct packet *packet)
{
	if (!(packet->flags & HAS_VALUE))
		return put(out, "; Count(Unknown)");
	out = put_count(out, "; Count", packet->value);
	if (!(packet->flags & HAS_ADDRESS))
		return out;
	if (!packet->updated_bits)
		out = put_match_index(out, "; [", packet);
	return put_updated_bits(put_address(out, packet), packet->address, packet->updated_bits);
}

static char *put_trace_info(char *out, const struct trace_source *source,
			    const struct packet *packet)
{
	out = put_hex(put(out, "; INFO=0x"), packet->value, 1);
	out = put_decimal(put(out, " { CC."), packet->value & 1);
	if (source->protocol == &ete_protocol)
		out = put_decimal(put(out, ", TSTATE."), packet->value >> 6 & 1);
	out = put(out, " }");
	if (packet->value & 1)
		out = put_hex(put(out, "; CC_THRESHOLD=0x"), packet->cycles, 1);
	if (packet->commit)
		out = put_decimal(put(out, "; INIT SPEC DEPTH="), packet->commit);
	return packet->flags & FIRST_AFTER_SYNC ? put(out, "; Decoder Sync point TINFO") : out;
}

static char *put_exception(char *out, const struct trace_source *source,
			   const struct packet *packet)
{
	char name[EXCEPTION_NAME_MAX];

	out = put(put(put(out, ";  "), exception_name(source, packet->exception, name)), ";");
	if (packet->flags & FAULT_PENDING)
		out = put(out, " Fault Pending;");
	if (packet->detail == EXCEPTION_ADDRESS_FOLLOWS)
		out = put(out, " Ret Addr Follows;");
	if (packet->detail == EXCEPTION_ADDRESS_IS_ALSO_TARGET)
		out = put(out, " Ret Addr Follows, Match Prev;");
	return out;
}

static char *put_cancel(char *out, const struct packet *packet)
{
	out = put(out, "; ");
	if (packet->atom_count)
		out = put(put_atoms(put(out, "Atom: "), packet), ", ");
	if (!(packet->flags & MISPREDICTS))
		return put_count(out, "Cancel", packet->cancel);
	if ((packet->bytes[0] & 0xfc) != 0x30)
		out = put(put_count(out, "Cancel", packet->cancel), ", ");
	return put(out, "Mispredict");
}

static char *put_atom_packet(char *out, const struct packet *packet)
{
	char format = '0' + etm4_atom_table[packet->bytes[0] - ETM4_FIRST_ATOM].format;

	out = put(out, "I_ATOM_F");
	*out++ = format;
	out = put(out, " : Atom format ");
	*out++ = format;
	return put_atoms(put(out, ".; "), packet);
}

char *etm4_format(char *out, const struct trace_source *source, const struct packet *packet)
{
	if (packet->kind == PACKET_ATOMS)
		return put_atom_packet(out, packet);

	const char *title =
		titles[packet->kind] ? titles[packet->kind] : titles_by_header[packet->bytes[0]];

	out = put(out, title ? title : "I_UNKNOWN : Unknown Packet Header");
	switch (packet->kind) {
	case PACKET_ADDRESS:
	case PACKET_SOURCE_ADDRESS:
		return put_address_packet(out, packet);
	case PACKET_CONTEXT:
		return put_context(put(out, "; "), packet);
	case PACKET_TIMESTAMP:
		out = put_hex(put(out, "; Updated val = 0x"), packet->value, 1);
		return packet->flags & HAS_CYCLES ?
			       put_hex(put(out, "; CC=0x"), packet->cycles, 1) :
			       out;
	case PACKET_CYCLE_COUNT:
		out = put_hex(put(out, "; Count=0x"), packet->cycles, 1);
		return packet->flags & HAS_COMMIT ? put_count(out, "; Commit", packet->commit) :
						    out;
	case PACKET_COMMIT:
		return put_count(out, "; Commit", packet->commit);
	case PACKET_CANCEL:
		return put_cancel(out, packet);
	case PACKET_TRACE_INFO:
		return put_trace_info(out, source, packet);
	case PACKET_EXCEPTION:
		return put_exception(out, source, packet);
	case PACKET_Q:
		return put_q(out, packet);
	case PACKET_INSTRUMENTATION:
		out = put_decimal(put(out, "; EL"), packet->detail);
		return put_hex(put(out, "; Payload=0x"), packet->value, 1);
	default:
		return out;
	}
}
