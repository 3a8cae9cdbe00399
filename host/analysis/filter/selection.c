#include "analysis/filter/selection.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

bool selection_is_everything(const struct selection *selection)
{
	return !selection->patterns.count && !selection->depth && !selection->from.given &&
	       !selection->to.given && !selection->span && !selection->has_cpu;
}

bool selection_has(const struct selection *selection, enum pattern_kind kind)
{
	for (size_t i = 0; i < selection->patterns.count; i++)
		if (selection->patterns.items[i].kind == kind)
			return true;
	return false;
}

bool selection_chooses_calls(const struct selection *selection)
{
	for (size_t i = 0; i < selection->patterns.count; i++)
		if (selection->patterns.items[i].kind != PATTERN_STAGE)
			return true;
	return selection->depth || selection->span;
}

const char *pattern_option(enum pattern_kind kind)
{
	static const char *const options[] = { [PATTERN_FUNCTION] = "--function",
					       [PATTERN_HIDE] = "--hide",
					       [PATTERN_SOURCE] = "--source",
					       [PATTERN_TASK] = "--task",
					       [PATTERN_STAGE] = "--stage" };

	return options[kind];
}

/* The plain comparison is for names such as operator[]. */
bool pattern_matches(const char *pattern, const char *name)
{
	return name && (!strcmp(pattern, name) || !fnmatch(pattern, name, 0));
}

/* Any run of whole components will do: "i2c.c", "drivers", "drivers/" and "src/drivers". */
static bool matches_path(const char *pattern, const char *path)
{
	size_t size;

	while (!strncmp(pattern, "./", 2))
		pattern += 2;
	size = strlen(pattern);
	while (path) {
		bool is_directory =
			size && pattern[size - 1] == '/' && !strncmp(pattern, path, size);

		if (is_directory || !strcmp(pattern, path) ||
		    !fnmatch(pattern, path, FNM_LEADING_DIR))
			return true;
		path = strchr(path, '/');
		path = path ? path + 1 : NULL;
	}
	return false;
}

/* An image's paths have forward slashes, wherever it was built. */
static bool matches_source(const char *pattern, const char *path)
{
	char forward[PATH_MAX];

	snprintf(forward, sizeof(forward), "%s", pattern);
	for (char *slash = forward; (slash = strchr(slash, '\\'));)
		*slash = '/';
	return matches_path(pattern, path) || matches_path(forward, path);
}

static bool matches_any(struct selection *selection, enum pattern_kind kind, const char *name)
{
	bool any = false;

	for (size_t i = 0; i < selection->patterns.count; i++) {
		struct pattern *pattern = &selection->patterns.items[i];

		if (pattern->kind == kind &&
		    (kind == PATTERN_SOURCE ? matches_source : pattern_matches)(pattern->text,
										name))
			any = pattern->matched = true;
	}
	return any;
}

bool selection_matches_function(struct selection *selection, enum pattern_kind kind,
				const struct function *function)
{
	if (kind == PATTERN_SOURCE)
		return matches_any(selection, kind, function->declared.file);

	bool any = false;

	for (size_t i = 0; i < selection->patterns.count; i++) {
		struct pattern *pattern = &selection->patterns.items[i];

		if (pattern->kind == kind &&
		    function_has_name(function, pattern->text, pattern_matches))
			any = pattern->matched = true;
	}
	return any;
}

bool selection_matches_track(struct selection *selection, const struct track *track)
{
	return matches_any(selection, PATTERN_TASK, track->name);
}

bool selection_has_stage(struct selection *selection, const struct program *stage)
{
	return !selection_has(selection, PATTERN_STAGE) ||
	       matches_any(selection, PATTERN_STAGE, stage->name) ||
	       (stage->image &&
		matches_any(selection, PATTERN_STAGE, basename(stage->image->path)));
}

bool selection_lists(struct selection *selection, const struct function *function, const char *file)
{
	struct function placed = *function;

	if (!placed.declared.file)
		placed.declared.file = file;

	bool named = selection_matches_function(selection, PATTERN_FUNCTION, &placed);
	bool in_source = selection_matches_function(selection, PATTERN_SOURCE, &placed);

	return selection_has_stage(selection, function->program) &&
	       !selection_matches_function(selection, PATTERN_HIDE, &placed) &&
	       (named || !selection_has(selection, PATTERN_FUNCTION)) &&
	       (in_source || !selection_has(selection, PATTERN_SOURCE));
}
