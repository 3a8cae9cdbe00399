#include "analysis/filter/matcher.h"

void matcher_init(struct matcher *matcher, struct selection *selection)
{
	*matcher = (struct matcher){ .selection = selection };
	for (int kind = 0; kind < PATTERN_KINDS; kind++)
		matcher->has_patterns[kind] = selection_has(selection, kind);
}

void matcher_free(struct matcher *matcher)
{
	free(matcher->known.items);
}

static bool allows(struct matcher *matcher, enum pattern_kind kind, const struct function *function)
{
	return !matcher->has_patterns[kind] ||
	       selection_matches_function(matcher->selection, kind, function);
}

__attribute__((noinline)) static int match_patterns(struct matcher *matcher,
						    const struct function *function)
{
	uint8_t match = MATCH_CACHED;

	if (!array_reserve(&matcher->known, (size_t)function->id + 1))
		return ERR_MEMORY;
	if (allows(matcher, PATTERN_FUNCTION, function))
		match |= MATCH_FUNCTION;
	if (allows(matcher, PATTERN_SOURCE, function))
		match |= MATCH_SOURCE;
	if (selection_matches_function(matcher->selection, PATTERN_HIDE, function))
		match |= MATCH_HIDE;
	matcher->known.items[function->id] = match;
	return match;
}

int match_function(struct matcher *matcher, const struct function *function)
{
	if (likely(function->id < matcher->known.capacity && matcher->known.items[function->id]))
		return matcher->known.items[function->id];
	return match_patterns(matcher, function);
}

bool match_stage(struct matcher *matcher, const struct program *stage)
{
	if (stage != matcher->last_stage) {
		matcher->last_stage = stage;
		matcher->last_stage_matches = selection_has_stage(matcher->selection, stage);
	}
	return matcher->last_stage_matches;
}

uint32_t match_track(struct matcher *matcher, const struct track *track)
{
	bool wanted = selection_has_core(matcher->selection, track->core) &&
		      (!matcher->has_patterns[PATTERN_TASK] ||
		       selection_matches_track(matcher->selection, track));

	return wanted ? 0 : MATCH_HIDE;
}
