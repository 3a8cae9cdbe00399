#include "fwtrace/line_views.h"

struct path_remaps source_remaps;
struct selection source_selection;

static const char *add_pattern(void *kind, const char *value)
{
	return array_push(&source_selection.patterns,
			  (struct pattern){ .kind = *(enum pattern_kind *)kind, .text = value }) ?
		       NULL :
		       "fewer values";
}

const char *source_add_remap(void *target, const char *value)
{
	struct path_remaps *remaps = target;
	const char *equals = strchr(value, '=');

	return equals && equals > value && equals[1] &&
			       array_push(&remaps->list, (struct path_remap){ value, equals + 1,
									      equals - value }) ?
		       NULL :
		       "OLD=NEW, two directories";
}

const struct cli_option source_options[] = {
	{ "function", 0, "PATTERN", "only the lines of these functions; repeatable", add_pattern,
	  &(enum pattern_kind){ PATTERN_FUNCTION } },
	{ "hide", 0, "PATTERN", "not the lines of these functions; repeatable", add_pattern,
	  &(enum pattern_kind){ PATTERN_HIDE } },
	{ "source", 0, "PATTERN", "only functions from these files or directories; repeatable",
	  add_pattern, &(enum pattern_kind){ PATTERN_SOURCE } },
	{ "stage", 0, "PATTERN", "only the code of these boot stages; repeatable", add_pattern,
	  &(enum pattern_kind){ PATTERN_STAGE } },
	REMAP_OPTION,
	{ 0 },
};

/* An image that never ran has lines to list too. */
static int add_programs(struct catalog *catalog, const struct address_map *images)
{
	struct program *program;
	int err = 0;

	for (size_t i = 0; !err && i < images->mappings.count; i++)
		err = catalog_program(catalog, images->mappings.items[i].image, NULL, &program);
	return err;
}

/* A snapshot holds its own code, so it decodes even with the wrong ELF. This catches that. */
static int check_images(const struct code_profile *code)
{
	for (size_t i = 0; i < code->instructions.count; i++)
		if (code->instructions.items[i].program->image)
			return 0;
	return code->instructions.count ?
		       diag_fail(
			       &cli_diag, ERR_EMPTY,
			       "none of the code that ran is in the image; is it the right one?") :
		       0;
}

static void note_unmatched_patterns(void)
{
	for (size_t i = 0; i < source_selection.patterns.count; i++) {
		const struct pattern *pattern = &source_selection.patterns.items[i];

		if (!pattern->matched)
			diag_note(&cli_diag, "%s '%s' matches nothing",
				  pattern_option(pattern->kind), pattern->text);
	}
}

int line_view_finish(struct code_profile *code, struct pipeline *pipeline)
{
	int err = add_programs(&pipeline->catalog, pipeline->options.capture.images);

	return err ? err :
		     code_profile_finish(code, &pipeline->events,
					 pipeline->options.execution.real_frames_only);
}

int line_view_run(struct analysis_needs needs, int count, char **captures,
		  int (*write)(FILE *file, const struct code_profile *code))
{
	struct code_profile code = { .range_counts.diag = &cli_diag };
	const struct event_sink sink = code_profile_sink(&code, !needs.instructions);
	struct pipeline pipeline;
	struct output output;

	/* --from and --to are in the unit that the other views show. */
	needs.counts_only &= !filter_selection.from.given && !filter_selection.to.given;

	int err = analysis_run(&pipeline, &sink, needs, count, captures);

	if (!err)
		err = line_view_finish(&code, &pipeline);
	if (!err && needs.image)
		err = check_images(&code);
	if (!err)
		err = result_open(&output);
	if (!err) {
		err = output_close(&output, write(output.file, &code));
		note_unmatched_patterns();
	}
	code_profile_free(&code);
	pipeline_free(&pipeline);
	return err;
}

void line_view_note_records(const char *what)
{
	diag_note(&cli_diag,
		  "function records give only %s; CONFIG_TRACE_ETM=y records every instruction",
		  what);
}
