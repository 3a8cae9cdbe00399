#include <inttypes.h>

#include "base/quote.h"
#include "view/flame/flame.h"

struct writer {
	FILE *file;
	ARRAY(char) path;
};

static bool append_name(struct writer *writer, const char *name)
{
	bool ok = !writer->path.count || array_push(&writer->path, ';');

	/* The format has no way to escape its separator. */
	for (; ok && *name; name++)
		ok = array_push(&writer->path, *name == ';' ? ':' : *name);
	return ok && array_reserve(&writer->path, writer->path.count + 1);
}

/* Recurses STACK_LEVELS_MAX deep at most. */
static bool write_children(struct writer *writer, const struct stack_node *parent)
{
	size_t size = writer->path.count;

	for (const struct stack_node *node = parent->first_child; node; node = node->next_sibling) {
		writer->path.count = size;
		if (!append_name(writer, stack_node_name(node)))
			return false;
		if (node->own_weight) {
			writer->path.items[writer->path.count] = '\0';
			escape_line(writer->file, writer->path.items);
			fprintf(writer->file, " %" PRIu64 "\n", node->own_weight);
		}
		if (!write_children(writer, node))
			return false;
	}
	return true;
}

int flame_write_folded(FILE *file, const struct stack_tree *tree)
{
	struct writer writer = { .file = file };
	bool ok = write_children(&writer, &tree->root);

	free(writer.path.items);
	return ok ? 0 : ERR_MEMORY;
}
