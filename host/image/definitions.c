/*
 * What became of each function that DWARF defines. Its address alone does not tell. For discarded
 * code GNU ld writes 0 or 1, gold the offset in the section, and LLD 0, 1, -1 or -2, which it also
 * writes for a function that it folded into another. GCC gives one that it folded no address.
 * The symbol table knows what is really where, so functions are checked against it by name.
 */
#include <dwarf.h>

#include "image/internal.h"

#define DIE_DEPTH_MAX 256

struct walk {
	struct image *image;
	Dwarf_Die unit;
	bool in_assembly;
	ARRAY(struct definition) unplaced; /* those with no address */
};

const char *die_name(Dwarf_Die *die)
{
	static const unsigned int names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
					      DW_AT_name };
	Dwarf_Attribute attribute;
	const char *name = NULL;

	for (size_t i = 0; !name && i < ARRAY_SIZE(names); i++)
		name = dwarf_formstring(dwarf_attr_integrate(die, names[i], &attribute));
	return name ? name : "??";
}

static const char *last_part(const char *path)
{
	for (const char *slash; (slash = strpbrk(path, "/\\"));)
		path = slash + 1;
	return path;
}

bool object_is_unit(const char *object, Dwarf_Die *unit)
{
	const char *name = dwarf_diename(unit);

	if (!object || !name)
		return false;
	object = last_part(object);
	name = last_part(name);

	size_t size = strcspn(name, ".");

	return size == strcspn(object, ".") && !strncmp(name, object, size);
}

/* Without a linkage name, the function's own name and the symbol's last one are compared. */
static bool is_named(struct image *image, const struct raw_symbol *raw, Dwarf_Die *die)
{
	const char *symbol = raw->symbol.name, *name = die_name(die);
	size_t size = symbol_stem_size(symbol);

	if (size == symbol_stem_size(name) && !strncmp(symbol, name, size))
		return true;
	if (!is_mangled(symbol) || !cxx_signature(image, die))
		return false;

	char *stem = strndup(symbol, size), *plain = stem ? demangle_short(stem) : NULL;
	bool found = false;

	size = strncmp(name, "operator", 8) ? strcspn(name, "<") : strlen(name);
	for (const char *at = plain; size && at && !found; at = strchr(at, ':')) {
		at += strspn(at, ":");
		found = !strncmp(at, name, size) && (!at[size] || strchr("<[", at[size]));
	}
	free(stem);
	free(plain);
	return found;
}

static bool has_size(const struct raw_symbol *raw, uint64_t size)
{
	return !raw->sized || raw->symbol.end - raw->symbol.start == size;
}

/* A static function of another file may have the same name. With LTO the units have no say. */
static bool is_of_other_file(const struct raw_symbol *raw, struct definition *definition)
{
	Dwarf_Die unit;

	if (!raw->object || !raw->object[0] || definition->in_assembly ||
	    dwarf_hasattr_integrate(&definition->die, DW_AT_external) ||
	    !dwarf_diecu(&definition->die, &unit, NULL, NULL))
		return false;

	const char *name = dwarf_diename(&unit);

	return name && name[0] != '<' && strpbrk(raw->object, ".") &&
	       !object_is_unit(raw->object, &unit) && dwarf_srclang(&unit) != DW_LANG_Rust;
}

static void check_symbol(struct image *image, struct definition *definition)
{
	const struct raw_symbol *raw;
	bool contested = definition->start <= 1 || in_overlay(image, definition->start);

	definition->fate = DEFINITION_DISCARDED;
	for (size_t n = symbols_at(image, definition->start, &raw); n; n--, raw++) {
		if (!is_named(image, raw, &definition->die) ||
		    (contested &&
		     (!has_size(raw, definition->size) || is_of_other_file(raw, definition))))
			continue;
		definition->name = raw->symbol.name;
		definition->has_symbol = true;
		/* The assembler's entry for a weak function points to the one that overrides it. */
		if (definition->in_assembly && !has_size(raw, definition->size))
			continue;
		if (!raw->overlay || raw->overlay->state == OVERLAY_CHOSEN) {
			definition->fate = DEFINITION_LINKED;
			return;
		}
	}
}

