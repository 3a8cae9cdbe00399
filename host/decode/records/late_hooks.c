#include "decode/records/late_hooks.h"

#include <elf.h>
#include <string.h>

#include "decode/records/branches.h"

/* A function calls mcount within this many bytes of its start. */
#define PROLOGUE_MAX 256
/* The runtime logs the address of the call to __fentry__, but the address after one to mcount. */
#define FENTRY_CALL_SIZE 5
/* How many functions a search for a chain of tail calls may visit. */
#define TAIL_CALLERS_MAX 64

/* Also matches the linker's veneers, whose names contain their target's. */
static bool is_named(const struct symbol *symbol, const char *part)
{
	return symbol && strstr(symbol->name, part);
}

static bool calls(const struct image *image, uint64_t return_address, const char *hook)
{
	uint64_t target;

	return direct_call_target(image, return_address, &target) &&
	       is_named(image_function_at(image, target), hook);
}

static bool has_late_hook(const struct image *image)
{
	uint64_t address;

	return image_find_symbol(image, "__gnu_mcount_nc", &address) ||
	       image_find_symbol(image, "_mcount", &address) ||
	       image_find_symbol(image, "__fentry__", &address);
}

bool late_hook_entry(const struct image *image, uint64_t *callee)
{
	const struct symbol *function = image ? image_function_at(image, *callee) : NULL;

	if (!function || *callee - function->start > PROLOGUE_MAX)
		return false;
	/* A symbol table has no code to check. */
	if (image->machine == EM_NONE) {
		if (*callee - function->start <= 1 || !has_late_hook(image))
			return false;
	} else if (!calls(image, *callee, "_mcount") &&
		   !calls(image, *callee + FENTRY_CALL_SIZE, "__fentry__")) {
		return false;
	}
	*callee = function->start + function->thumb;
	return true;
}

bool hooked_after_inlining(struct image *image, const struct symbol *function)
{
	struct branch branch = { 0 };
	bool hooked = false;

	while (next_branch(image, function, &branch)) {
		if (is_named(branch.callee, "_mcount") || is_named(branch.callee, "__fentry__"))
			return true;
		if (!is_named(branch.callee, "__cyg_profile_func_enter"))
			continue;

		const struct scope *scope = image_scope_at(image, branch.address);

		if (hooked || (scope && scope->parent))
			return false;
		hooked = true;
	}
	return hooked;
}

/* On x86 any two bytes can look like a short jump, but a tail call follows the return hook. */
static bool is_tail_call(const struct image *image, const struct branch *branch)
{
	bool x86 = image->machine == EM_386 || image->machine == EM_X86_64;

	return !branch->links && (!x86 || calls(image, branch->address, "__return__") ||
				  is_named(branch->callee, ".cold"));
}

/*
 * A tail call leaves the return address of an earlier call, which went to `first`. Returns the
 * jump to `callee`, if just one of the functions that `first` can reach by tail calls has one.
 */
static uint64_t find_tail_call(const struct image *image, const struct symbol *first,
			       const struct symbol *callee)
{
	const struct symbol *reached[TAIL_CALLERS_MAX] = { first }, *jumper = NULL;
	size_t count = 1;
	uint64_t jump = 0;

	for (size_t i = 0; i < count; i++) {
		for (struct branch branch = { 0 }; next_branch(image, reached[i], &branch);) {
			size_t seen = 0;

			if (!is_tail_call(image, &branch))
				continue;
			if (branch.callee == callee && jumper != reached[i]) {
				if (jumper)
					return 0;
				jumper = reached[i];
				jump = branch.address;
			}
			while (seen < count && reached[seen] != branch.callee)
				seen++;
			if (seen == TAIL_CALLERS_MAX)
				return 0;
			if (seen == count)
				reached[count++] = branch.callee;
		}
	}
	return jump;
}

/* GCC splits F.part.0 off F and hooks both, so as one function each call would count twice. */
static int hooked_function_at(struct catalog *catalog, struct program *program, uint64_t address,
			      struct function **function)
{
	const struct symbol *symbol = image_function_at(program->image, address);

	if (is_named(symbol, ".part.") && !is_named(symbol, ".cold") &&
	    image_original_of(program->image, symbol) != symbol)
		return catalog_clone(catalog, program, symbol, function);
	return catalog_function_at(catalog, program, address, function);
}

int attribute_late_call(struct catalog *catalog, struct program *program, uint64_t return_address,
			struct call *call)
{
	struct image *image = program->image;
	const struct symbol *callee = image_function_at(image, call->to), *first = NULL;
	uint64_t target, jump = 0;

	if (direct_call_target(image, return_address, &target))
		first = image_function_at(image, target);
	if (first && first != callee)
		jump = find_tail_call(image, first, callee);
	if (jump)
		call->site = jump + 1;
	call->from = call->site;
	call->at = image_line_at(image, call->site);
	for (const struct scope *scope = image_scope_at(image, call->site); scope && scope->parent;
	     scope = scope->parent)
		call->at = scope->called_at;

	int err = hooked_function_at(catalog, program, call->to, &call->callee);

	return err ? err : hooked_function_at(catalog, program, call->site, &call->caller);
}
