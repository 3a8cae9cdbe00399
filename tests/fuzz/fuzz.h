/* The fuzz targets, which libfuzzer.c and replay.c both run from the top of the checkout. */
#pragma once

#include "capture/capture.h"

typedef void fuzz_target(const uint8_t *bytes, size_t size);

fuzz_target fuzz_console, fuzz_checksummed, fuzz_hex, fuzz_perf, fuzz_symbols, fuzz_snapshot;
fuzz_target fuzz_samples;
fuzz_target fuzz_frames, fuzz_etm3, fuzz_ptm, fuzz_etm4, fuzz_ete, fuzz_itm, fuzz_probe;

/* Exits if there is none of that name. */
fuzz_target *fuzz_target_named(const char *name);

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* The path of a file in memory, which holds these bytes until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t size);
/* The images of the kept captures. */
const struct address_map *fuzz_images(void);

/* A bit of `choice`, whose lowest picks the unit of cost. */
#define FUZZ_PLACES_TEXT 2

/* What the commands do with a capture. It may be refused, but only with a reason. */
void fuzz_profile(const char *path, const struct capture_options *options, unsigned int choice);
/* The profile must be the same with the fast path on and off. */
void fuzz_compare_profiles(const char *path, const struct capture_options *options);
void fuzz_list_flow(const char *path, const struct capture_options *options);
void fuzz_list_packets(const char *path, const struct capture_options *options);
