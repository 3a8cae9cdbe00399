#include "analysis/profile/lines/range_counts.h"

#include <stddef.h>

#include "model/stacks.h"

#define CACHE_BITS      14
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15u

/*
 * A cache slot counts one pair of consecutive ranges, by their run-time addresses. Finding the
 * pair's hash table entry is slow, so the counts move there only when the slot is reused.
 */
struct range_slot {
	_Alignas(64) uint64_t start;
	uint64_t end;
	uint64_t before; /* the previous range's end, XOR the hash of the address map */
	uint64_t shapes; /* shape_of() the previous range and of this one */
	uint64_t runs, cycles;
	struct range_total *entry;
	bool taken;
};

struct range_core {
	const struct address_map *images;
	uint64_t map_hash;
	struct instruction_range last; /* all zero if the next range does not follow it */
};

/* A range's instruction count and flags, as one word. */
static inline uint32_t shape_of(const struct instruction_range *range)
{
	uint32_t shape;

	_Static_assert(offsetof(struct instruction_range, count) + sizeof(shape) == sizeof(*range),
		       "the count and the flags end the struct");
	memcpy(&shape, (const char *)range + offsetof(struct instruction_range, count),
	       sizeof(shape));
	return shape;
}

/* An address map may be changed or freed between dumps, so compare its contents. Never 0. */
static uint64_t hash_map(const struct address_map *images)
{
	uint64_t map_hash = 1;

	for (size_t i = 0; images && i < images->mappings.count; i++) {
		map_hash =
			(map_hash ^ (uintptr_t)images->mappings.items[i].image) * HASH_MULTIPLIER;
		map_hash = ((map_hash ^ map_hash >> 32) + images->mappings.items[i].offset) *
			   HASH_MULTIPLIER;
	}
	return map_hash | 1;
}

static struct code_address locate(const struct address_map *images, uint64_t address)
{
	uint64_t linked;
	const struct mapping *mapping = images ? address_map_find(images, address, &linked) : NULL;

	return mapping ? (struct code_address){ mapping->image, linked } :
			 (struct code_address){ NULL, address };
}

static int find_entry(struct range_counts *counts, const struct address_map *images,
		      const struct instruction_range *last, const struct instruction_range *range,
		      struct range_total **found)
{
	bool branched = last->taken && (last->last & INSN_BRANCH);
	const struct range_key key = {
		.start = locate(images, range->start),
		.branch = branched ? locate(images, last->end - last->last_size) :
				     (struct code_address){ 0 },
		.size = range->end - range->start,
		.count = range->count,
		.isa = range->isa,
		.branched = branched,
	};

	HASH_FIND(hh, counts->entries, &key, sizeof(key), *found);
	if (*found)
		return 0;
	if (HASH_COUNT(counts->entries) == RANGE_TOTALS_MAX)
		return diag_fail(counts->diag, ERR_LIMIT,
				 "the trace has more than %d different ranges; is it damaged?",
				 RANGE_TOTALS_MAX);
	if (!(*found = HASH_ADD_NEW(counts->entries, key, &key, sizeof(key))))
		return diag_no_memory(counts->diag);
	(*found)->last = range->last;
	return 0;
}

static void flush_slot(struct range_slot *slot)
{
	if (slot->entry) {
		slot->entry->runs += slot->runs;
		slot->entry->taken += slot->taken ? slot->runs : 0;
		slot->entry->cycles += slot->cycles;
	}
	slot->runs = slot->cycles = 0;
}

__attribute__((noinline)) static int
reuse_slot(struct range_counts *counts, const struct range_core *core, struct range_slot *slot,
	   const struct instruction_range *last, const struct instruction_range *range)
{
	struct range_total *entry;
	int err = find_entry(counts, core->images, last, range, &entry);

	if (err)
		return err;
	flush_slot(slot);
	*slot = (struct range_slot){
		.start = range->start,
		.end = range->end,
		.before = last->end ^ core->map_hash,
		.shapes = (uint64_t)shape_of(last) << 32 | shape_of(range),
		.entry = entry,
		.taken = range->taken,
	};
	return 0;
}

static int count_ranges(struct range_counts *counts, struct range_core *core,
			const struct instruction_range *ranges, size_t count, uint64_t extra_cost)
{
	struct range_slot *cache = counts->cache, *slot = NULL;
	uint64_t map_hash = core->map_hash, before = core->last.end ^ map_hash;
	uint64_t shapes = shape_of(&core->last);

	for (const struct instruction_range *range = ranges; range < ranges + count; range++) {
		shapes = shapes << 32 | shape_of(range);

		slot = &cache[(range->start + (before << 16) + shapes) * HASH_MULTIPLIER >>
			      (64 - CACHE_BITS)];

		if (unlikely(slot->start != range->start || slot->end != range->end ||
			     slot->before != before || slot->shapes != shapes)) {
			int err = reuse_slot(counts, core, slot,
					     range == ranges ? &core->last : range - 1, range);

			if (err)
				return err;
		}
		slot->runs++;
		slot->cycles += range->cycles;
		before = range->end ^ map_hash;
	}
	if (slot) {
		slot->cycles += extra_cost;
		core->last = ranges[count - 1];
	}
	return 0;
}

static bool make_slots(struct range_counts *counts)
{
	size_t size = sizeof(*counts->cache) << CACHE_BITS;

	counts->cache = aligned_alloc(_Alignof(struct range_slot), size);
	if (counts->cache)
		memset(counts->cache, 0, size);
	return counts->cache;
}

int range_counts_add(struct range_counts *counts, const struct execution *execution)
{
	size_t number = execution->core->number;

	if (unlikely((!counts->cache && !make_slots(counts)) ||
		     !array_reserve(&counts->cores, number + 1)))
		return diag_no_memory(counts->diag);

	struct range_core *core = &counts->cores.items[number];

	counts->cores.count = MAX(counts->cores.count, number + 1);

	if (!execution->continues || core->images != execution->images || !core->map_hash)
		*core = (struct range_core){ .images = execution->images,
					     .map_hash = hash_map(execution->images) };
	counts->windows += execution->starts_window;
	return count_ranges(counts, core, execution->ranges, execution->count,
			    execution->extra_cost);
}

void range_counts_finish(struct range_counts *counts)
{
	for (size_t i = 0; counts->cache && i < (size_t)1 << CACHE_BITS; i++)
		flush_slot(&counts->cache[i]);
}

void range_counts_free(struct range_counts *counts)
{
	HASH_RELEASE(counts->entries, free);
	free(counts->cache);
	free(counts->cores.items);
	*counts = (struct range_counts){ .diag = counts->diag };
}
