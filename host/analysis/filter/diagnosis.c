/* Tells the user why a selection let nothing through, or less than they may expect. */
#include <inttypes.h>

#include "analysis/filter/filter.h"

static const char *hint_for(const struct pattern *pattern)
{
	if (pattern->kind == PATTERN_STAGE)
		return " (`fwtrace report --by stage` lists them)";
	return pattern->kind == PATTERN_SOURCE ?
		       " (files are known only from an ELF built with -g)" :
		       "";
}

static bool has_core(const struct filter *filter, uint64_t number)
{
	for (size_t i = 0; i < filter->mirror.cores.count; i++)
		if (filter->mirror.cores.items[i]->number == number)
			return true;
	return false;
}

static int explain_empty_result(const struct filter *filter)
{
	const struct selection *selection = filter->selection;
	const struct events *source = filter->source;

	if (selection->has_cpu && !has_core(filter, selection->cpu))
		return diag_fail(source->diag, ERR_EMPTY,
				 "%s: has no core %" PRIu64
				 " that ran anything; cores count from 0",
				 source->capture, selection->cpu);
	for (size_t i = 0; i < selection->patterns.count; i++) {
		const struct pattern *pattern = &selection->patterns.items[i];

		if (!pattern->matched && pattern->kind != PATTERN_HIDE && !selection->has_cpu)
			return diag_fail(source->diag, ERR_EMPTY,
					 "%s: nothing that ran matches %s '%s'%s", source->capture,
					 pattern_option(pattern->kind), pattern->text,
					 hint_for(pattern));
	}
	if (selection->span && !filter->saw_span)
		return diag_fail(source->diag, ERR_EMPTY, "%s: no span named '%s' begins in it",
				 source->capture, selection->span);
	if (selection->from.given && selection->from.value >= filter->end)
		return diag_fail(source->diag, ERR_EMPTY,
				 "%s: ends at %" PRIu64 " %s, before --from", source->capture,
				 filter->end, cost_unit_name(source->unit));
	return diag_fail(source->diag, ERR_EMPTY, "%s: the filters leave no call", source->capture);
}

int filter_finish(struct filter *filter)
{
	const struct selection *selection = filter->selection;
	struct diag *diag = filter->source->diag;

	if (!filter->passed_any)
		return explain_empty_result(filter);
	for (size_t i = 0; i < selection->patterns.count; i++) {
		const struct pattern *pattern = &selection->patterns.items[i];

		if (!pattern->matched)
			diag_note(diag, "nothing that ran matches %s '%s'%s",
				  pattern_option(pattern->kind), pattern->text, hint_for(pattern));
	}
	if (filter->saw_counts && (filter->matcher.has_patterns[PATTERN_FUNCTION] ||
				   filter->matcher.has_patterns[PATTERN_HIDE]))
		diag_note(
			diag,
			"counts have no stacks, so --function and --hide apply only to calls to and from those functions");
	return 0;
}
