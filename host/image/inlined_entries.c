#include "image/inlined_entries.h"

#include "image/internal.h"

/* How many pieces of code on each side of a repeated mark are searched for its copy. */
#define SEARCH_MAX 256

static const struct scope *real_scope_of(const struct scope *scope)
{
	while (scope->parent)
		scope = scope->parent;
	return scope;
}

static bool is_mark_of(const struct statement *statement, const struct scope *scope)
{
	return scope->parent && statement->line == scope->declared.line &&
	       statement->column == scope->declared_column &&
	       statement->file == scope->declared.file;
}

static int compare_copy(const struct scope *copy, const struct scope *real, unsigned int line)
{
	return COMPARE(copy->declared.line, line) ?:
						    COMPARE(real_scope_of(copy)->index, real->index);
}

static int by_declaration(const void *left, const void *right)
{
	const struct scope *a = *(struct scope *const *)left, *b = *(struct scope *const *)right;

	return compare_copy(a, real_scope_of(b), b->declared.line) ?: COMPARE(a->index, b->index);
}

static void list_copies(struct image_internal *internal)
{
	internal->copies_listed = true;
	for (size_t i = 0; i < internal->scopes.count; i++)
		if (internal->scopes.items[i]->entry_pc &&
		    !array_push(&internal->copies, internal->scopes.items[i]))
			break;
	array_sort(&internal->copies, by_declaration);
}

/*
 * The number of marks at the copy's DW_AT_entry_pc, which names only one of its entries. It is more
 * than one if the function's statements look like marks, as they do when a macro defines it.
 */
static size_t marks_at_entry_pc(struct image *image, const struct scope *copy)
{
	const struct statement *statements;
	size_t count = copy->entry_pc ? image_statements_at(image, copy->entry_pc, &statements) : 0;
	size_t marks = 0;

	for (size_t i = 0; i < count; i++)
		if (is_mark_of(&statements[i], copy))
			marks = i && is_mark_of(&statements[i - 1], copy) ? 2 : MAX(marks, 1);
	return marks;
}

bool image_marks_entries(struct image *image, const struct scope *copy)
{
	return marks_at_entry_pc(image, copy);
}

static const struct scope *enclosing_copy(const struct scope *scope, const struct scope *real,
					  const struct statement *mark)
{
	while (scope && !is_mark_of(mark, scope))
		scope = scope->parent;
	return scope && real_scope_of(scope) == real ? scope : NULL;
}

/* DWARF does not say which copy a repeated mark is for, so take the one with the nearest code. */
static const struct scope *nearest_copy(const struct image_internal *internal,
					const struct scope *real, const struct statement *mark)
{
	const struct scope_range *ranges = internal->innermost.items;
	size_t count = internal->innermost.count;
	size_t here = PARTITION_POINT(i, count, ranges[i].end <= mark->address);
	const struct scope *copy = NULL;

	for (size_t step = 0; !copy && step < SEARCH_MAX; step++) {
		if (here + step < count)
			copy = enclosing_copy(ranges[here + step].scope, real, mark);
		if (!copy && step < here)
			copy = enclosing_copy(ranges[here - step - 1].scope, real, mark);
	}
	return copy;
}

/* The copy that a statement is the mark of, or NULL. Those in `found` have had theirs. */
static const struct scope *copy_for(struct image *image, const struct scope *real,
				    const struct statement *statement,
				    const struct scope *const *found, size_t found_count)
{
	struct scope *const *copies = image->internal->copies.items;
	size_t count = image->internal->copies.count;
	size_t at = PARTITION_POINT(i, count, compare_copy(copies[i], real, statement->line) < 0);
	bool is_mark = false;

	for (; at < count && !compare_copy(copies[at], real, statement->line); at++) {
		bool is_new = copies[at]->entry_pc == statement->address;

		if (!is_mark_of(statement, copies[at]))
			continue;
		for (size_t i = 0; i < found_count; i++)
			is_new &= found[i] != copies[at];
		if (is_new)
			return copies[at];
		is_mark = true;
	}

	const struct scope *copy = is_mark ? nearest_copy(image->internal, real, statement) : NULL;

	/* The part that GCC split off and inlined again has the same mark, and is no call. */
	return copy && !copy->has_rejoined_part && marks_at_entry_pc(image, copy) == 1 ? copy :
											 NULL;
}

size_t image_entries_at(struct image *image, uint64_t address,
			const struct scope *copies[SOURCE_FRAMES_MAX])
{
	const struct scope *real = image_real_scope_at(image, address);
	const struct statement *statements;
	size_t count =
		real && real->first_child ? image_statements_at(image, address, &statements) : 0;
	size_t found = 0;

	if (count && !image->internal->copies_listed)
		list_copies(image->internal);
	for (size_t i = 0; i < count && found < SOURCE_FRAMES_MAX; i++) {
		copies[found] = copy_for(image, real, &statements[i], copies, found);
		found += copies[found] != NULL;
	}
	return found;
}
