#include <dwarf.h>
#include <stdio.h>

#include "image/internal.h"

#define AT_GNU_DISCRIMINATOR 0x2136 /* missing from elfutils 0.188 */
#define DIE_DEPTH_MAX        256
#define ORIGIN_HOPS_MAX      8

struct walk {
	struct image *image;
	ARRAY(struct scope_range) ranges;
};

static uint64_t number_of(Dwarf_Attribute *attribute)
{
	Dwarf_Word value;

	return dwarf_formudata(attribute, &value) ? 0 : value;
}

static struct source_line line_of(struct image *image, Dwarf_Die *die, unsigned int file_name,
				  unsigned int line_name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;
	struct source_line result = {
		.line = number_of(dwarf_attr_integrate(die, line_name, &attribute)),
	};

	/* After LTO the attribute may stand in another unit, whose file table it then uses. */
	if (dwarf_attr_integrate(die, file_name, &attribute) &&
	    dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
		result.file = source_path(image, &unit, number_of(&attribute));
	return result;
}

struct source_line die_declared(struct image *image, Dwarf_Die *die)
{
	return line_of(image, die, DW_AT_decl_file, DW_AT_decl_line);
}

/* The place of the DIE in memory: offsets repeat in split DWARF. */
static void *origin_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin = *die, next;

	for (int hop = 0;
	     hop < ORIGIN_HOPS_MAX &&
	     dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute), &next);
	     hop++)
		origin = next;
	return origin.addr;
}

static void describe(struct image *image, Dwarf_Die *die, struct scope *scope)
{
	Dwarf_Attribute attribute;

	scope->name = die_name(die);
	scope->signature = cxx_signature(image, die);
	scope->origin = origin_of(die);
	scope->external = dwarf_hasattr_integrate(die, DW_AT_external);
	scope->declared = die_declared(image, die);
	if (!scope->parent)
		return;
	scope->called_at = line_of(image, die, DW_AT_call_file, DW_AT_call_line);
	if (!scope->called_at.line)
		scope->called_at.file = NULL;
	scope->called_at.discriminator =
		number_of(dwarf_attr(die, AT_GNU_DISCRIMINATOR, &attribute));
	scope->declared_column =
		number_of(dwarf_attr_integrate(die, DW_AT_decl_column, &attribute));
	scope->depth = scope->parent->depth + 1;
	scope->next_sibling = scope->parent->first_child;
	scope->parent->first_child = scope;
}

static bool was_linked(struct image *image, const Dwarf_Die *die, uint64_t start)
{
	struct definition *definition;

	for (size_t n = definitions_at(image, start, &definition); n; n--, definition++)
		if (definition->die.addr == die->addr && definition->fate == DEFINITION_LINKED)
			return true;
	return false;
}

/* NULL if the function has no code in the image. */
static struct scope *add_scope(struct walk *walk, Dwarf_Die *die, struct scope *parent)
{
	struct image_internal *internal = walk->image->internal;
	uint64_t thumb_bit = walk->image->machine == EM_ARM;
	struct scope *scope = NULL;
	Dwarf_Addr base, start, end, entry;

	if (dwarf_entrypc(die, &entry))
		entry = 0;
	entry &= ~thumb_bit;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		start &= ~thumb_bit;
		end &= ~thumb_bit;
		if (start >= end || (!parent && !was_linked(walk->image, die, start)))
			continue;
		if (!scope) {
			if (!(scope = array_push_new(&internal->scopes)))
				return NULL;
			scope->parent = parent;
			scope->index = internal->scopes.count;
			scope->address = start;
			scope->entry_pc = parent && dwarf_hasattr(die, DW_AT_entry_pc) ? entry : 0;
			scope->body = parent ? NULL : image_function_at(walk->image, start);
			describe(walk->image, die, scope);
		}
		/* If no range holds the entry address, use the first code after it. */
		if (MAX(start, entry) < end && (scope->address < entry || start < scope->address))
			scope->address = MAX(start, entry);
		if (!array_push(&walk->ranges, (struct scope_range){ start, end, scope }))
			break;
	}
	return scope;
}

static bool same_number(Dwarf_Die *die, unsigned int name, unsigned int other_name)
{
	Dwarf_Attribute attribute;

	return number_of(dwarf_attr(die, name, &attribute)) ==
	       number_of(dwarf_attr_integrate(die, other_name, &attribute));
}

/*
 * GCC may split a function in two, and then inline the second part into the first again. That is
 * no recursion: the "call" has no line, or stands where the function's name is declared.
 */
static bool is_rejoined_part(Dwarf_Die *copy, const struct scope *parent)
{
	Dwarf_Attribute attribute;

	return origin_of(copy) == parent->origin &&
	       (!number_of(dwarf_attr(copy, DW_AT_call_line, &attribute)) ||
		(same_number(copy, DW_AT_call_line, DW_AT_decl_line) &&
		 same_number(copy, DW_AT_call_column, DW_AT_decl_column)));
}

static void walk_children(struct walk *walk, Dwarf_Die *die, struct scope *scope, int depth)
{
	Dwarf_Die child;

	if (depth > DIE_DEPTH_MAX || dwarf_child(die, &child))
		return;
	do {
		struct scope *inner = scope;

		switch (dwarf_tag(&child)) {
		case DW_TAG_inlined_subroutine:
			if (!scope || scope->depth + 1 >= SOURCE_FRAMES_MAX)
				continue;
			if (is_rejoined_part(&child, scope))
				scope->has_rejoined_part = true;
			else
				inner = add_scope(walk, &child, scope);
			break;
		case DW_TAG_lexical_block:
			break;
		default:
			continue;
		}
		walk_children(walk, &child, inner, depth + 1);
	} while (!dwarf_siblingof(&child, &child));
}

