#include <inttypes.h>

#include "base/quote.h"
#include "view/flame/flame.h"

struct folder {
	FILE *file;
	ARRAY(char) path;
};

static bool append_name(struct folder *folder, const char *name)
{
	bool ok = !folder->path.count || array_push(&folder->path, ';');

	/* The format has no way to escape its separator. */
	for (; ok && *name; name++)
		ok = array_push(&folder->path, *name == ';' ? ':' : *name);
	return ok && array_reserve(&folder->path, folder->path.count + 1);
}

/* Recurses STACK_LEVELS_MAX deep at most. */
static bool write_children(struct folder *folder, const struct stack_node *parent)
{
	size_t size = folder->path.count;

	for (const struct stack_node *node = parent->first_child; node; node = node->next_sibling) {
		folder->path.count = size;
		if (!append_name(folder, stack_node_name(node)))
			return false;
		if (node->own_weight) {
			folder->path.items[folder->path.count] = '\0';
			escape_line(folder->file, folder->path.items);
			fprintf(folder->file, " %" PRIu64 "\n", node->own_weight);
		}
		if (!write_children(folder, node))
			return false;
	}
	return true;
}

int flame_write_folded(FILE *file, const struct stack_tree *tree)
{
	struct folder folder = { .file = file };
	bool ok = write_children(&folder, &tree->root);

	free(folder.path.items);
	return ok ? 0 : ERR_MEMORY;
}
