#include "profile/lines/tally.h"

#include "calls/stacks.h"

#define RECENT_BITS 14
#define MIXER       0x9e3779b97f4a7c15u
/* No instruction has an odd address. */
#define NO_BRANCH 1

/* Remembers an entry by run-time addresses. */
struct tally_slot {
	uint64_t start, end, branch, layout;
	struct tally_entry *entry;
};

struct tally_core {
	const struct address_map *images;
	uint64_t layout;
	uint64_t branch; /* the address of the last instruction, if that was a taken branch */
};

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
		      const struct flow_range *range, uint64_t branch, struct tally_entry **found)
{
	const struct tally_key key = {
		.start = locate(images, range->start),
		.branch = branch == NO_BRANCH ? (struct code_address){ 0 } : locate(images, branch),
		.size = range->end - range->start,
		.count = range->count,
		.isa = range->isa,
		.branched = branch != NO_BRANCH,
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
		*entry = (struct tally_entry){ .key = key,
					       .last = range->last,
					       .last_size = range->last_size };
		HASH_ADD(hh, tally->entries, key, sizeof(key), entry);
	}
	if (!entry || !HASH_ADDED(entry)) {
		free(entry);
		return diag_no_memory(tally->diag);
	}
	*found = entry;
	return 0;
}

static int count_ranges(struct tally *tally, struct tally_core *core,
			const struct flow_range *ranges, size_t count)
{
	struct tally_slot *recent = tally->recent;
	uint64_t branch = core->branch, layout = core->layout;

	for (const struct flow_range *range = ranges; range < ranges + count; range++) {
		uint64_t start = range->start, end = range->end;
		struct tally_slot *slot = &recent[(start + (end << 21) + (branch << 40)) * MIXER >>
						  (64 - RECENT_BITS)];

		if (unlikely((slot->start ^ start) | (slot->end ^ end) | (slot->branch ^ branch) |
			     (slot->layout ^ layout))) {
			struct tally_entry *entry;
			int err = find_entry(tally, core->images, range, branch, &entry);

			if (err)
				return err;
			*slot = (struct tally_slot){ start, end, branch, layout, entry };
		}
		slot->entry->runs++;
		slot->entry->taken += range->taken;
		slot->entry->cycles += range->cycles;
		branch = (range->taken & !!(range->last & INSN_BRANCH)) ? end - range->last_size :
									  NO_BRANCH;
	}
	core->branch = branch;
	return 0;
}

int tally_add(struct tally *tally, const struct execution *execution)
{
	size_t number = execution->core->number;

	if (unlikely(!tally->recent))
		tally->recent = calloc((size_t)1 << RECENT_BITS, sizeof(*tally->recent));
	if (unlikely(!tally->recent || !array_reserve(&tally->cores, number + 1)))
		return diag_no_memory(tally->diag);

	struct tally_core *core = &tally->cores.items[number];

	tally->cores.count = MAX(tally->cores.count, number + 1);

	if (!execution->continues || core->images != execution->images || !core->layout)
		*core = (struct tally_core){ execution->images, layout_of(execution->images),
					     NO_BRANCH };
	tally->windows += execution->starts_window;
	return count_ranges(tally, core, execution->ranges, execution->count);
}

void tally_free(struct tally *tally)
{
	HASH_RELEASE(tally->entries, free);
	free(tally->recent);
	free(tally->cores.items);
	*tally = (struct tally){ .diag = tally->diag };
}
