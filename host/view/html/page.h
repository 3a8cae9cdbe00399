/*
 * `fwtrace html`: one page that shows a whole capture. Its sink feeds the analyses of the other
 * views side by side. Their results go into the page as JSON, which the files in script/ draw.
 */
#pragma once

#include "view/flame/flame.h"
#include "view/html/journal.h"
#include "view/html/lanes.h"
#include "view/lines/sources.h"

enum page_sink {
	PAGE_PROFILE,
	PAGE_STACKS,
	PAGE_STAGES,
	PAGE_SCHEDULE,
	PAGE_SINKS,
};

/* Text records need the pipeline's `nests_records`, and console text its `places_text`. */
struct page {
	const struct events *events;
	struct code_profile code;
	struct stack_tree stacks;
	struct breakdown stages;
	struct schedule schedule;
	struct schedule_view schedule_view;
	struct event_sink sinks[PAGE_SINKS];

	struct string_table strings;
	struct lanes lanes;
	struct journal journal;
	bool has_only_counts; /* of calls, which give no stacks */
};

/* `selection` is that of the filters. The page must not move afterwards. */
void page_init(struct page *page, const struct events *events, struct selection *selection,
	       struct diag *diag);
struct event_sink page_sink(struct page *page);
/* Call it after the capture, and after finishing `code`. */
int page_finish(struct page *page);
void page_free(struct page *page);

struct page_options {
	const char *title;
	const struct info *info;
	const struct path_remaps *paths;
	bool without_source;
	/* What the run has said on standard error. Writing the page may add more. */
	const struct page_notes *notes;
};

struct page_notes {
	ARRAY(char *) list;
	uint64_t left_out;
};

/* The tracks and cores must still exist. */
int page_write(FILE *file, struct page *page, const struct page_options *options);

/*
 * Internal. Each writes one member of the page's data, as script/data.js describes it. ERR_EMPTY,
 * with nothing written, means that the capture cannot tell, and the page then gives the reason.
 */
typedef int page_part_fn(struct json *json, struct page *page, const struct page_options *options);
page_part_fn page_write_functions, page_write_calls, page_write_flame, page_write_sources;
