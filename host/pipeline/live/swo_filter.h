/*
 * Stands before the reader of a console. If what is being recorded turns out to be SWO, it passes
 * on only the text of stimulus port 0, and counts the rest. Anything else goes through unchanged.
 */
#pragma once

#include <stdatomic.h>

#include "decode/coresight/parser.h"

#define SWO_WINDOW_SIZE 256

/* The caller sets the first two members, and zeroes the rest. */
struct swo_filter {
	void (*emit)(void *ctx, const char *bytes, size_t size);
	void *ctx;

	/* Other threads may read these. */
	atomic_bool is_swo;
	_Atomic uint64_t bytes, samples, exceptions, losses;

	/* Bytes that may be SWO; or, once that is known, those that wait for the parser. */
	uint8_t window[SWO_WINDOW_SIZE];
	size_t size, emitted;
	int64_t held_since;
	uint64_t refused; /* bytes that were tried, and are not SWO */
	struct packet_parser parser;
	bool in_loss;
};

/* Call it often, with no bytes if there are none. `now` is in milliseconds. */
void swo_filter_feed(struct swo_filter *filter, const char *bytes, size_t size, int64_t now);
/* Passes on what is held back. */
void swo_filter_flush(struct swo_filter *filter);
