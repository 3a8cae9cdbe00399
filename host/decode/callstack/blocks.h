/* What the symbols and DWARF say about each range of code that has run, worked out once. */
#pragma once

#include "base/hash.h"
#include "model/events.h"

/* Somewhere in a real function, or in one inlined copy within it. */
struct position {
	struct function *function;     /* the innermost */
	struct function *real;         /* NULL where no symbol covers the code */
	const struct position *parent; /* NULL in the real function itself */
	const struct call *call;       /* from the parent */
	unsigned int depth;

	/* While laps are settled. */
	bool is_owed;
	uint64_t owed_cost, owed_calls;
	struct position *next_owed;
};

/* Instructions of a block that are all in one position. */
struct piece {
	const struct position *position;
	uint32_t count;
	/* The inlined copies deeper than this are entered at its first instruction. */
	uint32_t entered_below;
};

enum block_start {
	STARTS_INSIDE,
	STARTS_FUNCTION,
	STARTS_SPLIT_PART, /* the rest of a function whose head was inlined or kept apart */
	STARTS_VENEER,     /* anywhere in a linker's stub, which is no function of the user's */
};

struct block_key {
	uint64_t start, end;
	const struct address_map *images;
};

/* What is read at every visit comes last, so that it shares cache lines with the pieces. */
struct block {
	UT_hash_handle hh;
	struct program *program;
	uint64_t link_start;
	/* The last call into this block and the last out of it, and the block at the other end. */
	struct {
		const struct block *other;
		const struct call *call;
	} in, out;
	struct step *first_step; /* from the last time that counting began here; see laps.h */
	struct step *last_step;  /* the last to be looked up, of those into it */
	struct block_key key;
	uint32_t instructions;
	bool in_one_function; /* a real one or none, but no veneer */
	enum block_start start;
	uint32_t piece_count;
	struct piece pieces[];
};

/* The innermost position that holds both, which are in one real function. */
static inline const struct position *position_shared(const struct position *a,
						     const struct position *b)
{
	while (a != b && (a->depth || b->depth)) {
		if (a->depth > b->depth)
			a = a->parent;
		else
			b = b->parent;
	}
	return a;
}

static inline const struct position *block_last_position(const struct block *block)
{
	return block->pieces[block->piece_count - 1].position;
}

/* A piece's share of its block's cycles, taken from what is `left`. The last gets all of that. */
static inline uint64_t block_share(const struct block *block, const struct piece *piece,
				   uint64_t cycles, uint64_t *left)
{
	bool is_last = piece == &block->pieces[block->piece_count - 1];
	uint64_t share = is_last ? *left : cycles * piece->count / block->instructions;

	*left -= share;
	return share;
}

#define RECENT_BLOCKS 32768

/* Starts zeroed, but for the first two members. */
struct blocks {
	struct catalog *catalog;
	bool real_frames_only;

	struct block *recent[RECENT_BLOCKS], *all;
	struct known_position *positions;
	struct position nowhere;
};

/* Forgets the blocks, as is needed before images move. Positions stay valid. */
void blocks_forget(struct blocks *blocks);
void blocks_forget_steps(struct blocks *blocks);
void blocks_free(struct blocks *blocks);

int blocks_find_slowly(struct blocks *blocks, const struct address_map *images,
		       const struct instruction_range *range, struct block **found);

static inline int blocks_find(struct blocks *blocks, const struct address_map *images,
			      const struct instruction_range *range, struct block **block)
{
	struct block **slot = &blocks->recent[(range->start / 2 + range->end * 37) % RECENT_BLOCKS];
	int err = 0;

	if (unlikely(!*slot || (*slot)->key.start != range->start ||
		     (*slot)->key.end != range->end || (*slot)->key.images != images))
		err = blocks_find_slowly(blocks, images, range, slot);
	*block = *slot;
	return err;
}
