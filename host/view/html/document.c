/* Puts the page together: its markup, its data and its scripts. */
#include "base/quote.h"
#include "view/html/page.h"
#include "view/sampling.h"

#define INCLUDE(tag, path)                      \
	".ascii \"<" tag ">\\n\"\n"             \
	".incbin \"host/view/html/" path "\"\n" \
	".ascii \"</" tag ">\\n\"\n"
#define SCRIPT(name) INCLUDE("script", "script/" name ".js")

/* The scripts share one global scope, and each may use at once what those before it define. */
/* clang-format off */
__asm__(".pushsection .rodata\n"
	"page_style:\n"
	INCLUDE("style", "page.css")
	".byte 0\n"
	"page_scripts:\n"
	SCRIPT("data")
	SCRIPT("format")
	SCRIPT("dom")
	SCRIPT("links")
	SCRIPT("table")
	SCRIPT("cases")
	SCRIPT("crash")
	SCRIPT("summary")
	SCRIPT("flame")
	SCRIPT("functions")
	SCRIPT("coverage")
	SCRIPT("source")
	SCRIPT("panel")
	SCRIPT("lanes")
	SCRIPT("lanes_painter")
	SCRIPT("timeline")
	SCRIPT("timing")
	SCRIPT("console")
	SCRIPT("main")
	".byte 0\n"
	".popsection");
/* clang-format on */
extern const char page_style[] __attribute__((visibility("hidden")));
extern const char page_scripts[] __attribute__((visibility("hidden")));

/* The page may load nothing, and its scripts may not turn a string into markup or code. */
#define SECURITY_POLICY                                                               \
	"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; " \
	"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

static const struct report_options as_json = { .format = REPORT_JSON };

static bool has_time(const struct page *page)
{
	return page->events->unit && page->events->unit != UNIT_SAMPLES;
}

static int need_time(const struct page *page)
{
	const struct events *events = page->events;

	if (has_time(page))
		return 0;
	return events->unit ? fail_with_only_samples(events, "a timeline") :
			      fail_without_time(events, "a timeline");
}

static int write_info(struct json *json, struct page *page, const struct page_options *options)
{
	(void)page;
	info_write_json(json->file, options->info);
	return 0;
}

static int write_stages(struct json *json, struct page *page, const struct page_options *options)
{
	(void)options;
	if (!page->events->catalog->has_stages)
		return ERR_EMPTY;
	breakdown_write(json->file, &page->stages, "stage", &as_json);
	return 0;
}

static struct schedule_view view_into(const struct json *json, const struct page *page)
{
	return (struct schedule_view){ json->file, &page->schedule, page->schedule_view.selection };
}

static int write_tasks(struct json *json, struct page *page, const struct page_options *options)
{
	const struct schedule_view view = view_into(json, page);

	(void)options;
	return page->events->unit ? task_report_write(&view, &as_json) : ERR_EMPTY;
}

static int write_objects(struct json *json, struct page *page, const struct page_options *options)
{
	const struct schedule_view view = view_into(json, page);

	(void)options;
	return need_time(page) ?: object_report_write(&view, &as_json);
}

static int write_timing(struct json *json, struct page *page, const struct page_options *options)
{
	struct timing_report report = { .view = view_into(json, page) };
	int err = need_time(page) ?: timing_report_collect(&report);

	(void)options;
	if (!err)
		timing_report_write_json(&report);
	free(report.rows.items);
	return err;
}

static int write_lanes(struct json *json, struct page *page, const struct page_options *options)
{
	int err = need_time(page);

	(void)options;
	if (!err)
		lanes_write(&page->lanes, json);
	return err;
}

static int write_journal(struct json *json, struct page *page, const struct page_options *options)
{
	(void)options;
	journal_write(&page->journal, json);
	return 0;
}

/* `info` leaves the causes in instruction trace to its table of sources. This has them all. */
static void write_losses(struct json *json, const struct losses *losses)
{
	json_begin(json, "losses", '[', JSON_LINES);
	for (size_t i = 0; i < losses->cause_count; i++) {
		enum gap_cause cause = losses->causes[i];

		json_begin(json, NULL, '{', JSON_INLINE);
		json_string(json, "cause", gap_cause_text(cause));
		json_number(json, "gaps", losses->of[cause].gaps);
		json_number(json, "calls_lost", losses->of[cause].calls_lost);
		json_number(json, "first_line", losses->of[cause].first_line);
		json_end(json);
	}
	json_end(json);
}

