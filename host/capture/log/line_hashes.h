/* The hash of the latest wire line of each number: at most 1 MiB, however long the log is. */
#pragma once

#include "base/util.h"
#include "capture/log/console.h"

#define LINE_NUMBERS 0x10000

struct line_hashes {
	struct {
		uint64_t serial; /* 1 + the line's index; 0 if there has been no such line */
		uint64_t hash;
	} * items;
	size_t count, capacity;
};

static inline uint64_t wire_line_hash(const struct wire_line *line)
{
	const uint8_t *bytes = (const uint8_t *)line->payload;
	uint64_t hash = line->payload_size;
	size_t at = 0;

	for (; at + 8 <= line->payload_size; at += 8)
		hash = (hash ^ hash >> 32 ^ read_le64(bytes + at)) * 0x9e3779b97f4a7c15u;
	return hash ^ read_uint(bytes + at, line->payload_size - at, false);
}

/* `index` is the line's number, counted without wrapping. False if memory ran out. */
static inline bool line_hashes_put(struct line_hashes *hashes, uint64_t index, uint64_t hash)
{
	size_t number = index % LINE_NUMBERS;

	if (!array_reserve(hashes, number + 1))
		return false;
	hashes->items[number].serial = index + 1;
	hashes->items[number].hash = hash;
	return true;
}

/* NULL if that line was missing, or is too old. */
static inline const uint64_t *line_hashes_get(const struct line_hashes *hashes, uint64_t index)
{
	size_t number = index % LINE_NUMBERS;

	return number < hashes->capacity && hashes->items[number].serial == index + 1 ?
		       &hashes->items[number].hash :
		       NULL;
}
