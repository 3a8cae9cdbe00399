#include "fwtrace_frame.h"

#define HEAD_SIZE FWTRACE_FRAME_HEAD_SIZE
#define TAIL_SIZE (FWTRACE_FRAME_TAIL_SIZE + 1) /* with the newline */
#define LINE_SIZE (HEAD_SIZE + FWTRACE_FRAME_TEXT_MAX + TAIL_SIZE)

FWTRACE_SKIP char *fwtrace_put_hex(char *at, uintptr_t value, unsigned int digits)
{
	char *end = at + digits;

	for (char *digit = end; digit != at; value >>= 4) {
		unsigned int nibble = value & 0xf;

		*--digit = (char)(nibble < 10 ? '0' + nibble : 'a' - 10 + nibble);
	}
	return end;
}

/* CRC-16/CCITT-FALSE, a byte at a time and without a table. */
FWTRACE_SKIP uint16_t fwtrace_checksum(const char *at, const char *end)
{
	unsigned int crc = FWTRACE_FRAME_CHECKSUM_START;

	if (at == end)
		return (uint16_t)crc;
	do {
		unsigned int x = (unsigned char)*at++;

		/* One test passes the digits of a binary payload, which are nearly all. */
		if (__builtin_expect(x - FWTRACE_FRAME_FIRST_DIGIT > 0x3f, 0)) {
			if (x == ' ')
				continue;
			if (x >= 'a' && x <= 'z')
				x -= 'a' - 'A';
		}
		x = (x ^ crc >> 8) & 0xff;
		x ^= x >> 4;
		crc = crc << 8 ^ x << 12 ^ x << 5 ^ x;
	} while (at != end);
	return (uint16_t)crc;
}

/* Adds the head and the tail to the payload, which runs from line + HEAD_SIZE to `end`. */
FWTRACE_SKIP static void send_line(struct fwtrace_frames *writer, char *line, char *end)
{
	line[0] = '~';
	line[1] = writer->stream;
	*fwtrace_put_hex(line + 2, writer->number++, 4) = '{';
	*end = '}';
	*fwtrace_put_hex(end + 1, fwtrace_checksum(line + 1, end), 4) = '\n';
	writer->write(writer->ctx, line, (size_t)(end - line) + TAIL_SIZE);
}

FWTRACE_SKIP void fwtrace_frame_text(struct fwtrace_frames *writer, const char *text, size_t size)
{
	char line[LINE_SIZE];
	char *at = line + HEAD_SIZE;

	for (size_t i = 0; i < size && i < FWTRACE_FRAME_TEXT_MAX; i++)
		*at++ = text[i] >= ' ' && text[i] <= 'z' ? text[i] : '?';
	send_line(writer, line, at);
}

FWTRACE_SKIP void fwtrace_frame_binary(struct fwtrace_frames *writer, const void *bytes,
				       size_t size)
{
	char line[LINE_SIZE];
	char *at = line + HEAD_SIZE;
	unsigned int bits = 0, count = 0;

	for (size_t i = 0; i < size && i < FWTRACE_FRAME_BINARY_MAX; i++) {
		bits = bits << 8 | ((const uint8_t *)bytes)[i];
		for (count += 8; count >= 6; count -= 6)
			*at++ = (char)(FWTRACE_FRAME_FIRST_DIGIT + (bits >> (count - 6) & 0x3f));
	}
	if (count)
		*at++ = (char)(FWTRACE_FRAME_FIRST_DIGIT + (bits << (6 - count) & 0x3f));
	send_line(writer, line, at);
}
