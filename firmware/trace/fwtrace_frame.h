/*
 * Writes wire lines: the numbered, checksummed lines of docs/formats/console.md. It has no global
 * state and needs no port, so both the function tracer and the CoreSight drivers use it.
 *
 * "Frame" in this file's names means a wire line. The names stay because other firmware copies the
 * file by name, and coresight.h includes it.
 */
#pragma once

#include "fwtrace_compiler.h"

FWTRACE_BEGIN_C

/* These repeat fwtrace_wire.h, which explains them. The drivers must build without that file. */
#define FWTRACE_FRAME_HEAD_SIZE      7
#define FWTRACE_FRAME_TAIL_SIZE      5
#define FWTRACE_FRAME_CHECKSUM_START 0xffff
#define FWTRACE_FRAME_FIRST_DIGIT    '!'
#define FWTRACE_FRAME_TEXT_MAX       108
#define FWTRACE_FRAME_BINARY_MAX     81

/* Is called with one whole line, including its "\n". */
typedef void fwtrace_write_fn(void *ctx, const char *bytes, size_t size);

/* The writer of one stream of wire lines. */
struct fwtrace_frames {
	fwtrace_write_fn *write;
	void *ctx;
	uint16_t number; /* of the next line */
	char stream;     /* an upper-case letter */
};

/*
 * Each writes one line and advances the line number. A payload that is too long is cut short. Text
 * must be printable ASCII without ~ { } |; any other character is sent as '?'.
 */
void fwtrace_frame_text(struct fwtrace_frames *writer, const char *text, size_t size);
void fwtrace_frame_binary(struct fwtrace_frames *writer, const void *bytes, size_t size);

/* The checksum of the characters from `at` up to `end`. */
uint16_t fwtrace_checksum(const char *at, const char *end);

/* Stores the low `digits` hex digits of a value, with no terminator. Returns their end. */
char *fwtrace_put_hex(char *at, uintptr_t value, unsigned int digits);

FWTRACE_END_C
