#include "image/demangle.h"

#include <libiberty/demangle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNABRIDGED_MAX 48
/* Longer names are left mangled: the demangler's work grows faster than its input. */
#define MANGLED_MAX 1024

static bool follows_operator(const char *name, const char *at)
{
	while (at > name && strchr("<>-=", at[-1]))
		at--;
	return at - name >= 8 && !strncmp(at - 8, "operator", 8);
}

static char *without_template_arguments(const char *name)
{
	/* "<>" is the worst case: it becomes five characters. */
	char *result = malloc(strlen(name) * 4 + 1), *out = result;
	unsigned int depth = 0;

	if (!result)
		return NULL;
	for (const char *in = name; *in; in++) {
		bool bracket = (*in == '<' || *in == '>') && !follows_operator(name, in);

		if (bracket && *in == '>' && depth)
			depth--;
		if (!depth)
			*out++ = *in;
		if (bracket && *in == '<' && !depth++)
			out = stpcpy(out, "...");
	}
	*out = '\0';
	return result;
}

/* Takes over `name`. */
static char *abridge(char *name)
{
	if (!name || strlen(name) <= UNABRIDGED_MAX)
		return name;

	char *shorter = without_template_arguments(name);

	free(name);
	return shorter;
}

bool is_mangled(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* Rust's older mangling is also valid C++, with the hash as a last name. So Rust goes first. */
static char *demangle_rust(const char *symbol)
{
	return strlen(symbol) <= MANGLED_MAX ? rust_demangle(symbol, 0) : NULL;
}

static char *demangle_cxx(const char *symbol, int options)
{
	return strlen(symbol) <= MANGLED_MAX ? cplus_demangle_v3(symbol, DMGL_ANSI | options) :
					       NULL;
}

char *demangle_short(const char *symbol)
{
	char *name = demangle_rust(symbol);

	if (!name)
		name = abridge(demangle_cxx(symbol, 0));
	return name ? name : strdup(symbol);
}

char *demangle_full(const char *symbol)
{
	char *name = demangle_rust(symbol), *marked;

	if (name)
		return name;
	name = demangle_cxx(symbol, DMGL_PARAMS | DMGL_RET_DROP);
	if (!name)
		return strdup(symbol);
	if (is_gnu_v3_mangled_dtor(symbol) != gnu_v3_deleting_dtor)
		return name;
	if (asprintf(&marked, "%s [deleting]", name) < 0)
		marked = NULL;
	free(name);
	return marked;
}

char *signature_short(const char *signature)
{
	const char *at = strrchr(signature, ')');

	for (int depth = 0; at && at > signature; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			return abridge(strndup(signature, at - signature));
	}
	return strdup(signature);
}
