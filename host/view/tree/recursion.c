#include "view/tree/recursion.h"

/* The most rows that one level can have, and the fewest levels that are folded. */
#define LEVEL_ROWS_MAX 64
#define LEVELS_MIN     4

/* How many times the first `period` rows occur in turn, each time deeper, or shallower, by one
 * step. */
static size_t count_levels(const struct tree_row *rows, size_t count, size_t period)
{
	unsigned int step = rows[period].depth - rows[0].depth;
	size_t end = period;

	while (end < count && rows[end].in_recursion &&
	       rows[end].depth - rows[end - period].depth == step &&
	       rows_are_alike(&rows[end - period], &rows[end]))
		end++;
	return end / period;
}

/* The number of rows in one level of the recursion that begins with the first row, or 0. */
static size_t find_period(const struct tree_row *rows, size_t count, size_t *levels)
{
	bool all_inside = true;

	for (size_t period = 1; period <= LEVEL_ROWS_MAX && period * LEVELS_MIN <= count;
	     period++) {
		all_inside &= rows[period].depth > rows[0].depth;
		if (!all_inside && !(rows[0].in_recursion && rows[period].in_recursion))
			break;
		if (!all_inside && rows[period].depth >= rows[0].depth)
			continue;
		*levels = count_levels(rows, count, period);
		if (*levels >= LEVELS_MIN)
			return period;
	}
	return 0;
}

/* Whether the row is a call that the next level, or the level before, is inside. */
static bool holds_other_levels(const struct tree_row *rows, size_t index, size_t period)
{
	for (size_t i = index + 1; i <= period; i++)
		if (rows[i].depth <= rows[index].depth)
			return rows[index].kind == ROW_RETURN;
	return true;
}

static void merge_levels(struct tree_row *rows, size_t period, size_t levels)
{
	for (size_t i = 0; i < period; i++) {
		bool nests = holds_other_levels(rows, i, period);

		for (size_t level = 1; level < levels; level++) {
			const struct tree_row *more = &rows[level * period + i];

			rows[i].calls += more->calls;
			rows[i].total = nests ? MAX(rows[i].total, more->total) :
						rows[i].total + more->total;
			rows[i].inlined |= more->inlined;
		}
		rows[i].levels = levels;
	}
}

size_t recursion_fold(struct tree_row *rows, size_t count)
{
	size_t kept = 0;

	for (size_t at = 0, levels; at < count;) {
		size_t period = rows[at].kind <= ROW_RETURN ?
					find_period(rows + at, count - at, &levels) :
					0;

		if (period)
			merge_levels(rows + at, period, levels);
		else
			period = levels = 1;
		if (kept != at)
			memmove(rows + kept, rows + at, period * sizeof(*rows));
		kept += period;
		at += period * levels;
	}
	for (size_t i = kept; i < count; i++)
		rows[i].text = NULL;
	return kept;
}
