#include "analysis/profile/lines/line_profile.h"

#define ENTRY_HOOK "__cyg_profile_func_enter"

struct function_state {
	struct source_line at; /* no file until code of the function is found */
	bool ran, instrumented, listed;
};

struct builder {
	struct line_profile *lines;
	const struct code_profile *code;
	ARRAY(struct function_state) states; /* by function ID */
	bool omit_shared, found_hook_calls;
	ARRAY(struct line_count) statements; /* that began at an instruction which ran */

	/* Cached from the previous instruction. */
	const struct program *program;
	uint64_t hook; /* the address of ENTRY_HOOK, or 0 */
	const struct symbol *symbol;
	const struct scope *scope;
	struct function *function;
	bool ran, omitted;
	bool was_bypassed; /* it could have run on into the next instruction, and never did */
	unsigned int
		jump_line; /* of an unconditional branch, if only its padding has followed; or 0 */
};

int source_line_compare(const void *left, const void *right)
{
	const struct source_line *a = left, *b = right;
	int order = a->file == b->file ? 0 : strcmp(a->file, b->file);

	return order ? order : COMPARE(a->line, b->line);
}

static int note_function(struct builder *b, const struct function *function, struct source_line at)
{
	if (!array_reserve(&b->states, (size_t)function->id + 1))
		return diag_no_memory(b->code->catalog->diag);

	struct function_state *state = &b->states.items[function->id];

	if (!state->at.file)
		state->at = function->declared.file && function->declared.line ?
				    function->declared :
				    at;
	state->ran |= b->ran;
	return 0;
}

static int check_omitted(struct builder *b, uint64_t address)
{
	struct program *program = b->function->program;
	struct function *real;

	b->omitted = false;
	if (!b->omit_shared || !b->symbol || !image_shared_functions(program->image, b->symbol))
		return 0;

	int err = catalog_function_at(b->code->catalog, program, address, &real);

	b->omitted = !err && code_profile_cost(b->code, real)->seen;
	return err;
}

/* Notes the function that an instruction is in, and those that this one is inlined in. */
static int note_enclosing_functions(struct builder *b, const struct instruction_count *instruction,
				    struct source_line at)
{
	struct program *program = instruction->program;
	const struct symbol *symbol = image_function_at(program->image, instruction->address);
	const struct scope *scope = image_scope_at(program->image, instruction->address);
	struct function *outer;

	if (program != b->program && !image_find_symbol(program->image, ENTRY_HOOK, &b->hook))
		b->hook = 0;
	if (program == b->program && symbol == b->symbol && scope == b->scope &&
	    b->ran >= !!instruction->runs)
		return 0;
	b->program = program;
	b->symbol = symbol;
	b->scope = scope;
	b->ran = instruction->runs;

	int err = code_profile_function(b->code, program, instruction->address, &b->function);

	if (!err)
		err = check_omitted(b, instruction->address);
	if (b->omitted)
		return err;
	if (!err)
		err = note_function(b, b->function, at);
	if (!symbol || b->code->real_frames_only)
		return err;
	for (scope = scope ? scope->parent : NULL; !err && scope; scope = scope->parent) {
		err = scope->parent ?
			      catalog_function_of(b->code->catalog, program, scope, &outer) :
			      catalog_function_at(b->code->catalog, program, instruction->address,
						  &outer);
		if (!err)
			err = note_function(b, outer, at);
	}
	return err;
}

static void add_to_line(struct line_count *line, const struct line_count *more)
{
	line->count = MAX(line->count, more->count);
	line->instructions += more->instructions;
	line->cost += more->cost;
}

static bool count_line(struct builder *b, const struct instruction_count *instruction,
		       struct source_line at)
{
	struct line_profile *lines = b->lines;
	struct line_count *items = lines->lines.items;
	size_t last = lines->lines.count - 1;
	const struct line_count line = {
		.at = at,
		.function = b->function,
		.count = instruction->runs,
		.instructions = instruction->runs,
		.cost = instruction->cost,
		.copy = b->scope ? (const void *)b->scope : b->symbol,
	};

