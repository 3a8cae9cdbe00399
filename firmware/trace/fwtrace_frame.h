/*
 * Writes the numbered, checksummed lines of docs/formats/console.md. It has no state of its own
 * and needs no port, so it serves the function tracer and the CoreSight dump alike.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "fwtrace_compiler.h"

FWTRACE_BEGIN_C

/* These repeat fwtrace_wire.h, which explains them. The drivers must build without that file. */
#define FWTRACE_FRAME_HEAD_SIZE      7
#define FWTRACE_FRAME_TAIL_SIZE      5
#define FWTRACE_FRAME_CHECKSUM_START 0xffff
#define FWTRACE_FRAME_FIRST_DIGIT    '!'
#define FWTRACE_FRAME_TEXT_MAX       108
#define FWTRACE_FRAME_BINARY_MAX     81

/* Gets each line whole, with its "\n". */
typedef void fwtrace_write_fn(void *ctx, const char *bytes, size_t size);

struct fwtrace_frames {
	fwtrace_write_fn *write;
	void *ctx;
	uint16_t number; /* of the next line */
	char stream;     /* an upper-case letter */
};

/*
 * Each writes one line and advances the number. A payload is cut at its maximum.
 * Text is printable ASCII without ~ { } |; any other character is sent as '?'.
 */
void fwtrace_frame_text(struct fwtrace_frames *frames, const char *text, size_t size);
void fwtrace_frame_binary(struct fwtrace_frames *frames, const void *bytes, size_t size);

/* The checksum of the characters from `at` up to `end`. */
uint16_t fwtrace_checksum(const char *at, const char *end);

/* Stores the low `digits` hex digits of a value, with no terminator. Returns their end. */
char *fwtrace_put_hex(char *at, uintptr_t value, unsigned int digits);

FWTRACE_END_C
