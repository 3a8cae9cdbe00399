/* One line of a hex dump, from xxd, hexdump, od, a debugger or a boot loader. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HEX_LINE_MAX 4096

/* Whether each group of digits shows bytes as they lie, or is a little-endian number. */
enum hex_order {
	HEX_ORDER_BYTES,
	HEX_ORDER_NUMBERS,
};

struct hex_line {
	bool has_address;
	uint64_t address;
	unsigned int group_size; /* in bytes; 0 for one unbroken run of digits */
	enum hex_order order;
	bool has_column;      /* of the same bytes as characters */
	bool order_is_proven; /* by that column */
	bool is_whole;        /* nothing unexplained follows the digits */
	size_t size;
	uint8_t bytes[HEX_LINE_MAX / 2]; /* in the order printed */
};

/* False if the line holds no bytes. `text` is clean, past its prefix, and under HEX_LINE_MAX. */
bool hex_line_parse(const char *text, struct hex_line *line);

/* Skips what logs put before a message: time stamps, levels, syslog's header. */
const char *hex_line_skip_prefix(const char *text);

/* How many hex digits `text` starts with. */
size_t hex_run_length(const char *text);

/* Reverses the bytes of each group, and of a shorter last one. */
void reverse_groups(uint8_t *bytes, size_t size, size_t group_size);

/*
 * Like strcasestr(), with any blanks for each space in `phrase`, whose first word must have a B, a
 * k or an underscore. Gives the match's `end` too.
 */
const char *find_phrase(const char *text, const char *phrase, const char **end);