	if (lines->lines.count && items[last].copy == line.copy &&
	    !source_line_compare(&items[last].at, &at))
		add_to_line(&items[last], &line);
	else if (!array_push(&lines->lines, line))
		return false;
	return !is_conditional_branch(instruction) ||
	       array_push(&lines->branches,
			  (struct branch_count){ at, b->function, lines->branches.count,
						 instruction->runs, instruction->taken });
}

/*
 * Statements with no code at the end of one path have the address where the paths join. So they
 * count only if the path from the instruction before ran, or if there is no such path.
 */
static bool count_statements(struct builder *b, const struct instruction_count *instruction,
			     struct source_line at)
{
	const struct statement *statements;
	size_t count =
		image_statements_at(instruction->program->image, instruction->address, &statements);
	bool is_entry = b->symbol && b->symbol->start == instruction->address;
	bool began = instruction->runs && (is_entry || !b->was_bypassed);

	if ((instruction->flags & (INSN_BRANCH | INSN_CONDITIONAL | INSN_LINK)) == INSN_BRANCH)
		b->jump_line = at.line;
	else if (count || instruction->runs || at.line != b->jump_line)
		b->jump_line = 0;
	b->was_bypassed =
		!b->jump_line &&
		instruction->runs == (instruction->flags & INSN_LINK ? 0 : instruction->taken);
	for (size_t i = 0; began && i < count; i++)
		if (!array_push(&b->statements,
				(struct line_count){
					.at = { statements[i].file, statements[i].line, 0 },
					.count = instruction->runs }))
			return false;
	return true;
}

static int visit(void *ctx, const struct instruction_count *instruction, uint64_t target)
{
	struct builder *b = ctx;
	struct source_line at = image_line_at(instruction->program->image, instruction->address);

	if (!at.file || !at.line)
		return 0;

	int err = note_enclosing_functions(b, instruction, at);

	if (err || b->omitted)
		return err;
	if ((instruction->flags & INSN_DIRECT) && b->hook && target == b->hook)
		b->states.items[b->function->id].instrumented = b->found_hook_calls = true;
	return b->lines->from_records || (count_line(b, instruction, at) &&
					  count_statements(b, instruction, at)) ?
		       0 :
		       diag_no_memory(b->code->catalog->diag);
}

static bool list_functions(struct builder *b, struct selection *selection)
{
	struct line_profile *lines = b->lines;
	const struct catalog *catalog = b->code->catalog;

	if (!array_reserve(&b->states, catalog->functions.count))
		return false;
	lines->lists_uninstrumented = lines->from_records && !b->found_hook_calls;
	for (size_t id = 0; id < catalog->functions.count; id++) {
		const struct function *function = catalog->functions.items[id];
		const struct function_cost *cost = code_profile_cost(b->code, function);
		struct function_state *state = &b->states.items[id];
		uint64_t calls =
			MAX(cost->calls, state->ran || (lines->from_records && cost->seen));

		/* Function records cannot show whether an uninstrumented function ran. */
		if (!state->at.file || (lines->from_records && b->found_hook_calls &&
					!state->instrumented && !cost->calls))
			continue;
		state->listed = selection_lists(selection, function, state->at.file);
		if (!state->listed)
			continue;
		if ((function->symbol || function->declared.file) &&
		    !array_push(&lines->functions,
				(struct function_count){ state->at, function, calls }))
			return false;
		if (lines->from_records &&
		    !array_push(&lines->lines, (struct line_count){ state->at, function, calls, 0,
								    cost->self, function }))
			return false;
	}
	return true;
}

static int by_line(const void *left, const void *right)
{
	const struct line_count *a = left, *b = right;

	return source_line_compare(&a->at, &b->at)               ?:
		       COMPARE(a->function->id, b->function->id) ?:
		       COMPARE((uintptr_t)a->copy, (uintptr_t)b->copy);
}

static void merge_lines(struct builder *b)
{
	struct line_count *items = b->lines->lines.items;
	size_t copies = 0, kept = 0;

	array_sort(&b->lines->lines, by_line);
	for (size_t i = 0; i < b->lines->lines.count; i++) {
		if (copies && !by_line(&items[copies - 1], &items[i]))
			add_to_line(&items[copies - 1], &items[i]);
		else if (b->states.items[items[i].function->id].listed)
			items[copies++] = items[i];
	}
	for (size_t i = 0; i < copies; i++) {
		b->lines->cost += items[i].cost;
		if (kept && !source_line_compare(&items[kept - 1].at, &items[i].at)) {
			if (!items[kept - 1].count && items[i].count)
				items[kept - 1].function = items[i].function;
			items[i].count += items[kept - 1].count;
			add_to_line(&items[kept - 1], &items[i]);
		} else {
			items[kept++] = items[i];
		}
	}
	b->lines->lines.count = kept;
}

