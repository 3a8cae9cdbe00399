/* Classifies the instruction at an address with Capstone, and caches the result. */
#pragma once

#include <capstone/capstone.h>

#include "base/util.h"
#include "vboard/execution.h"
#include "vboard/memory.h"

#define CONDITION_ALWAYS 14
#define CLASSIFIER_SLOTS (1u << 16)

/* Instructions that the code hook has to handle itself. */
enum special {
	SPECIAL_NONE,
	SPECIAL_IT,
	SPECIAL_WFI,
	SPECIAL_SKIP,        /* WFE and YIELD, at which Unicorn would stop */
	SPECIAL_SYSTEM,      /* offered to cpu_type.emulate() */
	SPECIAL_SELF_BRANCH, /* a branch to itself */
};

struct instruction_info {
	uint64_t key;
	const uint8_t *bytes;
	uint32_t word;   /* a copy of `bytes`, to notice code that has changed */
	uint32_t opcode; /* for T32, the first halfword is the higher one */
	uint8_t size, kind, special;
	uint8_t condition;           /* the condition code; AArch32 only */
	bool taken_shown_by_next_pc; /* CBZ, TBZ, A64 B.cond: the next PC tells if it was taken */
	bool is_call, returns_from_exception;
};

struct classifier {
	const struct memory *memory;
	csh capstone[ISA_A64 + 1];
	struct instruction_info slots[CLASSIFIER_SLOTS];
};

/* Returns NULL if memory runs out or Capstone cannot be opened. */
struct classifier *classifier_new(const struct memory *memory);
void classifier_free(struct classifier *classifier);

void classify_uncached(struct classifier *classifier, struct pc_state pc,
		       struct instruction_info *slot);

static inline uint64_t classifier_key(struct pc_state pc)
{
	return pc.address << 2 | (pc.isa + 1);
}

/* The result is valid until the next call. */
static inline const struct instruction_info *classify(struct classifier *classifier,
						      struct pc_state pc)
{
	struct instruction_info *slot =
		&classifier->slots[(pc.address >> (pc.isa == ISA_T32 ? 1 : 2)) % CLASSIFIER_SLOTS];

	if (unlikely(slot->key != classifier_key(pc) || slot->word != read_le32(slot->bytes)))
		classify_uncached(classifier, pc, slot);
	return slot;
}
