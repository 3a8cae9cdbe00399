#include "view/listing/packet_text.h"

#include "decode/coresight/format.h"
#include "decode/coresight/parser.h"

char *packet_format(const struct trace_source *source, const struct packet *packet, bool with_bytes,
		    char line[PACKET_LINE_MAX])
{
	char *out = put_decimal(put(line, "Idx:"), packet->offset);

	out = put(put_id(put(out, "; ID:"), source->id), ";");
	if (with_bytes) {
		out = put(out, " [");
		for (size_t i = 0; i < packet->size; i++)
			out = put(put_byte(put(out, "0x"), packet->bytes[i]), " ");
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

char *frame_piece_format(const struct formatter_piece *piece, char line[FRAME_LINE_MAX])
{
	char *out = put(line, "Frame Data; Index");

	for (unsigned int width = decimal_length(piece->offset); width < 7; width++)
		*out++ = ' ';
	out = put_decimal(out, piece->offset);
	if (piece->kind == FRAME_PACKED)
		out = put(out, ";    RAW_PACKED; ");
	else if (piece->kind == FRAME_BARRIER)
		out = put(out, ";         FSYNC; ");
	else if (piece->id == FRAME_ID_UNKNOWN)
		out = put(out, ";   ID_DATA[????]; ");
	else
		out = put(put_hex(put(out, ";   ID_DATA[0x"), piece->id, 2), "]; ");
	for (size_t i = 0; i < piece->size; i++)
		out = put(put_byte(out, piece->bytes[i]), " ");
	*out++ = '\n';
	return out;
}