static void write_filters(struct json *json, const struct selection *selection)
{
	json_begin(json, "filters", '{', JSON_INLINE);
	json_begin(json, "patterns", '[', JSON_INLINE);
	for (size_t i = 0; i < selection->patterns.count; i++) {
		json_begin(json, NULL, '[', JSON_INLINE);
		json_string(json, NULL, pattern_option(selection->patterns.items[i].kind));
		json_string(json, NULL, selection->patterns.items[i].text);
		json_end(json);
	}
	json_end(json);
	if (selection->span)
		json_string(json, "span", selection->span);
	if (selection->depth)
		json_number(json, "depth", selection->depth);
	if (selection->has_cpu)
		json_number(json, "cpu", selection->cpu);
	if (selection->from.given)
		json_number(json, "from", selection->from.value);
	if (selection->to.given)
		json_number(json, "to", selection->to.value);
	json_literal(json, "choose_calls", selection_chooses_calls(selection) ? "true" : "false");
	json_end(json);
}

static int write_about(struct json *json, struct page *page, const struct page_options *options)
{
	const struct events *events = page->events;

	json_begin(json, NULL, '{', JSON_LINES);
	json_string(json, "title", options->title);
	json_string(json, "capture", events->capture);
	json_word(json, "version", FWTRACE_VERSION);
	if (events->unit == UNIT_SAMPLES)
		json_fixed(json, "margin",
			   (uint64_t)(10 * sampling_margin_max(page->code.calls.all_cost) + 0.5),
			   1);
	write_filters(json, page->schedule_view.selection);
	write_losses(json, &events->losses);
	json_begin(json, "notes", '[', JSON_LINES);
	for (size_t i = 0; i < options->notes->list.count; i++)
		json_string(json, NULL, options->notes->list.items[i]);
	json_end(json);
	json_number(json, "notes_left_out", options->notes->left_out);
	string_table_write(&page->strings, json, "strings");
	json_end(json);
	return page->strings.ran_out_of_memory ? ERR_MEMORY : 0;
}

/*
 * The order matters. The call graph needs the catalog as the profile saw it, "sources" adds the
 * functions that never ran to it, and "about" has the strings and notes of all the others.
 */
static const struct {
	const char *key;
	page_part_fn *write;
} parts[] = {
	{ "info", write_info },
	{ "stages", write_stages },
	{ "tasks", write_tasks },
	{ "objects", write_objects },
	{ "timing", write_timing },
	{ "lanes", write_lanes },
	{ "journal", write_journal },
	{ "flame", page_write_flame },
	{ "calls", page_write_calls },
	{ "sources", page_write_sources },
	{ "functions", page_write_functions },
	{ "about", write_about },
};

static int write_data(FILE *file, struct page *page, const struct page_options *options)
{
	struct diag *diag = page->events->diag;
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(parts); i++) {
		struct json json = { .file = file, .compact = true };

		fprintf(file, "%c\"%s\":", i ? ',' : '{', parts[i].key);
		err = parts[i].write(&json, page, options);
		if (err == ERR_EMPTY) {
			quote_json(file, diag->error);
			diag->error[0] = '\0';
			err = 0;
		}
	}
	fputs("}\n", file);
	return err;
}

/* In JSON a "<" can only be inside a string. Without any, no text can end the script element. */
static void write_without_tags(FILE *file, const char *json)
{
	for (; *json; json++)
		if (*json == '<')
			fputs_unlocked("\\u003c", file);
		else
			fputc_unlocked(*json, file);
}

int page_write(FILE *file, struct page *page, const struct page_options *options)
{
	char *data = NULL;
	size_t size;
	FILE *memory = open_memstream(&data, &size);
	int err = memory ? write_data(memory, page, options) : ERR_MEMORY;

	if (memory && (ferror(memory) | fclose(memory)) && !err)
		err = ERR_MEMORY;
	if (!err) {
		fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		      "<meta http-equiv=\"Content-Security-Policy\" content=\"" SECURITY_POLICY
		      "\">\n"
		      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		      "<title>",
		      file);
		escape_xml(file, options->title);
		fprintf(file,
			" - fwtrace</title>\n%s</head>\n<body>\n"
			"<noscript>This page draws itself with JavaScript, which is switched off.</noscript>\n"
			"<script type=\"application/json\" id=\"data\">\n",
			page_style);
		write_without_tags(file, data);
		fprintf(file, "</script>\n%s</body>\n</html>\n", page_scripts);
	}
	free(data);
	return err;
}
