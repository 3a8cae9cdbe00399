#include "view/lines/views.h"

#include <inttypes.h>

#include "base/quote.h"

#define UNKNOWN "???"

/* What a function spent in one place: by itself, or in the calls to another. */
struct entry {
	const struct function *function;
	const struct function *callee; /* NULL for its own cost */
	struct source_line at;
	uint64_t address;
	uint64_t calls, cost;
};

/* The format's name compression: a name is written once, and later only its number. */
struct name_id {
	unsigned int number;
	UT_hash_handle hh;
	char name[];
};

struct writer {
	FILE *file;
	const struct code_profile *code;
	const struct callgrind_options *options;
	ARRAY(struct entry) entries;
	struct name_id *objects, *files, *functions;
	char **names; /* by function ID, for those whose own is not unique */
	bool out_of_memory;
};

static void add_entry(struct writer *w, struct entry entry)
{
	if (!selection_lists(w->options->selection, entry.function, entry.at.file))
		return;
	if (!entry.at.file || !entry.at.line)
		entry.at = (struct source_line){ .file = entry.function->declared.file };
	if (!entry.at.file)
		entry.at.file = UNKNOWN;
	if (!w->options->by_instruction)
		entry.address = 0;
	w->out_of_memory |= !array_push(&w->entries, entry);
}

static int add_instructions(struct writer *w)
{
	for (size_t i = 0; i < w->code->instructions.count; i++) {
		const struct instruction_count *instruction = &w->code->instructions.items[i];
		struct image *image = instruction->program->image;
		struct entry entry = { .address = instruction->address, .cost = instruction->cost };
		struct function *function;

		if (!image || !image_function_at(image, entry.address))
			continue;

		int err = code_profile_function(w->code, instruction->program, entry.address,
						&function);

		if (err)
			return err;
		entry.function = function;
		entry.at = image_line_at(image, entry.address);
		add_entry(w, entry);
	}
	return 0;
}

/*
 * Function records, and code without symbols, have costs only for whole functions. With no time,
 * each call costs 1.
 */
static void add_functions(struct writer *w)
{
	const struct profile *profile = &w->code->calls;

	for (size_t id = 0; id < profile->functions.count; id++) {
		const struct function *function = profile->catalog->functions.items[id];
		const struct function_cost *cost = &profile->functions.items[id];

		if (cost->seen && (!w->code->instructions.count ||
				   (!function->symbol && !function->declared.file)))
			add_entry(w, (struct entry){ .function = function,
						     .at = function->declared,
						     .address = function->address,
						     .cost = profile->unit ? cost->self :
									     cost->calls });
	}
}

/* `call->site` may be any address inside the call instruction. This finds its start. */
static uint64_t call_address(const struct code_profile *code, const struct call *call)
{
	size_t after = code_profile_seek(code, call->caller->program, call->site + 1);
	const struct instruction_count *before =
		after ? &code->instructions.items[after - 1] : NULL;

	if (before && before->program == call->caller->program &&
	    call->site - before->address < before->size)
		return before->address;
	return call->site ? call->site : call->caller->address;
}

static void add_calls(struct writer *w)
{
	const struct profile *profile = &w->code->calls;

	for (size_t id = 0; id < profile->calls.count; id++) {
		const struct call *call = profile->catalog->calls.items[id];
		const struct call_cost *cost = &profile->calls.items[id];

		/* Write at least 1 call: readers count the cost of 0 calls as the caller's own. */
		if (cost->count || cost->total)
			add_entry(w,
				  (struct entry){ call->caller, call->callee, call->at,
						  call_address(w->code, call), MAX(cost->count, 1),
						  profile->unit ? cost->total : cost->count });
	}
}

static int by_position(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return COMPARE(a->function->id, b->function->id)   ?:
		       source_line_compare(&a->at, &b->at) ?:
		       COMPARE(a->address, b->address)     ?:
		       COMPARE(a->callee ? a->callee->id + 1 : 0,
			       b->callee ? b->callee->id + 1 : 0);
}

static void add_costs(struct entry *sum, const struct entry *more)
{
	sum->calls += more->calls;
	sum->cost += more->cost;
}

static int by_name(const void *left, const void *right)
{
	const struct function *a = *(const void *const *)left, *b = *(const void *const *)right;

	return strcmp(a->name, b->name);
}

/* gprof2dot would merge two static functions of one name, or two overloads. */
static void make_names_unique(struct writer *w)
{
	const struct catalog *catalog = w->code->catalog;
	ARRAY(const struct function *) sorted = { 0 };

	for (size_t id = 0; id < catalog->functions.count; id++)
		w->out_of_memory |= !array_push(&sorted, catalog->functions.items[id]);
	array_sort(&sorted, by_name);
	for (size_t i = 0; i < sorted.count; i++) {
		const struct function *function = sorted.items[i];
		char **name = &w->names[function->id];

		if ((!i || by_name(&sorted.items[i - 1], &sorted.items[i])) &&
		    (i + 1 == sorted.count || by_name(&sorted.items[i], &sorted.items[i + 1])))
			continue;

		const char *stage = catalog_stage_name(catalog, function);
		const char *prefix = stage ? stage : "", *space = stage ? " " : "";

		if ((function->declared.file ?
			     asprintf(name, "%s [%s%s%s:%u]", function->name, prefix, space,
				      basename(function->declared.file), function->declared.line) :
			     asprintf(name, "%s [%s%s0x%" PRIx64 "]", function->name, prefix, space,
				      function->address)) < 0) {
			*name = NULL;
			w->out_of_memory = true;
		}
	}
	free(sorted.items);
}

