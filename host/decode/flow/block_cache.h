/* Remembers the straight runs of code, so that each is read and classified once. */
#pragma once

#include "decode/flow/flow.h"

/* Whose code, seen how. Blocks of different spaces have nothing to do with each other. */
struct code_space {
	uint64_t process; /* VMID and context ID, if the code depends on them */
	uint32_t view;    /* the source, the security state, the exception level and so on */
};

/* Where blocks come from. */
struct code_view {
	struct code_space space;
	const struct trace_source *source;
	struct core_context context;
	unsigned int isa_options;
};

enum block_length {
	TO_WAYPOINT,
	ONE_INSTRUCTION,
};

/*
 * Instructions up to the next waypoint. A block lacks the waypoint where the image ends first, or
 * where it grew too long; it is empty where there is no code. It fills one cache line.
 */
struct code_block {
	struct instruction_range range; /* as if its last instruction was not taken */
	/* By whether that was taken. NULL until it has happened, or if there is more to do. */
	struct code_block *next[2];
	uint64_t target;
	uint64_t process;
	uint32_t view; /* with the ISA and the block_length */
	uint8_t target_isa;
	uint8_t it_length;
};

struct block_cache {
	struct code_reader reader;
	struct code_block *blocks; /* the first is never used: its index marks a free slot */
	uint32_t block_count;
	uint32_t *slots;
	unsigned int slot_bits;
	/* Changes when the cache is emptied, which ends the life of every block. */
	unsigned int generation;
};

/* Returns 0 or ERR_MEMORY. Nothing fails after that: a full cache is emptied. */
int block_cache_init(struct block_cache *cache, const struct code_reader *reader);
void block_cache_free(struct block_cache *cache);

/* `source_index` tells the sources of a buffer apart. */
void code_view_set_context(struct code_view *view, const struct block_cache *cache,
			   unsigned int source_index, const struct core_context *context);

struct code_block *block_cache_add(struct block_cache *cache, const struct code_view *view,
				   uint64_t address, enum isa isa, enum block_length length);

static inline uint32_t block_view(const struct code_view *view, enum isa isa,
				  enum block_length length)
{
	return view->space.view << 4 | length << 3 | isa;
}

static inline uint32_t block_slot(const struct block_cache *cache, uint64_t address,
				  uint64_t process, uint32_t view)
{
	return (address ^ process << 7 ^ (uint64_t)view << 32) * 0x9e3779b97f4a7c15 >>
	       (64 - cache->slot_bits);
}

/* NULL if the block has not been made yet. */
static inline struct code_block *block_cache_peek(const struct block_cache *cache,
						  const struct code_view *view, uint64_t address,
						  enum isa isa, enum block_length length)
{
	uint32_t key = block_view(view, isa, length), mask = (1u << cache->slot_bits) - 1;
	uint32_t slot = block_slot(cache, address, view->space.process, key);

	for (; cache->slots[slot]; slot = (slot + 1) & mask) {
		struct code_block *block = &cache->blocks[cache->slots[slot]];

		if (block->range.start == address && block->view == key &&
		    block->process == view->space.process)
			return block;
	}
	return NULL;
}

static inline struct code_block *block_cache_find(struct block_cache *cache,
						  const struct code_view *view, uint64_t address,
						  enum isa isa, enum block_length length)
{
	struct code_block *block = block_cache_peek(cache, view, address, isa, length);

	return block ? block : block_cache_add(cache, view, address, isa, length);
}

/*
 * The block that follows when the last instruction is not an indirect branch, or is not taken.
 * With `link` it is noted in block->next. `block` may be gone afterwards.
 */
struct code_block *block_cache_successor(struct block_cache *cache, const struct code_view *view,
					 struct code_block *block, bool taken, bool link);
