#include "analysis/filter/verdicts.h"

void verdicts_init(struct verdicts *verdicts, struct selection *selection)
{
	*verdicts = (struct verdicts){ .selection = selection };
	for (int kind = 0; kind < PATTERN_KINDS; kind++)
		verdicts->has_patterns[kind] = selection_has(selection, kind);
}

void verdicts_free(struct verdicts *verdicts)
{
	free(verdicts->known.items);
}

static bool allows(struct verdicts *verdicts, enum pattern_kind kind,
		   const struct function *function)
{
	return !verdicts->has_patterns[kind] ||
	       selection_names_function(verdicts->selection, kind, function);
}

__attribute__((noinline)) static int judge(struct verdicts *verdicts,
					   const struct function *function)
{
	uint8_t verdict = JUDGED;

	if (!array_reserve(&verdicts->known, (size_t)function->id + 1))
		return ERR_MEMORY;
	if (allows(verdicts, PATTERN_FUNCTION, function))
		verdict |= CHOSEN;
	if (allows(verdicts, PATTERN_SOURCE, function))
		verdict |= IN_SOURCE;
	if (selection_names_function(verdicts->selection, PATTERN_HIDE, function))
		verdict |= HIDDEN;
	verdicts->known.items[function->id] = verdict;
	return verdict;
}

int verdict_on(struct verdicts *verdicts, const struct function *function)
{
	if (likely(function->id < verdicts->known.capacity && verdicts->known.items[function->id]))
		return verdicts->known.items[function->id];
	return judge(verdicts, function);
}

uint32_t verdict_at_root(struct verdicts *verdicts, const struct track *track)
{
	bool wanted = selection_has_core(verdicts->selection, track->core) &&
		      (!verdicts->has_patterns[PATTERN_TASK] ||
		       selection_names_track(verdicts->selection, track));

	return wanted ? 0 : HIDDEN;
}
