#include "decode/records/attribution.h"

#include "decode/records/branches.h"
#include "decode/records/call_site.h"
#include "decode/records/late_hooks.h"

/* Cortex-M's EXC_RETURN values, which a handler has as its return address. */
#define EXC_RETURN_LOWEST 0xffffff00u

static bool same_function(const struct scope *a, const struct scope *b)
{
	return a->origin == b->origin || (a->body && a->body == b->body);
}

/*
 * The innermost instrumented function around a scope. The hook is passed a function's address, so
 * an instrumented one always has an out-of-line body. One without is never logged as a callee, and
 * as a caller it would be a false root of the call graph.
 */
static const struct scope *instrumented(const struct scope *scope, struct source_line *at)
{
	for (; scope->parent && !scope->body; scope = scope->parent)
		*at = scope->called_at;
	return scope;
}

static int set_caller(struct catalog *catalog, struct program *program, const struct scope *scope,
		      struct call *call)
{
	scope = instrumented(scope, &call->at);

	bool in_own_body = scope->body == image_function_at(program->image, call->site);

	call->from =
		in_own_body || !scope->body ? call->site : scope->body->start + scope->body->thumb;
	return catalog_function_of(catalog, program, scope, &call->caller);
}

int attribute_inlined(struct catalog *catalog, struct program *program, const struct scope *copy,
		      struct call *call)
{
	call->site = copy->address | 1;
	call->at = copy->called_at;
	return set_caller(catalog, program, copy->parent, call);
}

/*
 * Our runtime logs an inlined function with the return address of its own call to the hook. Returns
 * the inlined copy that such a record stands for, or NULL for a real call.
 */
static const struct scope *inlined_entry(struct image *image, uint64_t return_address,
					 const struct scope *scope, const struct call *call)
{
	const struct scope *callee = image_real_scope_at(image, call->to);
	uint64_t target;

	if (!callee)
		return NULL;
	if (direct_call_target(image, return_address, &target)) {
		const struct scope *called = image_real_scope_at(image, target);

		if (called && same_function(called, callee))
			return NULL;
	}
	while (scope->parent && !same_function(scope, callee))
		scope = scope->parent;
	return scope->parent ? scope : NULL;
}

static bool calls_another(struct program_address returns_to, const struct function *callee)
{
	struct image *image = returns_to.program->image;
	const struct symbol *called;
	uint64_t target;

	if (!callee || !callee->symbol || callee->program != returns_to.program ||
	    !direct_call_target(image, returns_to.address, &target))
		return false;
	called = image_function_at(image, target);
	return !called ||
	       image_original_of(image, called) != image_original_of(image, callee->symbol);
}

enum return_place return_place_of(struct program_address returns_to, const struct function *callee)
{
	const struct image *image = returns_to.program->image;
	const struct symbol *next = image ? image_function_at(image, returns_to.address) : NULL;

	/* Bit 0 may be Thumb's, which a symbol file does not tell. */
	if (!next || returns_to.address - next->start > 1)
		return RETURN_AFTER_CALL;

	enum call_site site = call_ends_at(image, returns_to.address);

	if (site == CALL_SITE_NO)
		return RETURN_TO_ENTRY;
	if (site == CALL_SITE_UNKNOWN)
		return RETURN_UNREAD;
	return calls_another(returns_to, callee) ? RETURN_IN_DOUBT : RETURN_AFTER_CALL;
}

int attribute_without_call(struct catalog *catalog, struct program_address returns_to,
			   enum return_place place, struct call *call)
{
	call->site = 0;
	if (place != RETURN_TO_ENTRY)
		return catalog_function_named_after(catalog, returns_to.program, returns_to.address,
						    &call->caller);
	call->from = returns_to.address;
	return catalog_function_at(catalog, returns_to.program, returns_to.address, &call->caller);
}

