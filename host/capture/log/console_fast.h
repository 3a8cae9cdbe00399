/* The fast path, for items exactly as the runtime prints them. syntax.h parses all others. */
#pragma once

#include "base/util.h"
#include "capture/log/console.h"

#define PLAIN_CALL_SIZE  (sizeof("~0x01234567(0x01234567)") - 1)
#define EACH_BYTE(value) (0x0101010101010101u * (value))
#define HIGH_BITS        EACH_BYTE(0x80)

/* Sets bit 7 of each byte in the range `low` to `high`. A byte above 0x7f may spoil the next. */
static inline uint64_t bytes_between(uint64_t chars, unsigned int low, unsigned int high)
{
	return (chars + EACH_BYTE(0x80 - low)) & ~(chars + EACH_BYTE(0x7f - high)) & ~chars &
	       HIGH_BITS;
}

/* Converts eight hex digits at once; the first is the lowest byte of `chars`. */
static inline bool parse_hex8(uint64_t chars, uint64_t *value)
{
	uint64_t n = (chars & EACH_BYTE(0x0f)) + (chars >> 6 & EACH_BYTE(1)) * 9;

	n = (n << 4 | n >> 8) & 0x00ff00ff00ff00ff;
	n = (n << 8 | n >> 16) & 0x0000ffff0000ffff;
	*value = (n << 16 | n >> 32) & 0xffffffff;
	return (bytes_between(chars, '0', '9') |
		bytes_between(chars | EACH_BYTE(0x20), 'a', 'f')) == HIGH_BITS;
}

/* A 32-bit call record. */
static inline bool parse_plain_call(const char *at, size_t size, struct console_item *item)
{
	const uint8_t *bytes = (const uint8_t *)at;

	if (size < PLAIN_CALL_SIZE || memcmp(at, "~0x", 3) || memcmp(at + 11, "(0x", 3) ||
	    at[22] != ')' || !parse_hex8(read_le64(bytes + 3), &item->call.callee) ||
	    !parse_hex8(read_le64(bytes + 14), &item->call.caller))
		return false;
	item->kind = CONSOLE_CALL;
	item->size = PLAIN_CALL_SIZE;
	item->call.digits = 8;
	return true;
}

/* For a slicing-by-8 CRC: the checksum of each byte when 0 to 7 zero bytes follow it. */
struct checksum_tables {
	uint16_t of[8][256];
};

void checksum_tables_fill(struct checksum_tables *tables);

/* An undamaged wire line of binary data. Its payload is copied to `scratch`. */
bool parse_plain_wire_line(const struct checksum_tables *tables, const char *at, size_t size,
			   struct console_item *item, char *scratch);