/*
 * The optimiser may leave a statement with no instruction on the path that ran, and with some on
 * another. The line table still says where it began.
 */
static void count_lines_by_statements(struct builder *b)
{
	array_merge(&b->statements, source_line_compare, add_to_line);
	for (size_t i = 0; b->statements.count && i < b->lines->lines.count; i++) {
		struct line_count *line = &b->lines->lines.items[i];
		const struct line_count *statement =
			line->count ? NULL :
				      bsearch(line, b->statements.items, b->statements.count,
					      sizeof(*line), source_line_compare);

		if (statement && b->states.items[line->function->id].ran)
			line->count = statement->count;
	}
}

static int by_function(const void *left, const void *right)
{
	const struct function_count *a = left, *b = right;

	return source_line_compare(&a->at, &b->at) ?:
		       strcmp(a->function->linkage_name, b->function->linkage_name);
}

/* Two boot stages may be built from one source file. */
static void add_function(struct function_count *sum, const struct function_count *more)
{
	sum->calls += more->calls;
}

static int by_branch(const void *left, const void *right)
{
	const struct branch_count *a = left, *b = right;

	return source_line_compare(&a->at, &b->at) ?: COMPARE(a->order, b->order);
}

static void sort_branches(struct builder *b)
{
	struct branch_count *items = b->lines->branches.items;
	size_t kept = 0;

	for (size_t i = 0; i < b->lines->branches.count; i++)
		if (b->states.items[items[i].function->id].listed)
			items[kept++] = items[i];
	b->lines->branches.count = kept;
	array_sort(&b->lines->branches, by_branch);
}

static int by_call(const void *left, const void *right)
{
	const struct call_count *a = left, *b = right;

	return source_line_compare(&a->at, &b->at) ?: COMPARE(a->callee->id, b->callee->id);
}

static void add_call(struct call_count *sum, const struct call_count *more)
{
	sum->calls += more->calls;
	sum->total += more->total;
}

static bool list_calls(struct builder *b)
{
	const struct profile *profile = &b->code->calls;
	struct line_profile *lines = b->lines;

	for (size_t id = 0; id < profile->calls.count; id++) {
		const struct call *call = profile->catalog->calls.items[id];
		const struct call_cost *cost = &profile->calls.items[id];

		if (call->at.file && call->at.line && (cost->count || cost->total) &&
		    b->states.items[call->caller->id].listed &&
		    !array_push(&lines->calls, (struct call_count){ call->at, call->callee,
								    cost->count, cost->total }))
			return false;
	}
	array_merge(&lines->calls, by_call, add_call);
	return true;
}

/* Finds one file's items in a sorted array, searching on from index `*next`. */
static void *slice(void *items, size_t count, size_t size, const char *path, size_t *next,
		   size_t *found)
{
	for (*found = 0; *next < count; ++*next) {
		const struct source_line *at = (const void *)((const char *)items + *next * size);
		int order = strcmp(at->file, path);

		if (order > 0)
			break;
		*found += !order;
	}
	return *found ? (char *)items + (*next - *found) * size : NULL;
}

#define SLICE(array, path, next, found) \
	slice((array)->items, (array)->count, sizeof(*(array)->items), path, next, found)

static bool split_by_file(struct line_profile *lines)
{
	lines->files.count = 0;
	for (size_t line = 0, function = 0, branch = 0, call = 0; line < lines->lines.count;) {
		struct file_counts file = { .path = lines->lines.items[line].at.file };

		file.lines = SLICE(&lines->lines, file.path, &line, &file.line_count);
		file.functions =
			SLICE(&lines->functions, file.path, &function, &file.function_count);
		file.branches = SLICE(&lines->branches, file.path, &branch, &file.branch_count);
		file.calls = SLICE(&lines->calls, file.path, &call, &file.call_count);
		for (size_t i = 0; i < file.line_count; i++) {
			file.cost += file.lines[i].cost;
			file.ran |= file.lines[i].count != 0;
		}
		if (!array_push(&lines->files, file))
			return false;
	}
	return true;
}