static void add_function(struct walk *walk, Dwarf_Die *die)
{
	struct image_internal *internal = walk->image->internal;
	uint64_t thumb_bit = walk->image->machine == EM_ARM;
	struct definition definition = { .die = *die,
					 .unit = walk->unit.cu,
					 .in_assembly = walk->in_assembly };
	Dwarf_Addr base, start, end;
	bool placed = false;

	if (dwarf_hasattr(die, DW_AT_declaration))
		return;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;
	     placed = true) {
		definition.name = die_name(die);
		definition.start = start & ~thumb_bit;
		definition.size =
			(end - start + thumb_bit) & ~thumb_bit; /* Thumb code has an even size */
		definition.order = internal->definitions.count;
		if (end != start && !array_push(&internal->definitions, definition))
			return;
	}
	if (!placed) {
		definition.name = die_name(die);
		definition.order = SIZE_MAX / 2 + walk->unplaced.count;
		(void)array_push(&walk->unplaced, definition);
	}
}

/* `prefix` is NULL outside C++. */
static void walk_children(struct walk *walk, Dwarf_Die *die, const char *prefix, int depth)
{
	Dwarf_Die child;

	if (depth > DIE_DEPTH_MAX || dwarf_child(die, &child))
		return;
	do {
		int tag = dwarf_tag(&child);
		bool is_type = tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
			       tag == DW_TAG_union_type;

		if (!is_type && tag != DW_TAG_subprogram && tag != DW_TAG_lexical_block &&
		    tag != DW_TAG_namespace)
			continue;

		const char *inner = prefix ? cxx_names_visit(walk->image, &child, prefix) : NULL;

		if (tag == DW_TAG_subprogram)
			add_function(walk, &child);
		walk_children(walk, &child, inner, depth + 1);
	} while (!dwarf_siblingof(&child, &child));
}

static bool is_cxx(int language)
{
	/* DW_LANG_C_plus_plus_17 and _20 are missing from elfutils 0.188. */
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == 0x2a || language == 0x2b;
}

static int by_start(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	return a->in_assembly != b->in_assembly ? COMPARE(a->in_assembly, b->in_assembly) :
						  COMPARE(a->order, b->order);
}

static size_t find_at(struct image *image, size_t among, uint64_t address,
		      struct definition **first)
{
	struct definition *all = image->internal->definitions.items;
	const struct definition *last = FIND_BY_ADDRESS(all, among, start, address);
	size_t end = last ? (size_t)(last - all) + 1 : 0, begin = end;

	while (begin && all[begin - 1].start == address)
		begin--;
	*first = begin < end ? &all[begin] : NULL;
	return end - begin;
}

/* Whether the unit has a discarded section, as gold leaves it, that could reach an address. */
static bool may_be_section_offset(struct image *image, const struct definition *definition)
{
	struct definition *other;

	for (size_t n = find_at(image, image->internal->definitions.count, 0, &other); n;
	     n--, other++)
		if (other->unit == definition->unit && other->fate == DEFINITION_DISCARDED)
			return true;
	return false;
}

/* Symbols get renamed and stripped, and gold drops those of the static functions that it folds. */
static void judge_without_symbol(struct image *image, struct definition *definition,
				 uint64_t offsets_end)
{
	uint64_t start = definition->start;

	if (start <= 1 || !image_has_code_at(image, start) || in_overlay(image, start) ||
	    (start < offsets_end && may_be_section_offset(image, definition)))
		return;
	definition->fate = DEFINITION_LINKED;
}

/*
 * Where the addresses that may be offsets in discarded sections end: no such section is longer than
 * all the functions without a symbol together, with room for alignment.
 */
static uint64_t end_of_offsets(const struct image *image)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < image->internal->definitions.count; i++)
		if (!image->internal->definitions.items[i].has_symbol)
			sum += image->internal->definitions.items[i].size + 64;
	return sum;
}

/* The linked function that has another's symbol at its start, or NULL. */
static const struct definition *linked_at(struct image *image, size_t among,
					  const struct raw_symbol *raw)
{
	struct definition *other;
	const struct definition *linked = NULL;

	for (size_t n = find_at(image, among, raw->symbol.start, &other); n; n--, other++) {
		if (other->fate != DEFINITION_LINKED)
			continue;
		if (other->name == raw->symbol.name)
			return NULL;
		linked = other;
	}
	return linked;
}

