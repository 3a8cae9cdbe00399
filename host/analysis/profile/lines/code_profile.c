#include "analysis/profile/lines/code_profile.h"

#include <stddef.h>

/* Overlapping ranges repeat instructions, so the list is merged whenever it has doubled. */
#define UNMERGED_MIN     65536
#define INSTRUCTIONS_MAX 8000000

static int on_executed(void *ctx, const struct execution *execution)
{
	struct code_profile *profile = (void *)((char *)ctx - offsetof(struct code_profile, calls));

	return range_counts_add(&profile->range_counts, execution);
}

struct event_sink code_profile_sink(struct code_profile *profile, bool with_calls)
{
	struct event_sink sink = with_calls ? profile_sink(&profile->calls) :
					      (struct event_sink){ .ctx = &profile->calls };

	sink.executed = on_executed;
	return sink;
}

static int by_address(const void *left, const void *right)
{
	const struct instruction_count *a = left, *b = right;

	return a->program != b->program ? COMPARE(a->program->id, b->program->id) :
					  COMPARE(a->address, b->address);
}

static void add_instruction(struct instruction_count *sum, const struct instruction_count *more)
{
	sum->runs += more->runs;
	sum->taken += more->taken;
	sum->cost += more->cost;
	sum->flags |= more->flags;
}

static int by_pair(const void *left, const void *right)
{
	const struct pair_count *a = left, *b = right;

	if (a->program != b->program)
		return COMPARE(a->program->id, b->program->id);
	return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

static void add_pair(struct pair_count *sum, const struct pair_count *more)
{
	sum->count += more->count;
}

/* Without the code, guess 2 bytes, until the rest of the range needs 4 for each instruction. */
static unsigned int size_at(const struct range_key *key, uint64_t offset, unsigned int index)
{
	size_t available = 0;
	const uint8_t *code =
		key->start.image ?
			image_code(key->start.image, key->start.address + offset, &available) :
			NULL;

	if (available >= 2)
		return isa_instruction_size(key->isa, code);
	return key->size - offset >= 4 * (uint64_t)(key->count - index) ? 4 : 2;
}

static bool add_range(struct code_profile *profile, struct program *program,
		      const struct range_total *entry)
{
	const struct range_key *key = &entry->key;
	uint64_t offset = 0, address = 0;
	uint64_t cost =
		profile->calls.unit == UNIT_INSTRUCTIONS ? entry->runs * key->count : entry->cycles;

	profile->all_instructions += entry->runs * key->count;
	profile->all_cost += cost;
	for (unsigned int i = 0; i < key->count; i++) {
		bool is_last = i + 1 == key->count;
		const struct instruction_count instruction = {
			.program = program,
			.address = address = key->start.address + offset,
			.runs = entry->runs,
			.taken = is_last && (entry->last & INSN_BRANCH) ? entry->taken : 0,
			.cost = cost / key->count + (i < cost % key->count),
			.isa = key->isa,
			.size = size_at(key, offset, i),
			.flags = is_last ? entry->last : 0,
		};

		if (!array_push(&profile->instructions, instruction))
			return false;
		offset += instruction.size;
	}

	const struct pair_count range = { program, key->start.address, address, entry->runs };
	const struct pair_count branch = { program, key->branch.address, key->start.address,
					   entry->runs };

	if (!array_push(&profile->ranges.list, range))
		return false;
	return !key->branched || key->branch.image != key->start.image ||
	       array_push(&profile->branches.list, branch);
}

int code_profile_finish(struct code_profile *profile, const struct events *events,
			bool real_frames_only)
{
	size_t merge_at = UNMERGED_MIN;

	range_counts_finish(&profile->range_counts);
	profile->catalog = events->catalog;
	profile->real_frames_only = real_frames_only;
	profile->calls_were_hidden = events->calls_were_hidden;
	profile->gaps = events->earlier_gaps + losses_gap_count(&events->losses);
	if (profile_finish(&profile->calls, events))
		return diag_no_memory(events->diag);
	if (!profile->range_counts.entries)
		profile->all_cost = profile->calls.all_cost;
	for (struct range_total *entry = profile->range_counts.entries; entry;
	     entry = entry->hh.next) {
		struct program *program;
		int err = catalog_program(events->catalog, entry->key.start.image, NULL, &program);

		if (err)
			return err;
		if (entry->key.count && !add_range(profile, program, entry))
			return diag_no_memory(events->diag);
		if (profile->instructions.count < merge_at)
			continue;
		array_merge(&profile->instructions, by_address, add_instruction);
		merge_at = 2 * profile->instructions.count + UNMERGED_MIN;
		if (profile->instructions.count > INSTRUCTIONS_MAX)
			return diag_fail(
				events->diag, ERR_LIMIT,
				"the trace has more than %d different instructions; is it damaged?",
				INSTRUCTIONS_MAX);
	}
	array_merge(&profile->instructions, by_address, add_instruction);
	/* Samples with no PC are part of the whole too. */
	if (events->unit == UNIT_SAMPLES)
		profile->all_cost = MAX(profile->all_cost, profile->calls.all_cost);
	array_merge(&profile->ranges.list, by_pair, add_pair);
	array_merge(&profile->branches.list, by_pair, add_pair);
	return 0;
}

void code_profile_free(struct code_profile *profile)
{
	profile_free(&profile->calls);
	range_counts_free(&profile->range_counts);
	free(profile->instructions.items);
	free(profile->ranges.list.items);
	free(profile->branches.list.items);
}

size_t code_profile_seek(const struct code_profile *profile, const struct program *program,
			 uint64_t address)
{
	const struct instruction_count wanted = { .program = (struct program *)program,
						  .address = address };

	return PARTITION_POINT(i, profile->instructions.count,
			       by_address(&profile->instructions.items[i], &wanted) < 0);
}

const struct instruction_count *code_profile_at(const struct code_profile *profile,
						const struct program *program, uint64_t address)
{
	size_t index = code_profile_seek(profile, program, address);
	const struct instruction_count *found =
		index < profile->instructions.count ? &profile->instructions.items[index] : NULL;

	return found && found->program == program && found->address == address ? found : NULL;
}

int code_profile_function(const struct code_profile *profile, struct program *program,
			  uint64_t address, struct function **function)
{
	struct image *image = program->image;

	if (!image || !image_function_at(image, address))
		return catalog_function_named(profile->catalog, program, "<unknown>", function);

	const struct scope *scope =
		profile->real_frames_only ? NULL : image_scope_at(image, address);

	return scope && scope->parent ?
		       catalog_function_of(profile->catalog, program, scope, function) :
		       catalog_function_at(profile->catalog, program, address, function);
}

const struct function_cost *code_profile_cost(const struct code_profile *profile,
					      const struct function *function)
{
	static const struct function_cost nothing;

	return function->id < profile->calls.functions.count ?
		       &profile->calls.functions.items[function->id] :
		       &nothing;
}
