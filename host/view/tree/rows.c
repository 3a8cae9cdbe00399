#include "view/tree/rows.h"

/* The longest run of different calls that is recognised as the body of a loop. */
#define PERIOD_MAX 12

static void free_texts(struct tree_row *rows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(rows[i].text);
}

void rows_clear(struct rows *rows)
{
	free_texts(rows->held.items, rows->held.count);
	free_texts(rows->ancestors.items, rows->ancestors.count);
	rows->first_number += rows->held.count;
	rows->held.count = rows->heads.count = rows->ancestors.count = rows->dropped_calls = 0;
}

void rows_free(struct rows *rows)
{
	rows_clear(rows);
	free(rows->held.items);
	free(rows->heads.items);
	free(rows->ancestors.items);
}

void rows_separate(struct rows *rows)
{
	rows->heads.count = 0;
}

int rows_add(struct rows *rows, struct tree_row row, uint64_t *number)
{
	*number = row.number = rows->first_number + rows->held.count;
	if (array_push(&rows->heads, rows->held.count) && array_push(&rows->held, row))
		return 0;
	free(row.text);
	return ERR_MEMORY;
}

struct tree_row *rows_find(struct rows *rows, uint64_t number)
{
	if (number >= rows->first_number)
		return &rows->held.items[number - rows->first_number];
	for (size_t i = rows->ancestors.count; i--;)
		if (rows->ancestors.items[i].number == number && rows->ancestors.items[i].open)
			return &rows->ancestors.items[i];
	return NULL;
}

bool rows_are_alike(const struct tree_row *a, const struct tree_row *b)
{
	return a->kind == b->kind && a->kind <= ROW_RETURN && a->function == b->function &&
	       a->interrupt == b->interrupt && a->open == b->open && a->has_total == b->has_total &&
	       a->unfinished == b->unfinished && a->was_running == b->was_running;
}

static bool same_shape(const struct tree_row *earlier, const struct tree_row *later,
		       unsigned int indent)
{
	if (earlier->kind != later->kind || earlier->depth != later->depth + indent)
		return false;
	if (later->kind == ROW_MARK)
		return !strcmp(earlier->text, later->text);
	return later->kind <= ROW_REPEAT && !later->open && rows_are_alike(earlier, later);
}

/* Merges the rows from `later` to the end into those from `earlier` to `later`, if they match. */
static bool merge(struct rows *rows, size_t earlier, size_t later, unsigned int indent)
{
	struct tree_row *held = rows->held.items;
	size_t count = rows->held.count - later;

	if (later - earlier != count)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!same_shape(&held[earlier + i], &held[later + i], indent))
			return false;
	for (size_t i = 0; i < count; i++) {
		held[earlier + i].calls += held[later + i].calls;
		held[earlier + i].total += held[later + i].total;
		held[earlier + i].inlined |= held[later + i].inlined;
	}
	free_texts(held + later, count);
	rows->held.count = later;
	return true;
}

/* The index of a sibling's row. `back` counts from the last sibling, which is 0. */
static size_t sibling(const struct rows *rows, size_t back)
{
	return rows->heads.items[rows->heads.count - 1 - back];
}

static size_t count_siblings(const struct rows *rows)
{
	unsigned int depth = rows->held.items[sibling(rows, 0)].depth;
	size_t count = 1, most = MIN(rows->heads.count, 2 * PERIOD_MAX);

	while (count < most && rows->held.items[sibling(rows, count)].depth == depth)
		count++;
	return count;
}

static uint64_t total_from(const struct rows *rows, size_t first)
{
	uint64_t total = 0;

	for (size_t i = first; i < rows->held.count; i++)
		if (rows->held.items[i].depth == rows->held.items[first].depth &&
		    !rows->held.items[i].interrupt)
			total += rows->held.items[i].total;
	return total;
}