static bool fold_if_named(struct image *image, size_t among, struct definition *definition,
			  const struct raw_symbol *raw)
{
	const struct definition *linked = raw->sized ? linked_at(image, among, raw) : NULL;

	if (!linked || (definition->size && !has_size(raw, definition->size)) ||
	    !is_named(image, raw, &definition->die) || is_of_other_file(raw, definition))
		return false;
	definition->fate = DEFINITION_FOLDED;
	definition->name = raw->symbol.name;
	definition->start = linked->start;
	definition->size = linked->size;
	return true;
}

struct aliases {
	ARRAY(const struct raw_symbol *) list;
};

/* Adds a definition with no code of its own again, where its symbol shares another's address. */
static void find_folded(struct image *image, size_t among, struct definition definition,
			const struct aliases *local_mangled)
{
	const struct raw_symbol *raw;
	bool found = false;

	if (definition.in_assembly)
		return;
	for (size_t next = 0; !found && (raw = symbols_next_named(image, definition.name, &next));)
		found = fold_if_named(image, among, &definition, raw);
	if (!found && local_mangled->list.count && cxx_signature(image, &definition.die))
		for (size_t i = 0; !found && i < local_mangled->list.count; i++)
			found = fold_if_named(image, among, &definition,
					      local_mangled->list.items[i]);
	if (found)
		(void)array_push(&image->internal->definitions, definition);
}

static void judge_all(struct walk *walk)
{
	struct image *image = walk->image;
	struct image_internal *internal = image->internal;
	size_t count = internal->definitions.count;
	uint64_t offsets_end = end_of_offsets(image);
	struct aliases local_mangled = { 0 };

	array_sort(&internal->definitions, by_start);
	for (size_t i = 0; i < count; i++)
		if (!internal->definitions.items[i].has_symbol)
			judge_without_symbol(image, &internal->definitions.items[i], offsets_end);

	/* These cannot be looked up by a DIE's name. */
	for (size_t i = 0; i < internal->symbols.count; i++) {
		const struct raw_symbol *raw = &internal->by_address[i], *first;

		if (raw->symbol.local && is_mangled(raw->symbol.name) &&
		    symbols_at(image, raw->symbol.start, &first) > 1 &&
		    linked_at(image, count, raw))
			(void)array_push(&local_mangled.list, raw);
	}
	for (size_t i = 0; i < count; i++)
		if (internal->definitions.items[i].fate == DEFINITION_DISCARDED &&
		    !internal->definitions.items[i].has_symbol)
			find_folded(image, count, internal->definitions.items[i], &local_mangled);
	for (size_t i = 0; i < walk->unplaced.count; i++)
		find_folded(image, count, walk->unplaced.items[i], &local_mangled);
	array_sort(&internal->definitions, by_start);
	free(local_mangled.list.items);
}

/* Of the definitions that have one address, the first stands for the code. */
static void fold_duplicates(struct image *image)
{
	const struct definition *linked = NULL;

	for (size_t i = 0; i < image->internal->definitions.count; i++) {
		struct definition *definition = &image->internal->definitions.items[i];

		if (definition->fate != DEFINITION_LINKED)
			continue;
		if (linked && linked->start == definition->start)
			definition->fate = DEFINITION_FOLDED;
		else
			linked = definition;
	}
}

void definitions_read(struct image *image)
{
	struct walk walk = { .image = image };
	Dwarf_CU *unit = NULL;
	Dwarf_Die split;
	uint8_t type;

	if (image->internal->definitions_read || !image->has_lines)
		return;
	image->internal->definitions_read = true;
	while (!dwarf_get_units(image->internal->dwarf, unit, &unit, NULL, &type, &walk.unit,
				&split)) {
		Dwarf_Die *die = type == DW_UT_skeleton ? &split : &walk.unit;

		if (!die->addr)
			continue;
		walk.in_assembly = dwarf_srclang(die) == DW_LANG_Mips_Assembler;
		walk_children(&walk, die, is_cxx(dwarf_srclang(die)) ? "" : NULL, 0);
	}
	for (size_t i = 0; i < image->internal->definitions.count; i++)
		check_symbol(image, &image->internal->definitions.items[i]);
	judge_all(&walk);
	fold_duplicates(image);
	free(walk.unplaced.items);
}

size_t definitions_at(struct image *image, uint64_t address, struct definition **first)
{
	definitions_read(image);
	return find_at(image, image->internal->definitions.count, address, first);
}
