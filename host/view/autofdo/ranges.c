#include <inttypes.h>

#include "base/quote.h"
#include "image/scopes.h"
#include "view/autofdo/autofdo.h"

static size_t count_pairs(const struct pair_counts *pairs, const struct program *program)
{
	size_t count = 0;

	for (size_t i = 0; i < pairs->list.count; i++)
		count += pairs->list.items[i].program == program;
	return count;
}

/* Addresses are relative to the first loadable segment. Readers add it back, modulo 2^64. */
static void put_pairs(FILE *file, const struct pair_counts *pairs, const struct program *program,
		      const char *link)
{
	uint64_t base = image_first_load_address(program->image);

	fprintf(file, "%zu\n", count_pairs(pairs, program));
	for (size_t i = 0; i < pairs->list.count; i++) {
		const struct pair_count *pair = &pairs->list.items[i];

		if (pair->program == program)
			fprintf(file, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", pair->from - base,
				link, pair->to - base, pair->count);
	}
}

static void put_program(FILE *file, const struct code_profile *code, const struct program *program)
{
	char id[2 * BUILD_ID_MAX + 1];

	put_pairs(file, &code->ranges, program, "-");
	fputs("0\n", file); /* samples of single addresses */
	put_pairs(file, &code->branches, program, "->");
	if (program->build_id.size)
		fprintf(file, "// build_id: 0x%s\n", build_id_format(&program->build_id, id));
	escape_line_between(file, "// ", program->image->path, "\n\n");
}

int autofdo_write_ranges(FILE *file, const struct code_profile *code)
{
	const struct catalog *catalog = code->catalog;
	size_t written = 0;

	for (size_t id = 0; id < catalog->programs.count; id++) {
		const struct program *program = catalog->programs.items[id];

		if (program->image && count_pairs(&code->ranges, program)) {
			put_program(file, code, program);
			written++;
		}
	}
	if (written > 1)
		diag_note(
			catalog->diag,
			"the profile has a part for each of %zu images, and create_gcov reads only the first: split it at the empty lines",
			written);
	return 0;
}
