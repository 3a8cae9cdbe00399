#include "view/autofdo/autofdo.h"

#include "analysis/profile/lines/code_profile.h"
#include "image/scopes.h"

struct builder {
	struct samples *samples;
	const struct code_profile *code;
	enum compiler compiler;

	/* The function that is being walked. */
	const struct symbol *symbol;
	const struct scope *real;
	bool by_clang;
	uint64_t loops; /* jumps back to its first instruction */
	size_t next_branch;
};

/* Compilers know a clone by the name of its original. NULL if memory ran out. */
static const struct sample_name *name_of(struct samples *samples, const char *text)
{
	size_t size = symbol_stem_size(text);
	struct sample_name *name;

	HASH_FIND(hh, samples->names, text, size, name);
	if (!name && (name = HASH_ADD_NEW(samples->names, text, text, size)))
		name->index = HASH_COUNT(samples->names);
	return name;
}

/* Finds or adds a child of `key.parent`. NULL if memory ran out, or if the parent is NULL. */
static struct sample *child_of(struct samples *samples, struct sample_key key, const char *name)
{
	struct sample *sample;

	key.name = name ? name_of(samples, name) : NULL;
	if (!key.parent || (name && !key.name))
		return NULL;
	HASH_FIND(hh, samples->index, &key, sizeof(key), sample);
	if (sample)
		return sample;
	sample = HASH_ADD_NEW(samples->index, key, &key, sizeof(key));
	return sample && array_push(&key.parent->children, sample) ? sample : NULL;
}

/* Clang packs several numbers into a discriminator: each in 1 bit if zero, else in 7 or 14. */
static unsigned int take_packed(unsigned int *bits)
{
	unsigned int value = *bits >> 1;

	if (*bits & 1) {
		*bits = value;
		return 0;
	}
	*bits >>= value & 0x20 ? 14 : 7;
	return (value & 0x1f) | (value & 0x20 ? value >> 1 & 0xfe0 : 0);
}

/* `repeats` is set to the unroll factor: how many passes one run of the code stands for. */
static struct sample_key location_in(const struct builder *b, const struct scope *scope,
				     struct source_line at, unsigned int *repeats)
{
	struct sample_key key = { .offset = at.line - scope->declared.line,
				  .discriminator = at.discriminator };

	*repeats = 1;
	if (b->by_clang) {
		key.discriminator = take_packed(&at.discriminator);

		unsigned int unrolled = take_packed(&at.discriminator);

		*repeats = MAX(unrolled, 1);
	}
	return key;
}

static struct sample *function_of(struct builder *b, const struct scope *scope)
{
	struct sample_key key = { .parent = &b->samples->root };
	unsigned int repeats;

	if (scope->parent) {
		key = location_in(b, scope->parent, scope->called_at, &repeats);
		key.parent = function_of(b, scope->parent);
	}
	key.kind = SAMPLE_FUNCTION;
	return child_of(b->samples, key, scope->name);
}

static bool is_entry(const struct symbol *symbol, uint64_t address)
{
	return symbol && symbol->start == address &&
	       !strstr(symbol->name + symbol_stem_size(symbol->name), ".cold");
}

/* Counts an instruction's taken branches as calls, or as loops back to its function's entry. */
static bool count_branches(struct builder *b, const struct instruction_count *instruction,
			   struct sample *line)
{
	const struct pair_counts *branches = &b->code->branches;

	for (; b->next_branch < branches->list.count; b->next_branch++) {
		const struct pair_count *branch = &branches->list.items[b->next_branch];

		if (branch->program->id > instruction->program->id ||
		    (branch->program == instruction->program &&
		     branch->from > instruction->address))
			break;
		if (branch->program != instruction->program || branch->from != instruction->address)
			continue;

		const struct symbol *callee = image_function_at(branch->program->image, branch->to);

		if (!is_entry(callee, branch->to) || (instruction->flags & INSN_RETURN))
			continue;
		if (callee == b->symbol && !(instruction->flags & INSN_LINK)) {
			b->loops += branch->count;
		} else if (line && (b->compiler == COMPILER_CLANG ||
				    (instruction->flags & INSN_INDIRECT))) {
			struct sample *target = child_of(
				b->samples,
				(struct sample_key){ .parent = line, .kind = SAMPLE_TARGET },
				callee->name);

			if (!target)
				return false;
			target->count += branch->count;
		}
	}
	return true;
}

/*
 * A line's count is that of its most executed instruction, summed over the clones of its function.
 * GCC moves instructions out of cold blocks, but not the line table's is_stmt marks: so if a line
 * has marked instructions, only those count.
 */
