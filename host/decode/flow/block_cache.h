/* Caches straight-line blocks of code, so that each is read and classified once. */
#pragma once

#include "decode/flow/flow.h"

/* The code that one source sees in one context. Address spaces share no blocks. */
struct address_space {
	uint64_t process; /* VMID and context ID, if the code depends on them */
	uint32_t tag;     /* the source, the security state, the exception level and so on */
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
	/* The successors, by `taken`. NULL until first used, or if the slow path is needed. */
	struct code_block *next[2];
	uint64_t target;
	uint64_t process;
	uint32_t tag; /* the address space's, with the ISA and the block_length */
	uint8_t target_isa;
	uint8_t it_length;
};

struct block_cache {
	struct code_reader reader;
	struct code_block *blocks; /* the first is never used: its index marks a free slot */
	uint32_t block_count;
	uint32_t *slots;
	unsigned int slot_bits;
	/* Changes when the cache is emptied, which invalidates every block. */
	unsigned int generation;
};

/* Returns 0 or ERR_MEMORY. Nothing fails after that: a full cache is emptied. */
int block_cache_init(struct block_cache *cache, const struct code_reader *reader);
void block_cache_free(struct block_cache *cache);

/* `source_index` tells the sources of a buffer apart. */
void address_space_set_context(struct address_space *space, const struct block_cache *cache,
			       unsigned int source_index, const struct core_context *context);

struct code_block *block_cache_add(struct block_cache *cache, const struct address_space *space,
				   uint64_t address, enum isa isa, enum block_length length);

static inline uint32_t block_tag(const struct address_space *space, enum isa isa,
				 enum block_length length)
{
	return space->tag << 4 | length << 3 | isa;
}

static inline uint32_t block_slot(const struct block_cache *cache, uint64_t address,
				  uint64_t process, uint32_t tag)
{
	return (address ^ process << 7 ^ (uint64_t)tag << 32) * 0x9e3779b97f4a7c15 >>
	       (64 - cache->slot_bits);
}

/* NULL if the block has not been made yet. */
static inline struct code_block *block_cache_peek(const struct block_cache *cache,
						  const struct address_space *space,
						  uint64_t address, enum isa isa,
						  enum block_length length)
{
	uint32_t key = block_tag(space, isa, length), mask = (1u << cache->slot_bits) - 1;
	uint32_t slot = block_slot(cache, address, space->process, key);

	for (; cache->slots[slot]; slot = (slot + 1) & mask) {
		struct code_block *block = &cache->blocks[cache->slots[slot]];

		if (block->range.start == address && block->tag == key &&
		    block->process == space->process)
			return block;
	}
	return NULL;
}

static inline struct code_block *block_cache_find(struct block_cache *cache,
						  const struct address_space *space,
						  uint64_t address, enum isa isa,
						  enum block_length length)
{
	struct code_block *block = block_cache_peek(cache, space, address, isa, length);

	return block ? block : block_cache_add(cache, space, address, isa, length);
}

/*
 * The block that follows when the last instruction is not an indirect branch, or is not taken.
 * With `link` it is stored in block->next. This may empty the cache, and invalidate `block`.
 */
struct code_block *block_cache_successor(struct block_cache *cache,
					 const struct address_space *space,
					 struct code_block *block, bool taken, bool link);