/* Nests the rows from `first` on under a new ROW_REPEAT. The preceding merge freed room for it. */
static void start_loop(struct rows *rows, size_t first)
{
	struct tree_row *head = &rows->held.items[first];
	const struct tree_row loop = { .kind = ROW_REPEAT,
				       .depth = head->depth,
				       .has_start = head->has_start,
				       .has_total = head->has_start,
				       .start = head->start,
				       .calls = 2,
				       .total = total_from(rows, first) };
	size_t count = rows->held.count++ - first;

	memmove(head + 1, head, count * sizeof(*head));
	*head = loop;
	for (size_t i = 1; i <= count; i++)
		head[i].depth++;
}

static bool extend_loop(struct rows *rows, size_t period)
{
	size_t first = sibling(rows, period);
	struct tree_row *loop = &rows->held.items[first];

	if (loop->kind != ROW_REPEAT || !merge(rows, first + 1, sibling(rows, period - 1), 1))
		return false;
	loop->calls++;
	loop->total = total_from(rows, first + 1);
	return true;
}

/* Compilers interleave inlined functions. Resuming one adds to its earlier row. */
static bool merge_resumed_call(struct rows *rows, size_t siblings)
{
	const struct tree_row *piece = &rows->held.items[sibling(rows, 0)];

	if (piece->kind != ROW_CALL || piece->calls || piece->was_running || piece->unfinished ||
	    sibling(rows, 0) != rows->held.count - 1)
		return false;
	for (size_t back = 1; back < siblings; back++) {
		struct tree_row *earlier = &rows->held.items[sibling(rows, back)];

		if (earlier->kind == ROW_CALL && earlier->function == piece->function) {
			earlier->total += piece->total;
			rows->held.count--;
			return true;
		}
	}
	return false;
}

/* Folds the last siblings into earlier ones if it can. Returns by how many their number fell. */
static size_t fold_last(struct rows *rows)
{
	size_t siblings = count_siblings(rows);

	if (merge_resumed_call(rows, siblings) ||
	    (siblings > 1 && merge(rows, sibling(rows, 1), sibling(rows, 0), 0)))
		return 1;
	for (size_t period = 2; period <= PERIOD_MAX && period < siblings; period++) {
		if (extend_loop(rows, period))
			return period;
		if (2 * period <= siblings &&
		    merge(rows, sibling(rows, 2 * period - 1), sibling(rows, period - 1), 0)) {
			start_loop(rows, sibling(rows, 2 * period - 1));
			return 2 * period - 1;
		}
	}
	return 0;
}

void rows_fold(struct rows *rows, uint64_t number)
{
	size_t index = number - rows->first_number, gone;

	if (number < rows->first_number || !rows->heads.count || rows->heads.items[0] > index)
		return;
	while (sibling(rows, 0) > index)
		rows->heads.count--;
	while ((gone = fold_last(rows)))
		rows->heads.count -= gone;
}

/* Forgets the ancestors that a row is not under. */
static void leave_ancestors(struct rows *rows, const struct tree_row *row)
{
	while (rows->ancestors.count) {
		struct tree_row *last = &rows->ancestors.items[rows->ancestors.count - 1];

		if (row->kind != ROW_SWITCH &&
		    (last->kind == ROW_SWITCH || last->depth < row->depth))
			return;
		rows->dropped_calls += last->kind == ROW_CALL ? last->calls : 0;
		free(last->text);
		rows->ancestors.count--;
	}
}

int rows_drop(struct rows *rows, size_t count)
{
	struct tree_row *held = rows->held.items;

	if (!count)
		return 0;
	for (size_t i = 0; i < count; i++) {
		leave_ancestors(rows, &held[i]);
		if (!array_push(&rows->ancestors, held[i]))
			return ERR_MEMORY;
		held[i].text = NULL;
	}
	if (count < rows->held.count)
		leave_ancestors(rows, &held[count]);
	rows->held.count -= count;
	rows->first_number += count;
	memmove(held, held + count, rows->held.count * sizeof(*held));
	rows_separate(rows);
	return 0;
}