int attribute_call(struct catalog *catalog, struct program_address returns_to, struct call *call)
{
	struct program *program = returns_to.program;
	struct image *image = program->image;
	const struct symbol *symbol = image ? image_function_at(image, call->site) : NULL;

	if (image && !symbol && returns_to.address - EXC_RETURN_LOWEST <= 0xff)
		return catalog_function_named(catalog, program, "interrupt_root", &call->caller);
	call->from = call->site;
	if (!symbol)
		return catalog_function_named_after(catalog, program, returns_to.address,
						    &call->caller);

	const struct scope *scope = image_scope_at(image, call->site);

	call->at = image_line_at(image, call->site);
	if (scope && scope->parent && hooked_after_inlining(image, symbol))
		for (; scope->parent; scope = scope->parent)
			call->at = scope->called_at;
	if (scope) {
		const struct scope *copy =
			call->callee->program == program ?
				inlined_entry(image, returns_to.address, scope, call) :
				NULL;

		if (copy)
			call->at = copy->called_at;
		return set_caller(catalog, program, copy ? copy->parent : scope, call);
	}
	if (image_original_of(image, symbol) != symbol)
		call->from = 0;
	return catalog_function_at(catalog, program, call->site, &call->caller);
}

void inline_tracker_init(struct inline_tracker *tracker, struct program_address returns_to)
{
	struct image *image = returns_to.program->image;
	uint64_t target;

	*tracker = (struct inline_tracker){ 0 };
	if (image && direct_call_target(image, returns_to.address, &target))
		tracker->real = image_real_scope_at(image, target);
	tracker->direct = tracker->real;
}

struct search {
	const struct inline_tracker *tracker;
	const struct scope *callee, *best, *best_outer;
	size_t best_seen_at; /* seen_count if it has not been seen */
	bool several_outers;
};

static size_t seen_at(const struct inline_tracker *tracker, const struct scope *copy)
{
	size_t i = 0;

	while (i < tracker->seen_count && tracker->seen[i] != copy)
		i++;
	return i;
}

/*
 * Prefers a copy that has not run yet, which is likelier than a loop; then the copy in the
 * innermost function; then the first in the source.
 */
static void consider(struct search *search, const struct scope *outer, const struct scope *copy)
{
	size_t unseen = search->tracker->seen_count, at = seen_at(search->tracker, copy);
	bool better = !search->best;

	if (search->best) {
		search->several_outers |= !same_function(outer, search->best_outer);
		if ((at == unseen) != (search->best_seen_at == unseen))
			better = at == unseen;
		else
			better = outer == search->best_outer &&
				 copy->called_at.line < search->best->called_at.line;
	}
	if (better) {
		search->best = copy;
		search->best_outer = outer;
		search->best_seen_at = at;
	}
}

static void search_in(struct search *search, const struct scope *outer, const struct scope *within)
{
	for (const struct scope *copy = within->first_child; copy; copy = copy->next_sibling) {
		if (same_function(copy, search->callee))
			consider(search, outer, copy);
		else if (!copy->body)
			search_in(search, outer, copy);
	}
}

const struct scope *inline_tracker_next(struct inline_tracker *tracker, const struct scope *callee,
					bool *guessed)
{
	struct search search = { .tracker = tracker, .callee = callee };
	const struct scope *outer =
		tracker->seen_count ? tracker->seen[tracker->seen_count - 1] : tracker->real;

	for (; outer && callee; outer = outer->parent)
		if (outer->body || !outer->parent)
			search_in(&search, outer, outer);

	bool is_real = !search.best || same_function(tracker->real, callee);

	*guessed = search.best && (is_real || search.several_outers || !tracker->direct);
	if (is_real) {
		if (!tracker->direct)
			tracker->real = callee;
		tracker->seen_count = 0;
		return NULL;
	}
	tracker->seen_count = MIN(search.best_seen_at, INLINED_SEEN_MAX - 1);
	tracker->seen[tracker->seen_count++] = search.best;
	return search.best;
}
