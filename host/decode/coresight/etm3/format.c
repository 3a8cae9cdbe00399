/* Prints the packets of ETMv3 and PTM, which have most of their fields in common. */
#include "decode/coresight/etm3/etm3.h"

static const char *const etm3_titles[PACKET_KIND_COUNT] = {
	[PACKET_NOT_SYNC] = "NOTSYNC : Trace Stream not synchronised",
	[PACKET_INCOMPLETE] = "INCOMPLETE_EOT. : Incomplete packet at end of trace data.",
	[PACKET_RESERVED] = "I_RESERVED : Reserved Packet Header",
	[PACKET_BAD_SEQUENCE] = "BAD_SEQUENCE : Invalid sequence for packet type.",
	[PACKET_BAD_MODE] = "BAD_TRACEMODE : Invalid packet type for this trace mode.",
	[PACKET_ASYNC] = "A_SYNC : Alignment Synchronisation.",
	[PACKET_ATOMS] = "P_HDR : Atom P-header.",
	[PACKET_ADDRESS] = "BRANCH_ADDRESS : Branch address.",
	[PACKET_CONTEXT] = "CONTEXT_ID : Context ID change.",
	[PACKET_TIMESTAMP] = "TIMESTAMP : Timestamp Value.",
	[PACKET_CYCLE_COUNT] = "CYCLE_COUNT : Cycle Count.",
	[PACKET_EXCEPTION_RETURN] = "EXCEPTION_EXIT : Exception return.",
	[PACKET_EVENT] = "TRIGGER : Trace Trigger Event.",
	[PACKET_IGNORE] = "IGNORE : Packet ignored.",
	[PACKET_ISYNC] = "I_SYNC : Instruction Packet synchronisation.",
	[PACKET_VMID] = "VMID : VMID change.",
	[PACKET_EXCEPTION_ENTRY] = "EXCEPTION_ENTRY : Exception entry data marker.",
	[PACKET_DATA] = "NORM_DATA : Data trace packet.",
	[PACKET_DATA_OUT_OF_ORDER] = "OOO_DATA : Out of Order data value packet.",
	[PACKET_DATA_PLACEHOLDER] = "OOO_ADDR_PLC : Out of Order data address placeholder.",
	[PACKET_DATA_NOT_TRACED] = "VAL_NOT_TRACED : Data trace value not traced.",
	[PACKET_DATA_SUPPRESSED] = "DATA_SUPPRESSED : Data trace suppressed.",
	[PACKET_STORE_FAILED] = "STORE_FAIL : Data Store Failed.",
};

static const char *const ptm_titles[PACKET_KIND_COUNT] = {
	[PACKET_NOT_SYNC] = "NOTSYNC : PTM Not Synchronised",
	[PACKET_INCOMPLETE] = "INCOMPLETE_EOT : Incomplete packet flushed at end of trace",
	[PACKET_RESERVED] = "RESERVED : Reserved Packet Header",
	[PACKET_BAD_SEQUENCE] = "BAD_SEQUENCE : Invalid sequence in packet",
	[PACKET_BAD_MODE] = "BAD_TRACEMODE : Invalid packet type for this trace mode",
	[PACKET_ASYNC] = "ASYNC : Alignment Synchronisation Packet",
	[PACKET_ATOMS] = "ATOM : Atom packet",
	[PACKET_ADDRESS] = "BRANCH_ADDRESS : Branch address packet",
	[PACKET_CONTEXT] = "CTXTID : Context ID packet",
	[PACKET_TIMESTAMP] = "TIMESTAMP : Timestamp packet",
	[PACKET_EXCEPTION_RETURN] = "ERET : Exception return packet",
	[PACKET_EVENT] = "TRIGGER : Trigger Event packet",
	[PACKET_IGNORE] = "IGNORE : Ignore packet",
	[PACKET_ISYNC] = "ISYNC : Instruction Synchronisation packet",
	[PACKET_VMID] = "VMID : VM ID packet",
	[PACKET_WAYPOINT_UPDATE] = "WP_UPDATE : Waypoint update packet",
};

static char *put_isa(char *out, const struct packet *packet)
{
	static const char *const names[] = { "ARM(32)", "Thumb2", "AArch64", "ThumbEE", "Jazelle" };

	return put(put(put(out, "ISA="), names[packet->isa]), "; ");
}

static char *put_security(char *out, const struct packet *packet)
{
	return put(out, packet->context.security == SECURITY_NON_SECURE ? "NS; " : "S; ");
}

static char *put_cycles(char *out, const struct packet *packet)
{
	return packet->flags & HAS_CYCLES ?
		       put(put_decimal(put(out, "Cycles="), packet->cycles), "; ") :
		       out;
}

static char *put_address(char *out, const struct packet *packet)
{
	out = put_known_address(put(out, "Addr=0x"), packet, 8);
	return put_updated_bits(out, packet->address, packet->updated_bits);
}

/* The fields of a branch packet that come before its exception. */
static char *put_branch(char *out, const struct packet *packet)
{
	out = put(put_address(out, packet), "; ");
	if (packet->flags & CHANGES_ISA)
		out = put_isa(out, packet);
	if (packet->flags & HAS_STATE)
		out = put(put_security(out, packet),
			  packet->context.exception_level ? "Hyp; " : "");
	return out;
}