static void count_line(const struct builder *b, struct sample *line, uint64_t count,
		       bool is_statement)
{
	if (line->copy != b->real) {
		line->copy = b->real;
		line->copy_count = 0;
		line->copy_has_statement = false;
	}
	if (is_statement < line->copy_has_statement)
		return;
	if (is_statement > line->copy_has_statement || count > line->copy_count) {
		line->count += count - line->copy_count;
		line->copy_count = count;
		line->copy_has_statement = is_statement;
	}
}

static int visit(void *ctx, const struct instruction_count *instruction, uint64_t target)
{
	struct builder *b = ctx;
	struct image *image = instruction->program->image;
	const struct scope *scope = image_scope_at(image, instruction->address);
	struct source_line at = image_line_at(image, instruction->address);
	struct sample *line = NULL;
	unsigned int repeats;

	(void)target;
	b->samples->instructions += instruction->runs;
	if (b->by_clang != (b->compiler == COMPILER_CLANG))
		b->samples->foreign_instructions += instruction->runs;
	/* Optimised code has stray instructions whose line belongs to another function. */
	if (scope && at.line && at.line >= scope->declared.line &&
	    (at.file == scope->declared.file || !scope->parent)) {
		struct sample_key key = location_in(b, scope, at, &repeats);

		key.parent = function_of(b, scope);
		line = child_of(b->samples, key, NULL);
		if (!line)
			return ERR_MEMORY;
		count_line(b, line, instruction->runs * repeats,
			   b->by_clang || image_starts_statement(image, instruction->address));
	}
	return count_branches(b, instruction, line) ? 0 : ERR_MEMORY;
}

static int add_function(struct builder *b, struct program *program)
{
	const struct symbol *symbol = b->symbol;

	b->real = image_real_scope_at(program->image, symbol->start);
	if (!b->real || !b->real->declared.line)
		return 0;
	b->by_clang = image_built_by_clang(program->image, b->real);
	b->loops = 0;

	struct sample *function = function_of(b, b->real);
	const struct instruction_count *first = code_profile_at(b->code, program, symbol->start);

	if (!function || code_walk(b->code, program, symbol->start, symbol->end, visit, b))
		return diag_no_memory(b->code->catalog->diag);
	if (!first || !is_entry(symbol, symbol->start))
		return 0;

	/* A call that continues into a ".part" clone must not count twice. */
	uint64_t entries = first->runs - MIN(b->loops, first->runs);

	if (strstr(symbol->name + symbol_stem_size(symbol->name), ".part"))
		function->part_entries += entries;
	else
		function->count += entries;
	return 0;
}

static int by_location(const void *left, const void *right)
{
	const struct sample *a = *(struct sample *const *)left, *b = *(struct sample *const *)right;

	return COMPARE(a->key.kind, b->key.kind)                           ?:
		       COMPARE(a->key.offset, b->key.offset)               ?:
		       COMPARE(a->key.discriminator, b->key.discriminator) ?:
		       COMPARE(b->total, a->total)                         ?:
		       COMPARE(b->count, a->count)                         ?:
		       (a->key.name ? strcmp(a->key.name->text, b->key.name->text) : 0);
}

static void total_and_sort(struct sample *sample)
{
	for (size_t i = 0; i < sample->children.count; i++) {
		struct sample *child = sample->children.items[i];

		total_and_sort(child);
		sample->total += child->key.kind == SAMPLE_LINE ? child->count : child->total;
	}
	sample->count = MAX(sample->count, sample->part_entries);
	array_sort(&sample->children, by_location);
}

int samples_build(struct samples *samples, const struct code_profile *code, enum compiler compiler)
{
	struct builder builder = { .samples = samples, .code = code, .compiler = compiler };
	int err = 0;

	*samples = (struct samples){ 0 };
	for (size_t i = 0; !err && i < code->instructions.count; i++) {
		const struct instruction_count *instruction = &code->instructions.items[i];
		const struct image *image = instruction->program->image;
		const struct symbol *symbol =
			image ? image_function_at(image, instruction->address) : NULL;

		if (symbol && symbol != builder.symbol) {
			builder.symbol = symbol;
			err = add_function(&builder, instruction->program);
		}
	}
	total_and_sort(&samples->root);
	return err;
}

static void free_sample(struct sample *sample)
{
	free(sample->children.items);
	free(sample);
}

void samples_free(struct samples *samples)
{
	HASH_RELEASE(samples->index, free_sample);
	HASH_RELEASE(samples->names, free);
	free(samples->root.children.items);
}

size_t sample_line_count(const struct sample *function)
{
	size_t count = 0;

	while (count < function->children.count &&
	       function->children.items[count]->key.kind == SAMPLE_LINE)
		count++;
	return count;
}
