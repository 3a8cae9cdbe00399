#include "packets/listing.h"

#include "packets/parser.h"

char *packet_format(const struct trace_source *source, const struct packet *packet, bool with_bytes,
		    char line[PACKET_LINE_MAX])
{
	char *out = put_decimal(put(line, "Idx:"), packet->offset);

	out = put(put_hex(put(out, "; ID:"), source->id, 1), ";");
	if (with_bytes) {
		out = put(out, " [");
		for (size_t i = 0; i < packet->size; i++)
			out = put(put_hex(put(out, "0x"), packet->bytes[i], 2), " ");
		out = put(out, "];");
	}
	*out++ = '\t';
	if (protocol_is_etm4(source->protocol))
		out = etm4_describe(out, source, packet);
	else if (source->protocol == PROTOCOL_PTM)
		out = ptm_describe(out, source, packet);
	else
		out = etm3_describe(out, source, packet);
	*out++ = '\n';
	return out;
}

const char *packet_protocol_title(enum trace_protocol protocol)
{
	static const char *const titles[] = { "Unknown", "ETMV3", "PTM", "ETMV4I", "ETE" };

	return titles[protocol];
}
