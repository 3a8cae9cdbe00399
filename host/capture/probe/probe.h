/* Takes a capture out of a running board's memory. docs/probes.md tells how it behaves. */
#pragma once

#include <stdio.h>

#include "capture/probe/target.h"
#include "image/address_map.h"

#define RTT_SYMBOL  "_SEGGER_RTT"
#define RING_SYMBOL "fwtrace_cores"
/* The most memory that is searched or saved. */
#define PROBE_RANGE_MAX SMALLER_IF_FUZZING(64u << 20, 8192)

enum probe_read {
	READ_RTT,
	READ_PCSR,
	READ_RING,
	READ_ETB,
};

struct address_range {
	uint64_t address, size; /* the size is 0 if it was not given */
};

struct probe_options {
	enum probe_read read;
	const struct address_map *images; /* may be empty */
	/* Where to look, in place of the ELF's symbol or the Cortex-M's ROM tables. */
	ARRAY(struct address_range) ranges;
	bool has_channel;
	uint64_t channel;
	uint64_t samples; /* 0 for no limit */
};

/* The caller sets `options`, and zeroes the rest. It lasts through reconnections. */
struct probe {
	const struct probe_options *options;
	struct target *target;
	const struct mapping *mapping; /* the image that runs, or NULL */
	struct address_range range;    /* of the RTT control block or the ring */

	uint64_t rtt_channel; /* the address of its descriptor */
	uint64_t samples;
	uint16_t sample_lines;
	bool is_done; /* there is nothing more to read */
};

/* Finds what is to be read. ERR_IO is a failure that may pass, such as RTT not being set up yet. */
int probe_open(struct probe *probe, struct target *target);
/* Writes what there is to read now, which may be nothing. What it writes is good even if it fails.
 */
int probe_read(struct probe *probe, FILE *out);

/* Whether it is read once, and not as it comes. */
static inline bool probe_reads_once(const struct probe_options *options)
{
	return options->read == READ_RING || options->read == READ_ETB;
}

/* The first image that has the variable, and where it lies at run time; or NULL. */
const struct mapping *probe_find_variable(const struct address_map *images, const char *name,
					  struct address_range *range);

/* The rest is for the four readers. */
int rtt_open(struct probe *probe);
int rtt_read(struct probe *probe, FILE *out);
int pcsr_open(struct probe *probe);
int pcsr_read(struct probe *probe, FILE *out);
int ring_read(struct probe *probe, FILE *out);
int etb_read(struct probe *probe, FILE *out);

/* The running image's build ID in hex, cut to `size` bytes; "" if there is none. Returns `text`. */
char *probe_build_id(const struct probe *probe, size_t size, char text[2 * BUILD_ID_MAX + 1]);
