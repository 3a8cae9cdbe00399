#include "frames/frames.h"

#include <strings.h>

#include "base/util.h"
#include "packets/put.h"

static const char *const framing_names[] = { "auto", "none", "memory", "tpiu" };

const char *framing_name(enum framing framing)
{
	return framing_names[framing];
}

bool framing_parse(const char *name, enum framing *framing)
{
	for (size_t i = 0; i < ARRAY_SIZE(framing_names); i++) {
		if (!strcasecmp(name, framing_names[i])) {
			*framing = i;
			return true;
		}
	}
	return false;
}

char *frame_piece_format(const struct frame_piece *piece, char line[FRAME_LINE_MAX])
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
		out = put(put_hex(out, piece->bytes[i], 2), " ");
	*out++ = '\n';
	return out;
}