static int fail_without_lines(const struct catalog *catalog)
{
	const struct image *without_lines = NULL;

	for (size_t id = 0; id < catalog->programs.count; id++) {
		const struct image *image = catalog->programs.items[id]->image;

		if (image && image->has_lines)
			return diag_fail(catalog->diag, ERR_EMPTY,
					 "%s: none of the selected code has source lines",
					 image->path);
		without_lines = image ? image : without_lines;
	}
	if (!without_lines)
		return diag_fail(catalog->diag, ERR_EMPTY,
				 "none of the code that ran is in the image; is it the right one?");
	return diag_fail(catalog->diag, ERR_EMPTY, "%s: has no source lines; %s",
			 without_lines->path,
			 without_lines->debug_problem[0] ? without_lines->debug_problem :
							   "give -e an ELF that was built with -g");
}

static int build(struct line_profile *lines, const struct code_profile *code,
		 struct selection *selection, bool omit_shared)
{
	struct builder builder = { .lines = lines, .code = code, .omit_shared = omit_shared };

	*lines = (struct line_profile){ .code = code, .from_records = !code->instructions.count };

	int err = code_walk_lines(code, visit, &builder);

	if (!err && !(list_functions(&builder, selection) && list_calls(&builder)))
		err = diag_no_memory(code->catalog->diag);
	if (!err) {
		merge_lines(&builder);
		count_lines_by_statements(&builder);
		array_merge(&lines->functions, by_function, add_function);
		sort_branches(&builder);
		if (!split_by_file(lines))
			err = diag_no_memory(code->catalog->diag);
	}
	free(builder.states.items);
	free(builder.statements.items);
	return err || lines->files.count ? err : fail_without_lines(code->catalog);
}

int line_profile_build(struct line_profile *lines, const struct code_profile *code,
		       struct selection *selection)
{
	return build(lines, code, selection, false);
}

int line_profile_build_coverage(struct line_profile *lines, const struct code_profile *code,
				struct selection *selection)
{
	char names[DIAG_MESSAGE_SIZE / 2] = "";

	for (size_t id = 0; id < code->catalog->functions.count; id++) {
		const struct function *function = code->catalog->functions.items[id];

		if (function->shared && code_profile_cost(code, function)->seen)
			message_clause(names, sizeof(names), "%s", function->name);
	}
	if (names[0])
		diag_note(
			code->catalog->diag,
			"left out, since they share an address and the capture cannot tell which of them ran: %s",
			names);
	return build(lines, code, selection, true);
}

static void add_runs(struct line_count *line, const struct line_count *more)
{
	if (more->count > line->count)
		line->function = more->function;
	add_to_line(line, more);
}

int line_profile_add_declarations(struct line_profile *lines)
{
	bool ok = true;

	for (size_t i = 0; ok && i < lines->functions.count; i++) {
		const struct function_count *counted = &lines->functions.items[i];

		ok = array_push(&lines->lines, (struct line_count){ .at = counted->at,
								    .function = counted->function,
								    .count = counted->calls });
	}
	array_merge(&lines->lines, source_line_compare, add_runs);
	return ok && split_by_file(lines) ? 0 : diag_no_memory(lines->code->catalog->diag);
}

void line_profile_free(struct line_profile *lines)
{
	free(lines->files.items);
	free(lines->lines.items);
	free(lines->functions.items);
	free(lines->branches.items);
	free(lines->calls.items);
}

const struct line_count *file_line(const struct file_counts *file, uint64_t line)
{
	size_t index = PARTITION_POINT(i, file->line_count, file->lines[i].at.line < line);

	return index < file->line_count && file->lines[index].at.line == line ?
		       &file->lines[index] :
		       NULL;
}

size_t file_calls(const struct file_counts *file, uint64_t line, const struct call_count **calls)
{
	size_t first = PARTITION_POINT(i, file->call_count, file->calls[i].at.line < line);
	size_t end = PARTITION_POINT(i, file->call_count, file->calls[i].at.line <= line);

	*calls = end > first ? &file->calls[first] : NULL;
	return end - first;
}
