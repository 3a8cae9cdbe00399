#include "view/diff/diff.h"

static int by_stage_and_key(const struct change *a, const struct change *b)
{
	return (a->stage ? strcmp(a->stage, b->stage) : 0) ?: strcmp(a->key, b->key);
}

static int by_identity(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return by_stage_and_key(a, b) ?: strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

static bool has_stage(const struct catalog *catalog, const char *name)
{
	for (size_t i = 0; i < catalog->programs.count; i++)
		if (!strcmp(catalog->programs.items[i]->name, name))
			return true;
	return false;
}

/*
 * A stage that is named after its build ID, or after a renamed file, has another name in each
 * build. If the builds have as many stages, it pairs with the one in its place, under the old name.
 */
static const char *paired_name(const struct program *stage, const struct catalog *own,
			       const struct catalog *old)
{
	if (own->programs.count != old->programs.count || has_stage(old, stage->name))
		return stage->name;

	const char *name = old->programs.items[stage->id]->name;

	return has_stage(own, name) ? stage->name : name;
}

static bool add_side(struct comparison *comparison, const struct profile *profile, enum side side,
		     const struct catalog *old)
{
	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct function *function = profile->catalog->functions.items[i];
		const struct function_cost *cost = &profile->functions.items[i];
		const char *file = function->declared.file;
		struct change change = { .name = function->name,
					 .key = function->names.brief,
					 .function = function,
					 .file = file ? basename(file) : NULL };

		if (comparison->has_stages && cost->seen)
			change.stage = paired_name(function->program, profile->catalog, old);
		change.ran[side] = true;
		change.values[MEASURE_SELF][side] = cost->self;
		change.values[MEASURE_TOTAL][side] = cost->total;
		change.values[MEASURE_CALLS][side] = cost->calls;
		if (cost->seen && !array_push(&comparison->changes, change))
			return false;
	}
	comparison->whole.ran[side] = true;
	comparison->whole.values[MEASURE_SELF][side] = profile->all_cost;
	comparison->whole.values[MEASURE_TOTAL][side] = profile->all_cost;
	comparison->whole.values[MEASURE_CALLS][side] = profile->all_calls;
	return true;
}

/* A function may move to another file, so compare files only if a build has the name twice. */
static void drop_unneeded_files(struct change *same_name, size_t count)
{
	size_t on_side[2] = { 0, 0 };
	bool all_have_files = true;

	for (size_t i = 0; i < count; i++) {
		on_side[same_name[i].ran[NEW]]++;
		all_have_files &= same_name[i].file != NULL;
	}
	for (size_t i = 0; i < count; i++)
		if (!all_have_files || (on_side[OLD] <= 1 && on_side[NEW] <= 1))
			same_name[i].file = NULL;
}

static void add_change(struct change *sum, const struct change *change)
{
	for (int side = OLD; side <= NEW; side++) {
		sum->ran[side] |= change->ran[side];
		for (int measure = 0; measure < MEASURE_COUNT; measure++)
			sum->values[measure][side] += change->values[measure][side];
	}
}

/* A function's parameters may change. Only a name that one build has twice needs them. */
static void tell_overloads_apart(struct comparison *comparison)
{
	struct change *changes = comparison->changes.items;
	size_t count = comparison->changes.count;

	array_sort(&comparison->changes, by_identity);
	for (size_t first = 0, end = 0; first < count; first = end) {
		bool is_overloaded = false;

		for (; end < count && !by_stage_and_key(&changes[first], &changes[end]); end++)
			is_overloaded |= strcmp(changes[end].name, changes[end].key) != 0;
		for (size_t i = first; is_overloaded && i < end; i++) {
			changes[i].name = changes[i].function->names.full;
			changes[i].key = changes[i].function->names.identity;
		}
	}
}

static void pair_up(struct comparison *comparison)
{
	struct change *changes = comparison->changes.items;
	size_t count = comparison->changes.count;

	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !by_stage_and_key(&changes[first], &changes[end]))
			end++;
		drop_unneeded_files(changes + first, end - first);
	}
	array_merge(&comparison->changes, by_identity, add_change);
}

int comparison_build(struct comparison *comparison, const struct profile *old,
		     const struct profile *new)
{
	*comparison = (struct comparison){ .unit = old->unit,
					   .has_stages = old->catalog->has_stages ||
							 new->catalog->has_stages };
	if (!add_side(comparison, old, OLD, old->catalog) ||
	    !add_side(comparison, new, NEW, old->catalog))
		return ERR_MEMORY;
	tell_overloads_apart(comparison);
	array_sort(&comparison->changes, by_identity);
	pair_up(comparison);
	return 0;
}

void comparison_free(struct comparison *comparison)
{
	free(comparison->changes.items);
}

static int by_growth(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return COMPARE(b->growth, a->growth) ?: by_identity(a, b);
}

static double growth_of(const uint64_t values[2])
{
	return (double)values[NEW] - (double)values[OLD];
}

void comparison_sort(struct comparison *comparison, enum measure measure)
{
	for (size_t i = 0; i < comparison->changes.count; i++) {
		struct change *change = &comparison->changes.items[i];

		change->growth = growth_of(change_values(comparison, change, measure));
	}
	array_sort(&comparison->changes, by_growth);
}

bool change_exceeds(const struct comparison *comparison, const struct change *change,
		    struct growth_limit limit)
{
	const uint64_t *values = change_values(comparison, change, MEASURE_TOTAL);
	const uint64_t *whole = change_values(comparison, &comparison->whole, MEASURE_TOTAL);
	double growth = growth_of(values) * 100;

	if (change != &comparison->whole && growth < limit.noise_percent * (double)whole[OLD])
		return false;
	return change->ran[OLD] && growth > limit.percent * (double)values[OLD];
}
