/* Gives each C++ or Rust function of an image the shortest name that no other has. */
#include <stdio.h>

#include "image/internal.h"

static void add_label(struct image *image, const char *signature, const char *symbol, bool has_body)
{
	if (symbol && symbol[symbol_stem_size(symbol)])
		symbol = image_keep(image, strndup(symbol, symbol_stem_size(symbol)));
	if (signature || symbol)
		(void)array_push(&image->internal->labels,
				 (struct label){ .key = signature ? signature : symbol,
						 .symbol = symbol,
						 .has_body = has_body });
}

static void collect(struct image *image)
{
	struct image_internal *internal = image->internal;

	image_scope_at(image, 0); /* reads the scopes */
	for (size_t i = 0; i < internal->symbols.count; i++) {
		const struct symbol *symbol = &internal->symbols.items[i].symbol;
		const struct symbol *function = image_function_at(image, symbol->start);

		add_label(image, NULL, symbol->name, function && function->name == symbol->name);
	}
	for (size_t i = 0; i < internal->scopes.count; i++) {
		const struct scope *scope = internal->scopes.items[i];

		if (scope->signature)
			add_label(image, scope->signature, scope->body ? scope->body->name : NULL,
				  false);
		else if (!scope->body)
			add_label(image, NULL, scope->name, false);
	}
}

static int by_key(const void *left, const void *right)
{
	return strcmp(((const struct label *)left)->key, ((const struct label *)right)->key);
}

static int by_key_then_knowledge(const void *left, const void *right)
{
	const struct label *a = left, *b = right;
	int order = by_key(a, b);

	if (!order)
		order = COMPARE(!a->symbol, !b->symbol);
	return order ? order : COMPARE(b->has_body, a->has_body);
}

static int by_names(const void *left, const void *right)
{
	const struct label *a = left, *b = right;
	int order = strcmp(a->names.brief, b->names.brief);

	if (!order)
		order = strcmp(a->names.full, b->names.full);
	return order ? order : by_key(a, b);
}

static bool demangle(struct image *image, struct label *label)
{
	struct function_names *names = &label->names;

	if (!label->symbol) {
		names->brief = image_keep(image, signature_short(label->key));
		names->full = label->key;
	} else if (is_mangled(label->symbol)) {
		names->brief = image_keep(image, demangle_short(label->symbol));
		names->full = image_keep(image, demangle_full(label->symbol));
	} else {
		names->brief = names->full = label->symbol;
	}
	names->label = names->brief;
	names->identity = names->full;
	return names->brief && names->full;
}

/*
 * Rust's instances of a generic function may differ only in the hash. The variants of a C++
 * constructor are one function, unless several of them have code of their own.
 */
static bool counts_apart(const struct label *label)
{
	return label->key == label->symbol && is_mangled(label->key) &&
	       (label->has_body || !strcmp(label->names.brief, label->names.full));
}

static void number_equals(struct image *image, struct label *same, size_t count)
{
	size_t apart = 0, number = 0;
	char *text;

	for (size_t i = 0; i < count; i++)
		apart += counts_apart(&same[i]);
	for (size_t i = 0; apart > 1 && i < count; i++) {
		struct function_names *names = &same[i].names;

		if (counts_apart(&same[i]) &&
		    asprintf(&text, "%s #%zu", names->full, ++number) >= 0 &&
		    image_keep(image, text)) {
			names->label = names->full = text;
			names->identity = same[i].symbol;
		}
	}
}

/* The labels have one brief name, and are in the order of their full ones. */
static void tell_apart(struct image *image, struct label *group, size_t count)
{
	if (strcmp(group[0].names.full, group[count - 1].names.full))
		for (size_t i = 0; i < count; i++)
			group[i].names.label = group[i].names.full;
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !strcmp(group[first].names.full, group[end].names.full))
			end++;
		number_equals(image, group + first, end - first);
	}
}

static void make_labels(struct image *image)
{
	struct image_internal *internal = image->internal;
	size_t count = 0;

	internal->labels_made = true;
	collect(image);
	array_sort(&internal->labels, by_key_then_knowledge);

	struct label *all = internal->labels.items;

	for (size_t i = 0; i < internal->labels.count; i++)
		if ((!count || by_key(&all[count - 1], &all[i])) && demangle(image, &all[i]))
			all[count++] = all[i];
	internal->labels.count = count;
	array_sort(&internal->labels, by_names);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !strcmp(all[first].names.brief, all[end].names.brief))
			end++;
		tell_apart(image, all + first, end - first);
	}
	array_sort(&internal->labels, by_key);
}

bool image_function_names(struct image *image, const char *key, struct function_names *names)
{
	struct label wanted = { .key = key, .symbol = key };

	*names = (struct function_names){ key, key, key, key };
	if (!image || (!is_mangled(key) && !strchr(key, '(')))
		return true;
	if (!image->internal->labels_made)
		make_labels(image);

	const struct label *found =
		image->internal->labels.count ?
			bsearch(&wanted, image->internal->labels.items,
				image->internal->labels.count, sizeof(wanted), by_key) :
			NULL;

	if (!found && !demangle(image, &wanted))
		return false;
	*names = found ? found->names : wanted.names;
	return true;
}