static int outer_first(const void *left, const void *right)
{
	const struct scope_range *a = left, *b = right;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	if (a->scope->depth != b->scope->depth)
		return COMPARE(a->scope->depth, b->scope->depth);
	return COMPARE(a->scope->index, b->scope->index);
}

/* Turns nested ranges into a flat list of the innermost scope at each address. */
static void flatten(struct walk *walk)
{
	struct image_internal *internal = walk->image->internal;
	ARRAY(struct scope_range) open = { 0 };
	uint64_t at = 0;
	bool ok = true;

	array_sort(&walk->ranges, outer_first);
	for (size_t i = 0; ok && i <= walk->ranges.count; i++) {
		uint64_t next = i < walk->ranges.count ? walk->ranges.items[i].start : UINT64_MAX;

		while (ok && open.count && at < next) {
			struct scope_range top = open.items[open.count - 1];

			open.count -= top.end <= next;
			if (top.end <= at)
				continue;
			top.start = at;
			at = top.end = MIN(top.end, next);
			ok = array_push(&internal->innermost, top);
		}
		at = next;
		if (ok && i < walk->ranges.count)
			ok = array_push(&open, walk->ranges.items[i]);
	}
	free(open.items);
}

/* Lower for the copy that stands for the function: the plain one, then one that LTO renamed. */
static int clone_rank(const struct scope *scope)
{
	if (!scope->body)
		return 3;

	const char *suffix = scope->body->name + symbol_stem_size(scope->body->name);
	int renamed_size = 0;

	sscanf(suffix, ".lto_priv.%*[0-9]%n", &renamed_size);
	return !suffix[0] ? 0 : !suffix[renamed_size] ? 1 : 2;
}

static int by_origin_then_rank(const void *left, const void *right)
{
	const struct scope *a = *(struct scope *const *)left, *b = *(struct scope *const *)right;

	if (a->origin != b->origin)
		return COMPARE((uintptr_t)a->origin, (uintptr_t)b->origin);
	return clone_rank(a) != clone_rank(b) ? clone_rank(a) - clone_rank(b) :
						COMPARE(a->index, b->index);
}

static void find_bodies(struct image *image)
{
	struct image_internal *internal = image->internal;
	const struct scope *first = NULL;
	uint64_t address;

	array_sort(&internal->scopes, by_origin_then_rank);
	for (size_t i = 0; i < internal->scopes.count; i++) {
		struct scope *scope = internal->scopes.items[i];

		if (first && first->origin == scope->origin) {
			if (clone_rank(scope))
				scope->body = first->body;
			continue;
		}
		first = scope;
		/* An inline function with external linkage may have its body in another unit. */
		if (clone_rank(scope) && scope->external &&
		    image_find_symbol(image, scope->name, &address))
			scope->body = image_function_at(image, address);
	}
}

static int in_dwarf_order(const void *left, const void *right)
{
	return COMPARE(((const struct definition *)left)->order,
		       ((const struct definition *)right)->order);
}

static void read_scopes(struct image *image)
{
	struct walk walk = { .image = image };
	ARRAY(struct definition) linked = { 0 };

	image->internal->scopes_read = true;
	definitions_read(image);
	for (size_t i = 0; i < image->internal->definitions.count; i++)
		if (image->internal->definitions.items[i].fate == DEFINITION_LINKED)
			(void)array_push(&linked, image->internal->definitions.items[i]);
	array_sort(&linked, in_dwarf_order);
	for (size_t i = 0; i < linked.count; i++) {
		Dwarf_Die *die = &linked.items[i].die;

		if (!i || die->addr != linked.items[i - 1].die.addr)
			walk_children(&walk, die, add_scope(&walk, die, NULL), 0);
	}
	free(linked.items);
	for (size_t i = 0; i < image->internal->scopes.count; i++)
		image->internal->has_inlined_code |=
			image->internal->scopes.items[i]->parent != NULL;
	flatten(&walk);
	find_bodies(image);
	free(walk.ranges.items);
}

const struct scope *image_scope_at(struct image *image, uint64_t address)
{
	struct image_internal *internal = image->internal;

	if (!internal->scopes_read)
		read_scopes(image);

	const struct scope_range *range = FIND_BY_ADDRESS(
		internal->innermost.items, internal->innermost.count, start, address);

	return range && address < range->end ? range->scope : NULL;
}

const struct scope *image_real_scope_at(struct image *image, uint64_t address)
{
	const struct scope *scope = image_scope_at(image, address);

	while (scope && scope->parent)
		scope = scope->parent;
	return scope;
}

bool image_has_inlined_code(struct image *image)
{
	if (!image->internal->scopes_read)
		read_scopes(image);
	return image->internal->has_inlined_code;
}

bool image_built_by_clang(const struct image *image, const struct scope *scope)
{
	Dwarf_Attribute attribute;
	Dwarf_Die function, unit;

	if (!dwarf_die_addr_die(image->internal->dwarf, scope->origin, &function) ||
	    !dwarf_diecu(&function, &unit, NULL, NULL))
		return false;

	const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));

	return producer && (strcasestr(producer, "clang") || strstr(producer, "Arm Compiler"));
}
