/* The page's source lines, with their costs and coverage. Only the lines of functions go in. */
#include "view/html/page.h"
#include "view/lines/views.h"

/* Once this much source text is in, functions that never ran get none. */
#define UNREACHED_BYTES_MAX ((size_t)1 << 20)
/* How far past a function's last line with code its closing brace is looked for. */
#define TAIL_LINES_MAX 400
/* Generated tables can be one very long line. */
#define LINE_BYTES_MAX 400

struct writer {
	struct json *json;
	const struct page *page;
	const struct page_options *options;
	bool lists_unreached; /* the capture can show which lines never ran */
	size_t unreached_bytes;

	const struct file_counts *file;
	struct source_text text;
	struct source_problems problems;
	ARRAY(unsigned int)
	last_lines; /* by function ID: the last in this file that has its code */
	ARRAY(struct line_range) ranges;
};

struct line_range {
	unsigned int first, last;
};

static bool find_last_lines(struct writer *w, size_t function_count)
{
	const struct file_counts *file = w->file;

	if (!array_reserve(&w->last_lines, function_count))
		return false;
	for (size_t i = 0; i < file->function_count; i++)
		w->last_lines.items[file->functions[i].function->id] = 0;
	for (size_t i = 0; i < file->line_count; i++)
		w->last_lines.items[file->lines[i].function->id] = file->lines[i].at.line;
	return true;
}

/*
 * DWARF does not say where a function's text ends. It is taken to go on past its last known line up
 * to a brace in the first column, but not into the next function.
 */
static struct line_range range_of(const struct writer *w, size_t index)
{
	const struct file_counts *file = w->file;
	const struct function_count *function = &file->functions[index];
	unsigned int first = function->at.line, next = UINT_MAX;
	unsigned int last = MAX(first, w->last_lines.items[function->function->id]);

	for (size_t i = index + 1; next == UINT_MAX && i < file->function_count; i++)
		if (file->functions[i].at.line > last)
			next = file->functions[i].at.line;
	for (size_t i = 0; i < file->call_count; i++)
		if (file->calls[i].at.line > last && file->calls[i].at.line < next)
			last = file->calls[i].at.line;
	for (unsigned int tail = 0; tail < TAIL_LINES_MAX && last + 1 < next; tail++, last++)
		if (!source_text_line(&w->text, last + 1) ||
		    source_text_line(&w->text, last)[0] == '}')
			break;
	return (struct line_range){ first, last };
}

/* A backtrace, or a sample's stack, can show a function of which no call was seen. */
static bool is_known_to_run(const struct page *page, const struct function_count *counted)
{
	return counted->calls || code_profile_cost(&page->code, counted->function)->seen ||
	       journal_has_in_backtrace(&page->journal, counted->function);
}

static bool has_function_known_to_run(const struct page *page, const struct file_counts *file)
{
	for (size_t i = 0; i < file->function_count; i++)
		if (is_known_to_run(page, &file->functions[i]))
			return true;
	return false;
}

static bool is_listed(struct writer *w, const struct function_count *function,
		      struct line_range range)
{
	if (is_known_to_run(w->page, function))
		return true;
	if (!w->lists_unreached || w->unreached_bytes > UNREACHED_BYTES_MAX)
		return false;
	for (size_t line = range.first; line <= range.last && source_text_line(&w->text, line);
	     line++)
		w->unreached_bytes += strlen(source_text_line(&w->text, line));
	w->unreached_bytes += (size_t)(range.last - range.first) * sizeof("[1234,\"\",0,0],");
	return true;
}

static bool write_functions(struct writer *w)
{
	const struct file_counts *file = w->file;
	bool ok = true;

	w->ranges.count = 0;
	json_begin(w->json, "functions", '[', JSON_INLINE);
	for (size_t i = 0; ok && i < file->function_count; i++) {
		const struct function_count *function = &file->functions[i];
		const struct line_range range = range_of(w, i);
		bool listed = is_listed(w, function, range);

		json_begin(w->json, NULL, '[', JSON_INLINE);
		json_number(w->json, NULL, function->function->id);
		json_number(w->json, NULL, function->calls);
		json_number(w->json, NULL, range.first);
		json_number(w->json, NULL, listed ? range.last : 0);
		json_end(w->json);
		ok = !listed || array_push(&w->ranges, range);
	}
	json_end(w->json);
	return ok;
}

static bool is_in_ranges(const struct writer *w, unsigned int line)
{
	for (size_t i = 0; i < w->ranges.count; i++)
		if (w->ranges.items[i].first <= line && line <= w->ranges.items[i].last)
			return true;
	return false;
}

static void write_text(const struct writer *w)
{
	char cut[LINE_BYTES_MAX + 1];
	const char *text;

	json_begin(w->json, "text", '[', JSON_INLINE);
	for (unsigned int line = 1; (text = source_text_line(&w->text, line)); line++) {
		if (!is_in_ranges(w, line))
			continue;
		cut[0] = '\0';
		message_append(cut, sizeof(cut), "", "%s", text);
		json_begin(w->json, NULL, '[', JSON_INLINE);
		json_number(w->json, NULL, line);
		json_string(w->json, NULL, cut);
		json_end(w->json);
	}
	json_end(w->json);
}

