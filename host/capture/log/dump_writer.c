#include "capture/log/dump_writer.h"

#include "base/util.h"
#include "capture/log/console.h"

#define PAYLOAD_MAX (FWTRACE_WIRE_DUMP_COLUMNS - FWTRACE_WIRE_HEAD_SIZE - FWTRACE_WIRE_TAIL_SIZE)

static void write_description(FILE *file, uint16_t line, uint32_t number, const char *words)
{
	static const char end[] = " end";

	while (*words) {
		char payload[PAYLOAD_MAX + 1];
		int used =
			sprintf(payload, "v=%d dump=%" PRIu32, FWTRACE_WIRE_DUMP_VERSION, number);
		size_t room = PAYLOAD_MAX - used - 1, size = strlen(words);
		bool is_last = size + strlen(end) <= room;

		if (!is_last)
			size = (const char *)memrchr(words, ' ', MIN(size, room + 1)) - words;
		sprintf(payload + used, " %.*s%s", (int)size, words, is_last ? end : "");
		wire_line_write(file, FWTRACE_WIRE_STREAM_DESCRIPTION, line++, payload);
		words += size + !is_last;
	}
}

void dump_write(FILE *file, uint32_t number, const char *description, const uint8_t *bytes,
		size_t size)
{
	write_description(file, FWTRACE_WIRE_DUMP_OPENING_COPY, number, description);
	for (size_t at = 0; at < size; at += FWTRACE_WIRE_DUMP_LINE_BYTES) {
		char payload[PAYLOAD_MAX + 1];

		wire_line_pack(bytes + at, MIN(size - at, FWTRACE_WIRE_DUMP_LINE_BYTES), payload);
		wire_line_write(file, FWTRACE_WIRE_STREAM_DATA, at / FWTRACE_WIRE_DUMP_LINE_BYTES,
				payload);
	}
	write_description(file, FWTRACE_WIRE_DUMP_CLOSING_COPY, number, description);
}
