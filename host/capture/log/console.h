/*
 * Splits a console log into the runtime's output and everything else. Every byte of the log
 * belongs to exactly one item. An item with no bytes says what the text before it stands for.
 * docs/formats/console.md defines the syntax.
 */
#pragma once

#include <stdio.h>

#include "base/input.h"
#include "fwtrace_wire.h"

enum console_kind {
	CONSOLE_TEXT,          /* anything else, in pieces of any size, line endings included */
	CONSOLE_CALL,          /* ~0xCALLEE(0xCALLER) */
	CONSOLE_NOTICE,        /* ~fwtrace WORDS, to the end of the line */
	CONSOLE_WIRE_LINE,     /* ~K12ab{PAYLOAD}34cd, with a good checksum */
	CONSOLE_CUT_CALL,      /* a call record that is not whole */
	CONSOLE_BAD_WIRE_LINE, /* a wire line that is cut off or fails its checksum */
	CONSOLE_MAYBE_CALL,    /* no bytes: the text may be a record that has lost its start */
	CONSOLE_REPEATED_CALL, /* no bytes: syslog has folded `call.repeats` more of a record */
};

/* What the host accepts. It is more than the firmware sends, FWTRACE_WIRE_PAYLOAD_MAX. */
#define CONSOLE_PAYLOAD_MAX 128

struct wire_line {
	char stream; /* upper case; in a bad line it and the number may be wrong */
	uint16_t number;
	/* In upper case, with each run of blanks as one space. Empty in a bad line. But see
	 * binary_unit.h. */
	const char *payload;
	size_t payload_size;
};

struct call_record {
	uint64_t callee, caller;
	unsigned int digits, caller_digits; /* as printed; the fast path sets only the first */
	uint64_t repeats;
};

struct console_item {
	enum console_kind kind;
	uint64_t line; /* where the item starts, from 1 */
	/* The item as it stands in the log. Like every pointer here, valid during the callback. */
	const char *bytes;
	size_t size;
	/* How many of those bytes are a line ending. A late ending comes as a text item. */
	size_t ending_size;
	union {
		struct call_record call;
		const char *notice; /* the words, in lower case, one space apart */
		struct wire_line wire_line;
	};
};

/* A result other than zero stops the scan and is returned. */
typedef int console_item_fn(void *ctx, const struct console_item *item);

/* The checksum of wire lines and notices. Start from FWTRACE_WIRE_CHECKSUM_START. */
uint16_t console_checksum(uint16_t crc, const char *text, size_t size);

/* Reads a log in any encoding to its end. Items are delivered as soon as they are complete. */
int console_scan(struct input *input, console_item_fn *emit, void *ctx);

/* The same for text that the caller hands over in pieces, as UTF-8. `name` is for messages. */
struct console_scanner;

/* NULL if memory ran out. */
struct console_scanner *console_scanner_new(const char *name, struct diag *diag,
					    console_item_fn *emit, void *ctx);
int console_scanner_feed(struct console_scanner *scanner, const char *bytes, size_t size);
int console_scanner_finish(struct console_scanner *scanner);
void console_scanner_free(struct console_scanner *scanner);

/*
 * A binary payload is one character, '!' + value, for each 6 bits. Writes the bytes, which
 * need room for CONSOLE_PAYLOAD_MAX, and returns their count, or ERR_FORMAT.
 */
int wire_line_unpack(const struct wire_line *line, uint8_t *bytes);
/* The reverse. Writes a string, and returns its length. */
size_t wire_line_pack(const uint8_t *bytes, size_t size, char *payload);
void wire_line_write(FILE *file, char stream, uint16_t number, const char *payload);
