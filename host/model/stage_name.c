#include "model/stage_name.h"

#include <strings.h>

struct path_part {
	const char *start;
	size_t size;
};

/* Any other ending, as in "loader.v2", is part of the name. */
static size_t extension_size(const char *path)
{
	static const char *const extensions[] = { ".elf", ".debug", ".axf", ".out",
						  ".sym", ".map",   ".nm" };
	const char *name = basename(path), *dot = strrchr(name, '.');

	for (size_t i = 0; dot && dot != name && i < ARRAY_SIZE(extensions); i++)
		if (!strcasecmp(dot, extensions[i]))
			return strlen(dot);
	return 0;
}

static struct path_part last_components(const char *path, unsigned int count)
{
	const char *end = path + strlen(path) - extension_size(path), *start = end;

	while (start > path && (start[-1] != '/' || --count))
		start--;
	return (struct path_part){ start, end - start };
}

static bool is_unique(const char *path, unsigned int count, const struct address_map *images)
{
	struct path_part own = last_components(path, count);

	for (size_t i = 0; images && i < images->mappings.count; i++) {
		const char *other_path = images->mappings.items[i].image->path;
		struct path_part other = last_components(other_path, count);

		if (strcmp(path, other_path) != 0 && own.size == other.size &&
		    !memcmp(own.start, other.start, own.size))
			return false;
	}
	return true;
}

char *stage_name_of_image(const struct image *image, const struct address_map *images)
{
	for (unsigned int count = 1;; count++) {
		struct path_part part = last_components(image->path, count);

		if (is_unique(image->path, count, images))
			return strndup(part.start, part.size);
		if (part.start == image->path)
			return strdup(image->path);
	}
}
