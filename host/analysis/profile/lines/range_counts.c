#include "analysis/profile/lines/tally.h"

#include <stddef.h>

#include "model/stacks.h"

#define RECENT_BITS 14
#define MIXER       0x9e3779b97f4a7c15u

/*
 * Counts one range after one other, by what the decoder said about the two, and leaves working out
 * what that means until the slot is needed for another pair.
 */
struct tally_slot {
	_Alignas(64) uint64_t start;
	uint64_t end;
	uint64_t before; /* the other's end, mixed with the layout */
	uint64_t shapes; /* of both */
	uint64_t runs, cycles;
	struct tally_entry *entry;
	bool taken;
};

struct tally_core {
	const struct address_map *images;
	uint64_t layout;
	struct instruction_range last; /* all zero if the next range does not follow it */
};

/* The count and the flags of a range. */
static inline uint32_t shape_of(const struct instruction_range *range)
{
	uint32_t shape;

	_Static_assert(offsetof(struct instruction_range, count) + sizeof(shape) == sizeof(*range),
		       "the count and the flags end the struct");
	memcpy(&shape, (const char *)range + offsetof(struct instruction_range, count),
	       sizeof(shape));
	return shape;
}

/* A map may be changed or freed between dumps, so it is known by what it holds. */
static uint64_t layout_of(const struct address_map *images)
{
	uint64_t layout = 1;

	for (size_t i = 0; images && i < images->mappings.count; i++) {
		layout = (layout ^ (uintptr_t)images->mappings.items[i].image) * MIXER;
		layout = ((layout ^ layout >> 32) + images->mappings.items[i].offset) * MIXER;
	}
	return layout | 1;
}

static struct code_address locate(const struct address_map *images, uint64_t address)
{
	uint64_t linked;
	const struct mapping *mapping = images ? address_map_find(images, address, &linked) : NULL;

	return mapping ? (struct code_address){ mapping->image, linked } :
			 (struct code_address){ NULL, address };
}

static int find_entry(struct tally *tally, const struct address_map *images,
		      const struct instruction_range *last, const struct instruction_range *range,
		      struct tally_entry **found)
{
	bool branched = last->taken && (last->last & INSN_BRANCH);
	const struct tally_key key = {
		.start = locate(images, range->start),
		.branch = branched ? locate(images, last->end - last->last_size) :
				     (struct code_address){ 0 },
		.size = range->end - range->start,
		.count = range->count,
		.isa = range->isa,
		.branched = branched,
	};
	struct tally_entry *entry;

	HASH_FIND(hh, tally->entries, &key, sizeof(key), *found);
	if (*found)
		return 0;
	if (HASH_COUNT(tally->entries) == TALLY_ENTRIES_MAX)
		return diag_fail(tally->diag, ERR_LIMIT,
				 "the trace has more than %d different ranges; is it damaged?",
				 TALLY_ENTRIES_MAX);
	entry = malloc(sizeof(*entry));
	if (entry) {
		*entry = (struct tally_entry){ .key = key, .last = range->last };
		HASH_ADD(hh, tally->entries, key, sizeof(key), entry);
	}
	if (!entry || !HASH_ADDED(entry)) {
		free(entry);
		return diag_no_memory(tally->diag);
	}
	*found = entry;
	return 0;
}

static void empty_slot(struct tally_slot *slot)
{
	if (slot->entry) {
		slot->entry->runs += slot->runs;
		slot->entry->taken += slot->taken ? slot->runs : 0;
		slot->entry->cycles += slot->cycles;
	}
	slot->runs = slot->cycles = 0;
}

__attribute__((noinline)) static int reuse_slot(struct tally *tally, const struct tally_core *core,
						struct tally_slot *slot,
						const struct instruction_range *last,
						const struct instruction_range *range)
{
	struct tally_entry *entry;
	int err = find_entry(tally, core->images, last, range, &entry);

	if (err)
		return err;
	empty_slot(slot);
	*slot = (struct tally_slot){
		.start = range->start,
		.end = range->end,
		.before = last->end ^ core->layout,
		.shapes = (uint64_t)shape_of(last) << 32 | shape_of(range),
		.entry = entry,
		.taken = range->taken,
	};
	return 0;
}

static int count_ranges(struct tally *tally, struct tally_core *core,
			const struct instruction_range *ranges, size_t count)
{
	struct tally_slot *recent = tally->recent;
	uint64_t layout = core->layout, before = core->last.end ^ layout;
	uint64_t shapes = shape_of(&core->last);

	for (const struct instruction_range *range = ranges; range < ranges + count; range++) {
		shapes = shapes << 32 | shape_of(range);

		struct tally_slot *slot =
			&recent[(range->start + (before << 16) + shapes) * MIXER >>
				(64 - RECENT_BITS)];

		if (unlikely(slot->start != range->start || slot->end != range->end ||
			     slot->before != before || slot->shapes != shapes)) {
			int err = reuse_slot(tally, core, slot,
					     range == ranges ? &core->last : range - 1, range);

			if (err)
				return err;
		}
		slot->runs++;
		slot->cycles += range->cycles;
		before = range->end ^ layout;
	}
	if (count)
		core->last = ranges[count - 1];
	return 0;
}

static bool make_slots(struct tally *tally)
{
	size_t size = sizeof(*tally->recent) << RECENT_BITS;

	tally->recent = aligned_alloc(_Alignof(struct tally_slot), size);
	if (tally->recent)
		memset(tally->recent, 0, size);
	return tally->recent;
}

int tally_add(struct tally *tally, const struct execution *execution)
{
	size_t number = execution->core->number;

	if (unlikely((!tally->recent && !make_slots(tally)) ||
		     !array_reserve(&tally->cores, number + 1)))
		return diag_no_memory(tally->diag);

	struct tally_core *core = &tally->cores.items[number];

	tally->cores.count = MAX(tally->cores.count, number + 1);

	if (!execution->continues || core->images != execution->images || !core->layout)
		*core = (struct tally_core){ .images = execution->images,
					     .layout = layout_of(execution->images) };
	tally->windows += execution->starts_window;
	return count_ranges(tally, core, execution->ranges, execution->count);
}

void tally_finish(struct tally *tally)
{
	for (size_t i = 0; tally->recent && i < (size_t)1 << RECENT_BITS; i++)
		empty_slot(&tally->recent[i]);
}

void tally_free(struct tally *tally)
{
	HASH_RELEASE(tally->entries, free);
	free(tally->recent);
	free(tally->cores.items);
	*tally = (struct tally){ .diag = tally->diag };
}
