#include <ctype.h>
#include <inttypes.h>

#include "view/autofdo/autofdo.h"

/* The format has no quoting, so a character that has a meaning in it becomes a question mark. */
static void put_name(FILE *file, const struct sample *sample)
{
	const unsigned char *name = (const unsigned char *)sample->key.name->text;

	if (!name[0] || isdigit(name[0]) || strchr("#![", name[0]))
		fputc('?', file);
	for (; *name; name++)
		fputc(*name <= ' ' || *name == ':' || *name == 0x7f ? '?' : *name, file);
}

static void put_body(FILE *file, const struct sample *function, int depth)
{
	for (size_t i = 0; i < function->children.count; i++) {
		const struct sample *child = function->children.items[i];

		fprintf(file, "%*s%u", depth, "", child->key.offset);
		if (child->key.discriminator)
			fprintf(file, ".%u", child->key.discriminator);
		fputs(": ", file);
		if (child->key.kind == SAMPLE_FUNCTION) {
			put_name(file, child);
			fprintf(file, ":%" PRIu64 "\n", child->total);
			put_body(file, child, depth + 1);
			continue;
		}
		fprintf(file, "%" PRIu64, child->count);
		for (size_t j = 0; j < child->children.count; j++) {
			fputc(' ', file);
			put_name(file, child->children.items[j]);
			fprintf(file, ":%" PRIu64, child->children.items[j]->count);
		}
		fputc('\n', file);
	}
}

void autofdo_write_llvm(FILE *file, const struct samples *samples)
{
	for (size_t i = 0; i < samples->root.children.count; i++) {
		const struct sample *function = samples->root.children.items[i];

		put_name(file, function);
		fprintf(file, ":%" PRIu64 ":%" PRIu64 "\n", function->total, function->count);
		put_body(file, function, 1);
	}
}
