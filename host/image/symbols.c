/* From a file's symbols to its functions: one name for each address, and no overlaps. */
#include "image/internal.h"

/* Of the names for one address, the one that a programmer would use comes first. */
static int by_address_then_preference(const void *left, const void *right)
{
	const struct raw_symbol *a = left, *b = right;
	const int order[] = {
		COMPARE(a->symbol.start, b->symbol.start),
		COMPARE(b->typed, a->typed),
		COMPARE(b->sized, a->sized),
		COMPARE(a->weak, b->weak),
		COMPARE(a->symbol.local, b->symbol.local),
		COMPARE(!strcmp(b->symbol.name, "_start"), !strcmp(a->symbol.name, "_start")),
		COMPARE(strspn(a->symbol.name, "_"), strspn(b->symbol.name, "_")),
	};

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (order[i])
			return order[i];
	return strcmp(a->symbol.name, b->symbol.name);
}

static int by_name(const void *left, const void *right)
{
	const struct raw_symbol *a = left, *b = right;

	return strcmp(a->symbol.name, b->symbol.name)            ?:
		       COMPARE(a->symbol.local, b->symbol.local) ?:
		       COMPARE(a->symbol.start, b->symbol.start);
}

int symbols_find_functions(struct image *image)
{
	struct image_internal *internal = image->internal;
	struct symbol *last = NULL;
	bool last_sized = false;

	image->functions = calloc(internal->symbols.count + 1, sizeof(*image->functions));
	internal->by_address = calloc(internal->symbols.count + 1, sizeof(*internal->by_address));
	if (!image->functions || !internal->by_address)
		return ERR_MEMORY;
	array_sort(&internal->symbols, by_address_then_preference);
	for (size_t i = 0; i < internal->symbols.count; i++) {
		const struct raw_symbol *raw = &internal->symbols.items[i];
		bool inside_last = last && raw->symbol.start < last->end;
		bool is_label = inside_last && last_sized && !raw->typed && !raw->sized;
		/* A function of another overlay goes on underneath this one. */
		uint64_t end =
			inside_last && raw->overlay && raw->overlay->state == OVERLAY_UNDECIDED ?
				MAX(last->end, raw->symbol.end) :
				raw->symbol.end;

		internal->by_address[i] = *raw;
		if (is_label || (raw->overlay && raw->overlay->state == OVERLAY_HIDDEN))
			continue;
		if (last && raw->symbol.start == last->start) {
			if (raw->overlay && raw->overlay->state == OVERLAY_UNDECIDED && raw->sized)
				last->end = end;
			continue;
		}
		if (inside_last)
			last->end = raw->symbol.start;
		if (raw->symbol.end <= raw->symbol.start)
			continue;
		last = &image->functions[image->function_count++];
		*last = raw->symbol;
		last->end = end;
		last_sized = raw->sized;
	}
	array_sort(&internal->symbols, by_name);
	return 0;
}

/* The index of the first symbol whose name is the first `size` bytes of `name`, or comes later. */
static size_t first_named(const struct image_internal *internal, const char *name, size_t size)
{
	return PARTITION_POINT(i, internal->symbols.count,
			       strncmp(internal->symbols.items[i].symbol.name, name, size) < 0);
}

static const struct symbol *named(const struct image_internal *internal, size_t index,
				  const char *name, size_t size)
{
	if (index >= internal->symbols.count)
		return NULL;

	const struct symbol *symbol = &internal->symbols.items[index].symbol;

	return !strncmp(symbol->name, name, size) && !symbol->name[size] ? symbol : NULL;
}

const struct raw_symbol *symbols_next_named(const struct image *image, const char *name,
					    size_t *next)
{
	const struct image_internal *internal = image->internal;
	size_t size = strlen(name);

	if (!*next)
		*next = first_named(internal, name, size);
	while (*next < internal->symbols.count) {
		const struct raw_symbol *raw = &internal->symbols.items[(*next)++];

		if (strncmp(raw->symbol.name, name, size) ||
		    (unsigned char)raw->symbol.name[size] > '.')
			break;
		if (!raw->symbol.name[size] || symbol_stem_size(raw->symbol.name) == size)
			return raw;
	}
	return NULL;
}

size_t symbols_at(const struct image *image, uint64_t address, const struct raw_symbol **first)
{
	const struct raw_symbol *all = image->internal->by_address;
	const struct raw_symbol *last =
		FIND_BY_ADDRESS(all, image->internal->symbols.count, symbol.start, address);
	size_t count = 0;

	for (*first = last ? last + 1 : all; *first > all && (*first)[-1].symbol.start == address;
	     --*first)
		count++;
	return count;
}

bool image_find_symbol(const struct image *image, const char *name, uint64_t *address)
{
	const struct raw_symbol *raw;

	for (size_t next = 0; (raw = symbols_next_named(image, name, &next));) {
		if (!strcmp(raw->symbol.name, name) &&
		    !(raw->overlay && raw->overlay->state == OVERLAY_HIDDEN)) {
			*address = raw->symbol.start;
			return true;
		}
	}
	return false;
}

size_t symbol_stem_size(const char *name)
{
	static const char *const suffixes[] = { ".isra", ".part",  ".constprop", ".lto_priv",
						".cold", ".clone", ".llvm",      ".localalias" };

	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		/* Rust's older mangling writes "::" as "..", as in core..clone..Clone. */
		for (size_t i = 0; i < ARRAY_SIZE(suffixes) && dot != name && dot[-1] != '.'; i++) {
			size_t size = strlen(suffixes[i]);

			if (!strncmp(dot, suffixes[i], size) && (!dot[size] || dot[size] == '.'))
				return dot - name;
		}
	}
	return strlen(name);
}

static uint64_t distance(const struct symbol *a, const struct symbol *b)
{
	return MAX(a->start, b->start) - MIN(a->start, b->start);
}

const struct symbol *image_original_of(struct image *image, const struct symbol *symbol)
{
	size_t size = symbol_stem_size(symbol->name);

	if (!symbol->name[size])
		return symbol;

	const struct scope *scope = image_real_scope_at(image, symbol->start);

	if (scope && scope->body)
		return scope->body;

	/* Of several static functions with that name, the nearest is from the same file. */
	const struct symbol *nearest = NULL, *other;
	size_t index = first_named(image->internal, symbol->name, size);

	while ((other = named(image->internal, index++, symbol->name, size)))
		if (!nearest || distance(other, symbol) < distance(nearest, symbol))
			nearest = other;
	nearest = nearest ? image_function_at(image, nearest->start) : NULL;
	return nearest ? nearest : symbol;
}
