/* The checksum and the binary payload of wire lines. Reading a long dump is mostly this. */
#include <ctype.h>

#include "capture/log/console_fast.h"

/* One byte's worth of division by x^16 + x^12 + x^5 + 1. */
static uint16_t checksum_step(uint16_t crc, unsigned int byte)
{
	unsigned int x = crc >> 8 ^ byte;

	x ^= x >> 4;
	return crc << 8 ^ x << 12 ^ x << 5 ^ x;
}

uint16_t console_checksum(uint16_t crc, const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (text[i] != ' ')
			crc = checksum_step(crc, toupper((unsigned char)text[i]));
	return crc;
}

void checksum_tables_fill(struct checksum_tables *tables)
{
	for (unsigned int byte = 0; byte < 256; byte++) {
		tables->of[0][byte] = checksum_step(0, byte);
		for (int zeros = 1; zeros < 8; zeros++)
			tables->of[zeros][byte] = checksum_step(tables->of[zeros - 1][byte], 0);
	}
}

static inline bool are_digits(const uint8_t *eight)
{
	return bytes_between(read_le64(eight), FWTRACE_WIRE_FIRST_DIGIT, FWTRACE_WIRE_LAST_DIGIT) ==
	       HIGH_BITS;
}

bool parse_plain_wire_line(const struct checksum_tables *tables, const char *at, size_t size,
			   struct console_item *item, char *scratch)
{
	if (size < FWTRACE_WIRE_HEAD_SIZE + CONSOLE_PAYLOAD_MAX + FWTRACE_WIRE_TAIL_SIZE ||
	    at[FWTRACE_WIRE_HEAD_SIZE - 1] != '{' || at[1] < 'A' || at[1] > 'Z')
		return false;

	const uint8_t *payload = (const uint8_t *)at + FWTRACE_WIRE_HEAD_SIZE, *p = payload;
	const uint8_t *end = payload + CONSOLE_PAYLOAD_MAX - 1;
	const uint16_t(*of)[256] = tables->of;
	uint16_t crc =
		console_checksum(FWTRACE_WIRE_CHECKSUM_START, at + 1, FWTRACE_WIRE_HEAD_SIZE - 1);
	uint64_t numbers;

	for (; p + 8 <= end && are_digits(p); p += 8)
		crc = of[7][p[0] ^ crc >> 8] ^ of[6][p[1] ^ (crc & 0xff)] ^ of[5][p[2]] ^
		      of[4][p[3]] ^ of[3][p[4]] ^ of[2][p[5]] ^ of[1][p[6]] ^ of[0][p[7]];
	for (; p < end && *p >= FWTRACE_WIRE_FIRST_DIGIT && *p <= FWTRACE_WIRE_LAST_DIGIT; p++)
		crc = checksum_step(crc, *p);
	if (*p != '}' ||
	    !parse_hex8(read_le32((const uint8_t *)at + 2) | (uint64_t)read_le32(p + 1) << 32,
			&numbers) ||
	    (uint16_t)numbers != crc)
		return false;

	size_t payload_size = p - payload;

	memcpy(scratch, payload, payload_size);
	scratch[payload_size] = '\0';
	item->kind = CONSOLE_WIRE_LINE;
	item->size = FWTRACE_WIRE_HEAD_SIZE + payload_size + FWTRACE_WIRE_TAIL_SIZE;
	item->wire_line = (struct wire_line){ at[1], numbers >> 16, scratch, payload_size };
	return true;
}

/* Eight digits make six bytes. */
static void unpack_eight(const uint8_t *digits, uint8_t *bytes)
{
	uint64_t n = read_le64(digits) - EACH_BYTE(FWTRACE_WIRE_FIRST_DIGIT);

	n = (n & 0x003f003f003f003f) << 6 | (n >> 8 & 0x003f003f003f003f);
	n = (n & 0x00000fff00000fff) << 12 | (n >> 16 & 0x00000fff00000fff);
	bytes[0] = n >> 16;
	bytes[1] = n >> 8;
	bytes[2] = n;
	bytes[3] = n >> 48;
	bytes[4] = n >> 40;
	bytes[5] = n >> 32;
}

int wire_line_unpack(const struct wire_line *line, uint8_t *bytes)
{
	const uint8_t *p = (const uint8_t *)line->payload, *end = p + line->payload_size;
	unsigned int bits = 0, held = 0;
	int count = 0;

	for (; p + 8 <= end && are_digits(p); p += 8, count += 6)
		unpack_eight(p, bytes + count);
	for (; p < end; p++) {
		if (*p == ' ')
			continue;
		if (*p < FWTRACE_WIRE_FIRST_DIGIT || *p > FWTRACE_WIRE_LAST_DIGIT)
			return ERR_FORMAT;
		bits = bits << FWTRACE_WIRE_DIGIT_BITS | (*p - FWTRACE_WIRE_FIRST_DIGIT);
		held += FWTRACE_WIRE_DIGIT_BITS;
		if (held >= 8) {
			held -= 8;
			bytes[count++] = bits >> held;
		}
	}
	return count;
}

size_t wire_line_pack(const uint8_t *bytes, size_t size, char *payload)
{
	size_t count = 0;

	for (size_t bit = 0; bit < 8 * size; bit += FWTRACE_WIRE_DIGIT_BITS) {
		unsigned int pair =
			bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);

		payload[count++] =
			(char)(FWTRACE_WIRE_FIRST_DIGIT + (pair >> (10 - bit % 8) & 0x3f));
	}
	payload[count] = '\0';
	return count;
}

void wire_line_write(FILE *file, char stream, uint16_t number, const char *payload)
{
	char line[FWTRACE_WIRE_HEAD_SIZE + CONSOLE_PAYLOAD_MAX];

	snprintf(line, sizeof(line), "%c%04x{%s", stream, number, payload);
	fprintf(file, "%c%s}%04x\n", FWTRACE_WIRE_PREFIX, line,
		console_checksum(FWTRACE_WIRE_CHECKSUM_START, line, strlen(line)));
}
