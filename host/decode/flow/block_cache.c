#include "decode/flow/block_cache.h"

#include "base/diag.h"
#include "base/util.h"

#define CACHE_LINE             64
#define BLOCKS_MAX             SMALLER_IF_FUZZING(1u << 18, 1u << 10)
#define SLOTS_PER_BLOCK        4
#define FIRST_SLOT_BITS        12
#define BLOCK_INSTRUCTIONS_MAX 4096

_Static_assert(sizeof(struct code_block) <= CACHE_LINE, "a block fits a cache line");

static void insert(struct block_cache *cache, uint32_t index)
{
	const struct code_block *block = &cache->blocks[index];
	uint32_t slot = block_slot(cache, block->range.start, block->process, block->tag);

	while (cache->slots[slot])
		slot = (slot + 1) & ((1u << cache->slot_bits) - 1);
	cache->slots[slot] = index;
}

static void rehash(struct block_cache *cache, unsigned int slot_bits)
{
	cache->slot_bits = slot_bits;
	memset(cache->slots, 0, sizeof(*cache->slots) << slot_bits);
	for (uint32_t index = 1; index < cache->block_count; index++)
		insert(cache, index);
}

static void clear(struct block_cache *cache)
{
	cache->block_count = 1;
	cache->generation++;
	rehash(cache, FIRST_SLOT_BITS);
}

int block_cache_init(struct block_cache *cache, const struct code_reader *reader)
{
	/* Pages that are never touched cost nothing. */
	*cache = (struct block_cache){
		.reader = *reader,
		.blocks = aligned_alloc(CACHE_LINE, BLOCKS_MAX * sizeof(struct code_block)),
		.slots = malloc(sizeof(uint32_t) * BLOCKS_MAX * SLOTS_PER_BLOCK),
	};
	if (!cache->blocks || !cache->slots)
		return ERR_MEMORY;
	clear(cache);
	return 0;
}

void block_cache_free(struct block_cache *cache)
{
	free(cache->blocks);
	free(cache->slots);
}

void address_space_set_context(struct address_space *space, const struct block_cache *cache,
			       unsigned int source_index, const struct core_context *context)
{
	struct core_context *seen = &space->context;

	*seen = *context;
	if (!cache->reader.per_process) {
		seen->context_id = seen->vmid = 0;
		seen->has_context_id = seen->has_vmid = false;
	}
	space->process = (uint64_t)seen->vmid << 32 | seen->context_id;
	space->tag = source_index << 8 | seen->security << 6 | seen->exception_level << 4 |
		     seen->aarch64 << 3 | seen->has_exception_level << 2 |
		     seen->has_context_id << 1 | seen->has_vmid;
}

/* The unread bytes from the last call to the code reader. */
struct code_window {
	const uint8_t *bytes;
	size_t size;
};

static struct code_window read_code(const struct block_cache *cache,
				    const struct address_space *space, uint64_t address)
{
	struct code_window window = { 0 };

	if (cache->reader.read)
		window.bytes = cache->reader.read(cache->reader.ctx, space->source, &space->context,
						  address, &window.size);
	return window.bytes ? window : (struct code_window){ 0 };
}

/* Also copes with an instruction that lies across two pieces of memory. */
static bool classify_next(const struct block_cache *cache, const struct address_space *space,
			  enum isa isa, uint64_t address, struct code_window *window,
			  struct instruction *instruction)
{
	uint8_t joined[4];
	size_t size = 0;

	if (!window->size)
		*window = read_code(cache, space, address);
	if (isa_classify(isa, space->isa_options, address, window->bytes, window->size,
			 instruction)) {
		window->bytes += instruction->size;
		window->size -= instruction->size;
		return true;
	}
	for (; size < sizeof(joined) && window->size;
	     *window = read_code(cache, space, address + size)) {
		size_t part = MIN(window->size, sizeof(joined) - size);

		memcpy(joined + size, window->bytes, part);
		size += part;
	}
	window->size = 0;
	return isa_classify(isa, space->isa_options, address, joined, size, instruction);
}

static void fill(const struct block_cache *cache, const struct address_space *space,
		 struct code_block *block, unsigned int limit)
{
	struct instruction_range range = block->range;
	struct code_window window = { 0 };
	struct instruction instruction;
	unsigned int in_it_block = 0;

	while (range.count < limit && !(range.last & INSN_WAYPOINT) &&
	       classify_next(cache, space, range.isa, range.end, &window, &instruction)) {
		range.end += instruction.size;
		range.count++;
		range.last_size = instruction.size;
		range.last = instruction.flags | (in_it_block ? INSN_CONDITIONAL : 0);
		in_it_block = in_it_block ? in_it_block - 1 : instruction.it_length;
		block->target = instruction.target;
		block->target_isa = instruction.target_isa;
		block->it_length = instruction.it_length;
	}
	block->range = range;
}

struct code_block *block_cache_add(struct block_cache *cache, const struct address_space *space,
				   uint64_t address, enum isa isa, enum block_length length)
{
	struct code_block *block;

	if (cache->block_count == BLOCKS_MAX)
		clear(cache);
	else if (cache->block_count * SLOTS_PER_BLOCK == 1u << cache->slot_bits)
		rehash(cache, cache->slot_bits + 1);

	block = &cache->blocks[cache->block_count];
	*block = (struct code_block){
		.range = { .start = address, .end = address, .isa = isa },
		.process = space->process,
		.tag = block_tag(space, isa, length),
	};
	fill(cache, space, block, length == ONE_INSTRUCTION ? 1 : BLOCK_INSTRUCTIONS_MAX);
	insert(cache, cache->block_count++);
	return block;
}

struct code_block *block_cache_successor(struct block_cache *cache,
					 const struct address_space *space,
					 struct code_block *block, bool taken, bool link)
{
	bool branches = taken && (block->range.last & INSN_DIRECT);
	unsigned int generation = cache->generation;
	struct code_block *next = block_cache_find(
		cache, space, branches ? block->target : block->range.end,
		branches ? block->target_isa : block->range.isa, block->tag >> 3 & 1);

	if (link && generation == cache->generation)
		block->next[taken] = next;
	return next;
}
