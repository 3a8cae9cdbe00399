/* What kind of instruction is at an address. Capstone decides, and a cache remembers. */
#pragma once

#include <capstone/capstone.h>

#include "base/util.h"
#include "vboard/execution.h"
#include "vboard/memory.h"

#define CONDITION_ALWAYS 14
#define CLASSIFIER_SLOTS (1u << 16)

enum special {
	SPECIAL_NONE,
	SPECIAL_IT,
	SPECIAL_WFI,
	SPECIAL_SKIP,    /* WFE and YIELD, at which Unicorn would stop */
	SPECIAL_SYSTEM,  /* the kind of core may want to step in */
	SPECIAL_ENDLESS, /* a branch to itself */
};

struct classified {
	uint64_t key;
	const uint8_t *bytes;
	uint32_t word;   /* at `bytes` when this was filled in */
	uint32_t opcode; /* for T32, the first halfword is the higher one */
	uint8_t size, kind, special;
	uint8_t condition;   /* of the flags; AArch32 only */
	bool tests_register; /* whether it branches shows only in what runs next */
	bool links, returns_from_exception;
};

struct classifier {
	const struct memory *memory;
	csh capstone[SET_A64 + 1];
	struct classified slots[CLASSIFIER_SLOTS];
};

/* NULL if Capstone or memory is lacking. */
struct classifier *classifier_new(const struct memory *memory);
void classifier_free(struct classifier *classifier);

void classify_afresh(struct classifier *classifier, struct place place, struct classified *slot);

static inline uint64_t classifier_key(struct place place)
{
	return place.address << 2 | (place.set + 1);
}

/* The result is good until the next call. */
static inline const struct classified *classify(struct classifier *classifier, struct place place)
{
	struct classified *slot =
		&classifier->slots[(place.address >> (place.set == SET_T32 ? 1 : 2)) %
				   CLASSIFIER_SLOTS];

	if (unlikely(slot->key != classifier_key(place) || slot->word != read_le32(slot->bytes)))
		classify_afresh(classifier, place, slot);
	return slot;
}