static void put_name(struct writer *w, const char *key, struct name_id **known, const char *name)
{
	struct name_id *entry;

	HASH_FIND_STR(*known, name, entry);
	if (entry) {
		fprintf(w->file, "%s=(%u)\n", key, entry->number);
		return;
	}
	if (!(entry = HASH_ADD_NEW(*known, name, name, strlen(name)))) {
		w->out_of_memory = true;
		return;
	}
	entry->number = HASH_COUNT(*known);
	fprintf(w->file, "%s=(%u) ", key, entry->number);
	escape_line_between(w->file, "", name[strspn(name, " \t")] ? name : UNKNOWN, "\n");
}

static void put_path(struct writer *w, const char *key, const char *path)
{
	char buffer[PATH_MAX];

	put_name(w, key, &w->files,
		 path ? source_path_remap(w->options->paths, path, buffer) : UNKNOWN);
}

static void put_function(struct writer *w, const struct function *function, bool is_callee)
{
	const struct image *image = function->program->image;
	const char *name = w->names[function->id] ? w->names[function->id] : function->name;
	char buffer[PATH_MAX];

	/* KCachegrind runs objdump on the object, from whichever directory it is in. */
	put_name(w, is_callee ? "cob" : "ob", &w->objects,
		 !image                        ? UNKNOWN :
		 realpath(image->path, buffer) ? buffer :
						 image->path);
	put_path(w, is_callee ? "cfl" : "fl", function->declared.file);
	put_name(w, is_callee ? "cfn" : "fn", &w->functions, name);
}

static void put_position(const struct writer *w, uint64_t address, unsigned int line)
{
	if (w->options->by_instruction)
		fprintf(w->file, "0x%" PRIx64 " ", address);
	fprintf(w->file, "%u", line);
}

static void put_entries(struct writer *w)
{
	const struct function *function = NULL;
	const char *path = UNKNOWN;

	for (size_t i = 0; i < w->entries.count; i++) {
		const struct entry *entry = &w->entries.items[i];

		if (entry->function != function) {
			function = entry->function;
			path = function->declared.file ? function->declared.file : UNKNOWN;
			fputc('\n', w->file);
			put_function(w, function, false);
		}
		if (strcmp(entry->at.file, path))
			put_path(w, "fi", path = entry->at.file);
		if (entry->callee) {
			put_function(w, entry->callee, true);
			fprintf(w->file, "calls=%" PRIu64 " ", entry->calls);
			put_position(w, entry->callee->address, entry->callee->declared.line);
			fputc('\n', w->file);
		}
		put_position(w, entry->address, entry->at.line);
		fprintf(w->file, " %" PRIu64 "\n", entry->cost);
	}
}

static void put_header(const struct writer *w)
{
	static const char *const events[] = {
		[UNIT_NONE] = "Calls",    [UNIT_NANOSECONDS] = "Nanoseconds",
		[UNIT_CYCLES] = "Cycles", [UNIT_INSTRUCTIONS] = "Instructions",
		[UNIT_TICKS] = "Ticks",   [UNIT_SAMPLES] = "Samples",
	};
	uint64_t total = 0;

	for (size_t i = 0; i < w->entries.count; i++)
		total += w->entries.items[i].callee ? 0 : w->entries.items[i].cost;
	fprintf(w->file,
		"# callgrind format\nversion: 1\ncreator: fwtrace " FWTRACE_VERSION "\n"
		"positions: %sline\nevents: %s\nsummary: %" PRIu64 "\n",
		w->options->by_instruction ? "instr " : "", events[w->code->calls.unit], total);
}

int callgrind_write(FILE *file, const struct code_profile *code,
		    const struct callgrind_options *options)
{
	struct writer writer = { .file = file, .code = code, .options = options };
	int err = add_instructions(&writer);

	add_functions(&writer);
	/* The format has no call without a count, and samples give none. */
	if (code->calls.unit != UNIT_SAMPLES)
		add_calls(&writer);
	array_merge(&writer.entries, by_position, add_costs);
	if (!err && !writer.entries.count && !writer.out_of_memory)
		err = diag_fail(code->catalog->diag, ERR_EMPTY, "none of the selected code ran");
	writer.names = calloc(code->catalog->functions.count + 1, sizeof(*writer.names));
	if (!err && writer.names) {
		make_names_unique(&writer);
		put_header(&writer);
		put_entries(&writer);
		for (size_t id = 0; id < code->catalog->functions.count; id++)
			free(writer.names[id]);
	}
	if (!err && (!writer.names || writer.out_of_memory))
		err = diag_no_memory(code->catalog->diag);
	HASH_RELEASE(writer.objects, free);
	HASH_RELEASE(writer.files, free);
	HASH_RELEASE(writer.functions, free);
	free(writer.names);
	free(writer.entries.items);
	return err;
}