static char *put_isync(char *out, const struct packet *packet, unsigned int id_width)
{
	static const char *const reasons[] = { "(Periodic); ", "(Trace Enable); ",
					       "(Restart Overflow); ", "(Debug Exit); " };

	out = put(out, reasons[packet->detail]);
	if (packet->flags & LOAD_STORE_IN_PROGRESS)
		out = put(put_hex(put(out, "Data Instr Addr=0x"), packet->value, 8),
			  "; Curr Instr ");
	if (packet->flags & HAS_ADDRESS)
		out = put(put_hex(put(out, "Addr=0x"), packet->address, 8), "; ");
	out = put(put_security(out, packet), packet->context.exception_level ? "Hyp; " : " ");
	if (packet->flags & HAS_CONTEXT_ID)
		out = put(put_hex(put(out, "CtxtID="), packet->context.context_id, id_width), "; ");
	if (packet->flags & HAS_ADDRESS)
		out = put_isa(out, packet);
	return put_cycles(out, packet);
}

static char *put_p_header(char *out, const struct packet *packet)
{
	struct p_header fields = etm3_p_header(packet->bytes[0], packet->flags & HAS_CYCLES);

	out = mempcpy(out, "WWWWWWWW", fields.waits);
	for (unsigned int i = 0; i < fields.atom_count; i++) {
		if (fields.waits_per_atom)
			*out++ = 'W';
		*out++ = "NE"[fields.atoms >> i & 1];
	}
	return packet->cycles ? put_decimal(put(out, "; Cycles="), packet->cycles) : out;
}

static char *put_etm3_exception(char *out, const struct trace_source *source,
				const struct packet *packet)
{
	char name[EXCEPTION_NAME_MAX];

	if (!(packet->flags & HAS_EXCEPTION))
		return out;
	out = put(put(out, "Exception="), exception_name(source, packet->exception, name));
	if (source->profile != PROFILE_M)
		out = put(out, "; ");
	if (packet->detail)
		out = put_decimal(put(out, "; Resume="), packet->detail);
	return packet->flags & CANCELS_INSTRUCTION ? put(out, "; Cancel prev instr") : out;
}

static char *put_data(char *out, const struct packet *packet)
{
	if (packet->flags & HAS_ADDRESS)
		out = put_address(put(out, "; "), packet);
	if (packet->flags & HAS_VALUE)
		out = put_hex(put(out, "; Val=0x"), packet->value, 1);
	return packet->detail ? put_hex(put(out, "; OO_Tag=0x"), packet->detail, 1) : out;
}

char *etm3_format(char *out, const struct trace_source *source, const struct packet *packet)
{
	if (packet->kind == PACKET_ISYNC && (packet->flags & HAS_CYCLES))
		out = put(out,
			  "I_SYNC_CYCLE : Instruction Packet synchronisation with cycle count.");
	else
		out = put(out, etm3_titles[packet->kind]);

	switch (packet->kind) {
	case PACKET_ATOMS:
		return put_p_header(put(out, "; "), packet);
	case PACKET_ADDRESS:
		return put_etm3_exception(put_branch(put(out, "; "), packet), source, packet);
	case PACKET_ISYNC:
		return put_isync(put(out, "; "), packet, 1);
	case PACKET_CYCLE_COUNT:
		return put_decimal(put(out, "; Cycles="), packet->cycles);
	case PACKET_CONTEXT:
		return put_hex(put(out, "; CtxtID=0x"), packet->context.context_id, 1);
	case PACKET_VMID:
		return put_hex(put(out, "; VMID=0x"), packet->context.vmid, 1);
	case PACKET_TIMESTAMP:
		out = put_hex(put(out, "; TS=0x"), packet->value, 1);
		return put(put_decimal(put(out, " ("), packet->value), ") ");
	case PACKET_DATA ... PACKET_DATA_NOT_TRACED:
		return put_data(out, packet);
	default:
		return out;
	}
}

static char *put_ptm_exception(char *out, const struct trace_source *source,
			       const struct packet *packet)
{
	char name[EXCEPTION_NAME_MAX];

	if (!(packet->flags & HAS_EXCEPTION))
		return out;
	out = put(put(out, "Excep="), packet->exception < 16 ?
					      exception_name(source, packet->exception, name) :
					      "Unknown");
	return put(put_hex(put(out, " ["), packet->exception, 2), "]; ");
}

static char *put_ptm_timestamp(char *out, const struct trace_source *source,
			       const struct packet *packet)
{
	bool wide = source->registers[REG_ETMCCER] & ETMCCER_TIMESTAMPS_64;

	out = put_upper_hex(put(out, "TS=0x"), packet->value, wide ? 16 : 12);
	out = put_updated_bits(out, packet->value,
			       packet->updated_bits < 63 ? packet->updated_bits : 63);
	return put(put_decimal(put(out, "("), packet->value), "); ");
}

char *ptm_format(char *out, const struct trace_source *source, const struct packet *packet)
{
	out = put(put(out, ptm_titles[packet->kind]), "; ");
	switch (packet->kind) {
	case PACKET_ATOMS:
		return put_cycles(put(put_atoms(out, packet), "; "), packet);
	case PACKET_ADDRESS:
	case PACKET_WAYPOINT_UPDATE:
		return put_cycles(put_ptm_exception(put_branch(out, packet), source, packet),
				  packet);
	case PACKET_ISYNC:
		return put_isync(out, packet, 8);
	case PACKET_CONTEXT:
		return put(put_hex(put(out, "CtxtID=0x"), packet->context.context_id, 8), "; ");
	case PACKET_VMID:
		return put(put_hex(put(out, "VMID=0x"), packet->context.vmid, 2), "; ");
	case PACKET_TIMESTAMP:
		return put_cycles(put_ptm_timestamp(out, source, packet), packet);
	default:
		return out;
	}
}
