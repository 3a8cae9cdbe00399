/* One string for each source file, however the translation units spell its path. */
#include <dwarf.h>
#include <stdio.h>

#include "base/hash.h"
#include "image/internal.h"

struct source_path {
	UT_hash_handle hh;
	char text[];
};

/* Removes "./", "dir/../" and doubled slashes, in place, after the first `root_size` bytes. */
static void simplify(char *path, size_t root_size)
{
	char *root = path + root_size, *out = root;

	for (const char *in = root; *in;) {
		size_t size = strcspn(in, "/"), step = size + (in[size] == '/');
		bool up = size == 2 && !strncmp(in, "..", 2);

		if (up && out > root) {
			for (out--; out > root && out[-1] != '/';)
				out--;
		} else if (size && !(size == 1 && in[0] == '.')) {
			out = (char *)memmove(out, in, step) + step;
			root = up ? out : root;
		}
		in += step;
	}
	*out = '\0';
}

static bool is_absolute(const char *path)
{
	return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

/* libdw puts the directory before any name that does not start with a slash, even "C:\a.c". */
static const char *from_last_root(const char *path)
{
	for (const char *slash = path; (slash = strchr(slash, '/'));) {
		slash++;
		if (!strncmp(slash, "\\\\", 2) ||
		    (slash[0] && slash[1] == ':' && (slash[2] == '/' || slash[2] == '\\')))
			path = slash;
	}
	return path;
}

const char *source_path(struct image *image, Dwarf_Die *unit, uint64_t file_index)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	size_t count;

	if (dwarf_getsrcfiles(unit, &files, &count) || file_index >= count)
		return NULL;

	const char *name = dwarf_filesrc(files, file_index, NULL, NULL);
	const char *directory =
		dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));

	if (!name || !strcmp(name, "???"))
		return NULL;
	name = from_last_root(name);
	if (!directory || is_absolute(name) ||
	    (!is_absolute(directory) && !strncmp(name, directory, strlen(directory))))
		directory = "";

	struct source_path *known,
		*path = malloc(sizeof(*path) + strlen(directory) + strlen(name) + 2);

	if (!path)
		return NULL;
	sprintf(path->text, "%s%s%s", directory, directory[0] ? "/" : "", name);

	bool is_network_path = !strncmp(path->text, "\\\\", 2);

	for (char *slash = path->text; (slash = strchr(slash, '\\'));)
		*slash = '/';
	simplify(path->text, is_network_path ? 2 : path->text[0] == '/');
	HASH_FIND_STR(image->internal->paths, path->text, known);
	if (!known) {
		HASH_ADD_STR(image->internal->paths, text, path);
		if (HASH_ADDED(path))
			return path->text;
	}
	free(path);
	return known ? known->text : NULL;
}

void source_paths_free(struct image *image)
{
	HASH_RELEASE(image->internal->paths, free);
}
