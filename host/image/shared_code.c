/* Tells several functions at one address from one function with several names. */
#include <dwarf.h>
#include <stdio.h>

#include "base/hash.h"
#include "image/internal.h"

struct shared_code {
	UT_hash_handle hh;
	const struct symbol *function;
	struct shared_functions *functions; /* NULL if it is not shared */
};

struct member {
	struct shared_function function;
	struct source_line declared; /* only of a static function, whose name may repeat */
	const struct overlay *overlay;
};

struct members {
	struct image *image;
	ARRAY(struct member) list;
};

static void add(struct members *members, const char *name, struct member member)
{
	size_t size = symbol_stem_size(name);

	member.function.key = name[size] ? image_keep(members->image, strndup(name, size)) : name;
	if (member.function.key &&
	    image_function_names(members->image, member.function.key, &member.function.names))
		(void)array_push(&members->list, member);
}

/* A function has a definition of its own, and an alias has none. False if DWARF does not tell. */
static bool add_definitions(struct members *members, uint64_t address)
{
	struct definition *definition;
	const struct definition *first = NULL;
	size_t count = definitions_at(members->image, address, &definition);

	for (size_t i = 0; i < count; i++, definition++) {
		struct member member = { 0 };

		/* The assembler describes every name of a function. */
		if (definition->fate == DEFINITION_DISCARDED ||
		    (first && definition->in_assembly && definition->unit == first->unit))
			continue;
		first = first ? first : definition;
		if (count == 1)
			break;
		if (!dwarf_hasattr_integrate(&definition->die, DW_AT_external))
			member.declared = die_declared(members->image, &definition->die);

		const char *signature = cxx_signature(members->image, &definition->die);

		add(members,
		    signature && !is_mangled(definition->name) ? signature : definition->name,
		    member);
	}
	return first;
}

/* Without DWARF, weak names and those reserved for the toolchain are taken for aliases. */
static void add_symbols(struct members *members, uint64_t address)
{
	const struct raw_symbol *raw;
	size_t count = symbols_at(members->image, address, &raw);

	for (size_t i = 0; count > 1 && i < count; i++, raw++)
		if (raw->sized && !(raw->overlay && raw->overlay->state == OVERLAY_HIDDEN) &&
		    (is_mangled(raw->symbol.name) || (!raw->weak && raw->symbol.name[0] != '_')))
			add(members, raw->symbol.name, (struct member){ 0 });
}

/* From each overlay that may be loaded, the function that holds the address. */
static void add_overlays(struct members *members, uint64_t address)
{
	const struct image *image = members->image;

	for (size_t n = 0; n < image->overlay_count; n++) {
		const struct overlay *overlay = &image->overlays[n];
		const struct raw_symbol *all = image->internal->by_address, *raw, *best = NULL;

		if (overlay->state != OVERLAY_UNDECIDED || address < overlay->start ||
		    address >= overlay->end)
			continue;
		symbols_at(image, overlay->start, &raw);
		for (; raw < all + image->internal->symbols.count && raw->symbol.start <= address;
		     raw++)
			if (raw->overlay == overlay && address < raw->symbol.end &&
			    (!best || (best->symbol.start < raw->symbol.start &&
				       (raw->sized || !best->sized))))
				best = raw;
		if (best)
			add(members, best->symbol.name, (struct member){ .overlay = overlay });
	}
}

/* Equal for the variants of a constructor, and for the copies that several units have. */
static int by_name_then_place(const void *left, const void *right)
{
	const struct member *a = left, *b = right;
	int order = strcmp(a->function.names.full, b->function.names.full);

	if (!order)
		order = COMPARE(a->declared.line, b->declared.line);
	if (!order)
		order = COMPARE((uintptr_t)a->declared.file, (uintptr_t)b->declared.file);
	return order ? order : COMPARE((uintptr_t)a->overlay, (uintptr_t)b->overlay);
}

static const char *join_labels(struct image *image, const struct shared_functions *shared)
{
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	if (!file)
		return NULL;
	for (size_t i = 0; i < shared->count; i++)
		fprintf(file, "%s%s", i ? " or " : "", shared->items[i].names.label);
	return fclose(file) ? NULL : image_keep(image, text);
}

static struct shared_functions *find_members(struct image *image, uint64_t address)
{
	struct members members = { .image = image };

	add_overlays(&members, address);
	if (!members.list.count && !add_definitions(&members, address))
		add_symbols(&members, address);
	array_sort(&members.list, by_name_then_place);

	const struct member *all = members.list.items;
	struct shared_functions *shared =
		calloc(1, sizeof(*shared) + members.list.count * sizeof(shared->items[0]));

	for (size_t i = 0; shared && i < members.list.count; i++)
		if (!i || by_name_then_place(&all[i - 1], &all[i]))
			shared->items[shared->count++] = all[i].function;
	free(members.list.items);
	if (shared && shared->count > 1 && (shared->label = join_labels(image, shared)))
		return shared;
	free(shared);
	return NULL;
}

const struct shared_functions *image_shared_functions(struct image *image,
						      const struct symbol *function)
{
	struct shared_code *code;

	HASH_FIND_PTR(image->internal->shared_code, &function, code);
	if (code)
		return code->functions;
	code = calloc(1, sizeof(*code));
	if (!code)
		return NULL;
	code->function = function;
	HASH_ADD_PTR(image->internal->shared_code, function, code);
	if (!HASH_ADDED(code)) {
		free(code);
		return NULL;
	}
	code->functions = find_members(image, function->start);
	return code->functions;
}

static void free_code(struct shared_code *code)
{
	free(code->functions);
	free(code);
}

void shared_code_free(struct image *image)
{
	HASH_RELEASE(image->internal->shared_code, free_code);
}