/* Writes a row of numbers, the first of which is a line, if the page lists that line. */
#define WRITE_ROW(w, ...)                               \
	write_row(w, (const uint64_t[]){ __VA_ARGS__ }, \
		  ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

static void write_row(const struct writer *w, const uint64_t *values, size_t count)
{
	if (!is_in_ranges(w, values[0]))
		return;
	json_begin(w->json, NULL, '[', JSON_INLINE);
	for (size_t i = 0; i < count; i++)
		json_number(w->json, NULL, values[i]);
	json_end(w->json);
}

static void write_counts(const struct writer *w)
{
	const struct file_counts *file = w->file;

	json_begin(w->json, "lines", '[', JSON_INLINE);
	for (size_t i = 0; i < file->line_count; i++)
		WRITE_ROW(w, file->lines[i].at.line, file->lines[i].count, file->lines[i].cost);
	json_end(w->json);
	json_begin(w->json, "branches", '[', JSON_INLINE);
	for (size_t i = 0; w->lists_unreached && i < file->branch_count; i++)
		WRITE_ROW(w, file->branches[i].at.line, file->branches[i].runs,
			  file->branches[i].taken);
	json_end(w->json);
	json_begin(w->json, "calls", '[', JSON_INLINE);
	for (size_t i = 0; i < file->call_count; i++) {
		const struct call_count *call = &file->calls[i];

		WRITE_ROW(w, call->at.line, call->callee->id, call->calls, call->total);
	}
	json_end(w->json);
}

static void write_coverage_part(struct json *json, const char *key, struct coverage_part part)
{
	json_begin(json, key, '[', JSON_INLINE);
	json_number(json, NULL, part.hit);
	json_number(json, NULL, part.found);
	json_end(json);
}

static void write_coverage(const struct writer *w)
{
	struct coverage_totals totals = { 0 };

	coverage_add_file(&totals, w->file);
	json_begin(w->json, "coverage", '{', JSON_INLINE);
	write_coverage_part(w->json, "lines", totals.lines);
	write_coverage_part(w->json, "functions", totals.functions);
	write_coverage_part(w->json, "branches", totals.branches);
	json_end(w->json);
}

static int write_file(struct writer *w, struct page *page, bool has_coverage)
{
	char buffer[PATH_MAX];
	const char *path = source_path_remap(w->options->paths, w->file->path, buffer);
	bool is_found = source_check(&w->problems, w->file, path);

	if ((!w->options->without_source && source_text_read(&w->text, path)) ||
	    !find_last_lines(w, page->events->catalog->functions.count))
		return ERR_MEMORY;
	json_begin(w->json, NULL, '{', JSON_INLINE);
	json_number(w->json, "path", string_table_add(&page->strings, w->file->path));
	json_literal(w->json, "found", is_found ? "true" : "false");
	if (has_coverage)
		write_coverage(w);
	if (!write_functions(w))
		return ERR_MEMORY;
	write_text(w);
	write_counts(w);
	json_end(w->json);
	return 0;
}

/* Why the capture cannot tell what never ran; NULL if it can. */
static const char *coverage_obstacle(const struct page *page)
{
	const struct selection *filters = page->schedule_view.selection;
	bool drops_listed_calls =
		filters->depth || filters->span || selection_has(filters, PATTERN_FUNCTION) ||
		selection_has(filters, PATTERN_HIDE) || selection_has(filters, PATTERN_TASK);

	if (page->events->unit == UNIT_SAMPLES)
		return "Samples miss what ran between them";
	/* Instructions pass those filters. */
	if (drops_listed_calls && !page->code.instructions.count)
		return "The filters leave calls out";
	return page->events->threshold.ns ? "The firmware kept only its longer calls" : NULL;
}

static int write_files(struct json *json, struct page *page, const struct page_options *options,
		       const struct line_profile *lines)
{
	const char *obstacle = coverage_obstacle(page);
	struct writer w = { .json = json,
			    .page = page,
			    .options = options,
			    .lists_unreached = !obstacle && !lines->from_records };
	int err = 0;

	json_begin(json, NULL, '{', JSON_INLINE);
	if (lines->lists_uninstrumented)
		json_literal(json, "lists_uninstrumented", "true");
	json_literal(json, "from_records", lines->from_records ? "true" : "false");
	json_literal(json, "without_text", options->without_source ? "true" : "false");
	if (obstacle)
		json_string(json, "no_coverage", obstacle);
	json_begin(json, "files", '[', JSON_LINES);
	for (size_t i = 0; !err && i < lines->files.count; i++) {
		w.file = &lines->files.items[i];
		if (!obstacle || has_function_known_to_run(page, w.file))
			err = write_file(&w, page, !obstacle);
	}
	json_end(json);
	json_end(json);
	if (!options->without_source)
		source_note_problems(&w.problems, "the page has no text for it",
				     page->events->diag);
	source_text_free(&w.text);
	free(w.last_lines.items);
	free(w.ranges.items);
	return err;
}

static bool has_image(const struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->programs.count; i++)
		if (catalog->programs.items[i]->image)
			return true;
	return false;
}

int page_write_sources(struct json *json, struct page *page, const struct page_options *options)
{
	const struct selection *filters = page->schedule_view.selection;
	struct selection listed = { 0 };
	struct line_profile lines = { 0 };
	int err = 0;

	if (!has_image(page->events->catalog))
		return diag_fail(page->events->diag, ERR_EMPTY,
				 "no ELF was given; -e names one, which must be built with -g");
	/* The other patterns select the callees of a function too, wherever their code is. */
	for (size_t i = 0; !err && i < filters->patterns.count; i++) {
		const struct pattern *pattern = &filters->patterns.items[i];

		if ((pattern->kind == PATTERN_STAGE || pattern->kind == PATTERN_SOURCE) &&
		    !array_push(&listed.patterns, *pattern))
			err = ERR_MEMORY;
	}
	if (!err && coverage_obstacle(page))
		err = line_profile_build(&lines, &page->code, &listed);
	else if (!err)
		err = line_profile_build_coverage(&lines, &page->code, &listed) ?:
			      line_profile_add_declarations(&lines);
	if (!err)
		err = write_files(json, page, options, &lines);
	line_profile_free(&lines);
	free(listed.patterns.items);
	return err;
}
