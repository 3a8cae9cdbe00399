/*
 * GCC gives no linkage name to a C++ function that is local to its unit, such as a static template
 * or a lambda. Its namespaces and parameters then come from the DIEs around it.
 */
#include <dwarf.h>
#include <stdio.h>

#include "base/hash.h"
#include "image/internal.h"

#define SIGNATURE_SIZE 1024
#define HOPS_MAX       8

/* A function without a linkage name, or a type, that is declared inside something. */
struct cxx_name {
	UT_hash_handle hh;
	const void *die;
	const char *prefix, *signature;
};

#define append(text, ...) message_append(text, SIGNATURE_SIZE, "", __VA_ARGS__)

static bool follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target);
}

static struct cxx_name *find(struct image *image, const Dwarf_Die *die)
{
	struct cxx_name *known;

	HASH_FIND_PTR(image->internal->cxx_names, &die->addr, known);
	return known;
}

static void remember(struct image *image, const Dwarf_Die *die, const char *prefix)
{
	struct cxx_name *name = calloc(1, sizeof(*name));

	if (!name)
		return;
	name->die = die->addr;
	name->prefix = prefix;
	HASH_ADD_PTR(image->internal->cxx_names, die, name);
	if (!HASH_ADDED(name))
		free(name);
}

static bool needs_signature(Dwarf_Die *die, const char *name)
{
	if (!name || dwarf_hasattr(die, DW_AT_specification) ||
	    dwarf_hasattr(die, DW_AT_abstract_origin) || die_name(die) != name)
		return false;
	/* The rest are extern "C". */
	return !dwarf_hasattr(die, DW_AT_external) || strchr(name, '<') ||
	       dwarf_hasattr(die, DW_AT_object_pointer);
}

const char *cxx_names_visit(struct image *image, Dwarf_Die *die, const char *prefix)
{
	char text[SIGNATURE_SIZE] = "";
	const char *name = dwarf_diename(die);
	int tag = dwarf_tag(die), line = 0;
	Dwarf_Die declaration;

	if (tag == DW_TAG_lexical_block)
		return prefix;
	if (tag == DW_TAG_subprogram ? needs_signature(die, name) :
				       tag != DW_TAG_namespace && prefix[0])
		remember(image, die, prefix);
	if (!dwarf_haschildren(die) ||
	    (tag == DW_TAG_subprogram && dwarf_hasattr(die, DW_AT_declaration)))
		return prefix;

	const struct cxx_name *declared =
		follow(die, DW_AT_specification, &declaration) ? find(image, &declaration) : NULL;

	append(text, "%s", declared ? declared->prefix : prefix);
	if (name)
		append(text, "%s::", name);
	else if (tag == DW_TAG_namespace)
		append(text, "(anonymous namespace)::");
	else if (dwarf_decl_line(die, &line))
		append(text, "{unnamed type}::");
	else
		append(text, "{unnamed type at line %d}::", line);

	const char *inner = image_keep(image, strdup(text));

	return inner ? inner : prefix;
}

/* Appends the type that `die` has, with qualifiers after it as the demangler writes them. */
static void append_type(struct image *image, char *text, Dwarf_Die *die, int depth)
{
	Dwarf_Die type;

	if (depth > HOPS_MAX || !follow(die, DW_AT_type, &type)) {
		append(text, "void");
		return;
	}

	const struct cxx_name *known = find(image, &type);
	int tag = dwarf_tag(&type);
	const char *suffix = tag == DW_TAG_pointer_type          ? "*" :
			     tag == DW_TAG_reference_type        ? "&" :
			     tag == DW_TAG_rvalue_reference_type ? "&&" :
			     tag == DW_TAG_const_type            ? " const" :
			     tag == DW_TAG_volatile_type         ? " volatile" :
			     tag == DW_TAG_array_type            ? "[]" :
			     tag == DW_TAG_subroutine_type       ? "()" :
								   NULL;

	if (suffix) {
		append_type(image, text, &type, depth + 1);
		append(text, "%s", suffix);
	} else {
		append(text, "%s%s", known ? known->prefix : "",
		       dwarf_diename(&type) ? dwarf_diename(&type) : "{unnamed type}");
	}
}

static const char *make_signature(struct image *image, Dwarf_Die *die, const char *prefix)
{
	char text[SIGNATURE_SIZE] = "";
	const char *separator = "";
	bool is_const = false;
	Dwarf_Die child, type;

	append(text, "%s%s(", prefix, die_name(die));
	for (int end = dwarf_child(die, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		if (dwarf_hasattr(&child, DW_AT_artificial)) {
			/* `this` points to a const object in a const member function. */
			is_const |= follow(&child, DW_AT_type, &type) &&
				    !dwarf_peel_type(&type, &type) &&
				    follow(&type, DW_AT_type, &type) &&
				    dwarf_tag(&type) == DW_TAG_const_type;
			continue;
		}
		append(text, "%s", separator);
		append_type(image, text, &child, 0);
		separator = ", ";
	}
	append(text, is_const ? ") const" : ")");
	return image_keep(image, strdup(text));
}

const char *cxx_signature(struct image *image, Dwarf_Die *die)
{
	Dwarf_Die declaration = *die;

	for (int hop = 0; image->internal->cxx_names && hop < HOPS_MAX; hop++) {
		struct cxx_name *known = find(image, &declaration);

		if (known && !known->signature)
			known->signature = make_signature(image, &declaration, known->prefix);
		if (known)
			return known->signature;
		if (!follow(&declaration, DW_AT_abstract_origin, &declaration) &&
		    !follow(&declaration, DW_AT_specification, &declaration))
			break;
	}
	return NULL;
}

void cxx_names_free(struct image *image)
{
	HASH_RELEASE(image->internal->cxx_names, free);
}
