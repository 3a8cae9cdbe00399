/* C++ names as people read them. */
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "image/image.h"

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

char *demangle_short(const char *symbol)
{
	char *name = strlen(symbol) <= MANGLED_MAX ? cplus_demangle_v3(symbol, DMGL_ANSI) : NULL;

	if (!name)
		return strdup(symbol);
	if (strlen(name) <= UNABRIDGED_MAX)
		return name;

	char *shorter = without_template_arguments(name);

	free(name);
	return shorter;
}
