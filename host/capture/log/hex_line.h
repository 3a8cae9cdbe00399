/* One line of a hex dump, from xxd, hexdump, od, a debugger or a boot loader. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HEX_LINE_MAX 4096

/* Whether each group of digits shows bytes in memory order, or is a little-endian number. */
enum hex_order {
	HEX_ORDER_BYTES,
	HEX_ORDER_NUMBERS,
};

struct hex_line {
	bool has_address;
	uint64_t address;
	unsigned int group_size; /* in bytes; 0 for one unbroken run of digits */
	enum hex_order order;
	bool has_column;      /* a column at the right shows the bytes as characters */
	bool order_is_proven; /* by that column */
	bool is_whole;        /* nothing unexplained follows the digits */
	size_t size;
	uint8_t bytes[HEX_LINE_MAX / 2]; /* in the order printed */
};

/* False if the line holds no bytes. `text` is under HEX_LINE_MAX, cleaned and without prefix. */
bool hex_line_parse(const char *text, struct hex_line *line);
