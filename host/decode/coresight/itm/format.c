/* Lists ITM and DWT packets in the words of OpenCSD's lister. */
#include "decode/coresight/itm/itm.h"

static const struct {
	const char *name, *description;
} kinds[PACKET_KIND_COUNT] = {
	[PACKET_NOT_SYNC] = { "ITM_NOTSYNC", "ITM data stream not synchronised" },
	[PACKET_INCOMPLETE] = { "ITM_INCOMPLETE_EOT", "Incomplete packet flushed at end of trace" },
	[PACKET_RESERVED] = { "ITM_RESERVED", "Reserved Packet Header" },
	[PACKET_BAD_SEQUENCE] = { "ITM_BAD_SEQUENCE", "Invalid sequence in packet" },
	[PACKET_ASYNC] = { "ITM_ASYNC", "Alignment synchronisation packet" },
	[PACKET_IGNORE] = { "ITM_ASYNC", "Alignment synchronisation packet" },
	[PACKET_OVERFLOW] = { "ITM_OVERFLOW", "ITM overflow packet" },
	[PACKET_STIMULUS] = { "ITM_SWIT", "Software Stimulus write packet" },
	[PACKET_DWT] = { "ITM_DWT", "DWT hardware stimulus write" },
	[PACKET_LOCAL_TIMESTAMP] = { "ITM_TS_LOCAL", "Local Timestamp" },
	[PACKET_TIMESTAMP] = { "ITM_GTS_1", "Global Timestamp [25:0]" },
	[PACKET_TIMESTAMP_HIGH] = { "ITM_GTS_2", "Global Timestamp [{63|42}:26]" },
	[PACKET_EXTENSION] = { "ITM_EXTENSION", "Extension packet" },
};

static char *put_number(char *out, const char *before, uint64_t value, unsigned int digits)
{
	return put_hex(put(put(out, before), "0x"), value, digits);
}

/* Two digits for each byte of the payload. */
static char *put_payload(char *out, const char *before, const struct packet *packet)
{
	return put_number(out, before, packet->value, 2 * MAX(itm_payload_size(packet), 1));
}

static char *put_counters(char *out, uint64_t wrapped)
{
	static const char *const names[] = {
		" CPI ", " EXC ", " Sleep ", " LSU ", " Fold ", " CYC "
	};

	out = put(put_number(out, "[Event Counter: ", wrapped, 2), "; Flags: ");
	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
		out = put(out, wrapped >> bit & 1 ? names[bit] : " --- ");
	return put(out, "] ");
}

static char *put_dwt(char *out, const struct packet *packet)
{
	static const char *const actions[] = { "(reserved) ]", "(entered) ]", "(exited) ]",
					       "(returned to) ]" };
	unsigned int id = packet->detail;

	out = put(put_number(out, "{desc: ", id, 2), "} ");
	if (id == DWT_COUNTER_WRAP)
		return put_counters(out, packet->value);
	if (id == DWT_EXCEPTION)
		return put(put_number(out, "[Exception Num:  ", DWT_EXCEPTION_NUMBER(packet->value),
				      4),
			   actions[DWT_EXCEPTION_ACTION(packet->value)]);
	if (id == DWT_PC_SAMPLE)
		return put(put_payload(out, "[PC Sample: ", packet), "] ");
	if (id < DWT_DATA_PC_OR_ADDRESS || id >= DWT_ID_END)
		return put(out, "[Reserved discriminator value] ");
	out = put_decimal(put(out, "[Data Trc: comp="), DWT_COMPARATOR(id));
	if (id < DWT_DATA_VALUE)
		return put(put_payload(out, id & 1 ? "; Address=" : "; PC Value=", packet), " ] ");
	return put(put_payload(out, id & 1 ? "; Val write: " : "; Val read: ", packet), "] ");
}

static char *put_global_low(char *out, const struct packet *packet)
{
	out = put(put_decimal(put(out, "{ TS bits ["), packet->updated_bits - 1u), ":0]");
	if (packet->detail & GLOBAL_CLOCK_CHANGED)
		out = put(out, ", Clk change");
	if (packet->detail & GLOBAL_HIGH_BITS_DUE)
		out = put(out, ", Clk wrap");
	return put_payload(out, "} ", packet);
}

static char *put_fields(char *out, const struct packet *packet)
{
	static const char *const delays[] = { " { TS Sync }", " { TS Delayed }",
					      " { TS Sync, Packet Delayed }",
					      " { TS Delayed, Packet Delayed }" };
	uint8_t header = packet->bytes[0];

	switch (packet->kind) {
	case PACKET_INCOMPLETE:
	case PACKET_BAD_SEQUENCE:
		return put(put(put(out, "[Init type: "), kinds[itm_header_kind(header)].name),
			   "] ");
	case PACKET_STIMULUS:
		return put_payload(put_number(out, "{src id: ", header >> 3, 2), "}  ", packet);
	case PACKET_DWT:
		return put_dwt(out, packet);
	case PACKET_LOCAL_TIMESTAMP:
		return put(put_payload(out, "", packet), delays[packet->detail]);
	case PACKET_TIMESTAMP:
		return put_global_low(out, packet);
	case PACKET_TIMESTAMP_HIGH:
		return itm_payload_size(packet) > 4 ?
			       put_number(out, "{ TS bits [63:26]} ", packet->value, 10) :
			       put_payload(out, "{ TS bits [47:26]} ", packet);
	case PACKET_EXTENSION:
		if (itm_selects_page(header))
			return put_number(out, "{stim port page} ", packet->value, 2);
		out = put_decimal(put(out, "{unknown extension type, "), packet->updated_bits);
		return put_number(out, " bits } ", packet->value, packet->updated_bits / 4 + 1u);
	default:
		return out;
	}
}

char *itm_format(char *out, const struct trace_source *source, const struct packet *packet)
{
	(void)source;
	out = put_fields(put(put(out, kinds[packet->kind].name), ": "), packet);
	return put(put(put(out, "; '"), kinds[packet->kind].description), "'");
}
