/* What the user asked to see, and which functions and tracks match it. */
#pragma once

#include "model/stacks.h"

enum pattern_kind {
	PATTERN_FUNCTION, /* only these, and what they call */
	PATTERN_HIDE,     /* not these, nor what they call */
	PATTERN_SOURCE,   /* only functions from these files or directories */
	PATTERN_TASK,     /* only these tasks and interrupts */
	PATTERN_STAGE,    /* only these boot stages */
	PATTERN_KINDS,
};

/* A name, or a shell pattern. */
struct pattern {
	enum pattern_kind kind;
	const char *text;
	bool matched;
};

/* The value of --from or --to. */
struct window_edge {
	bool given;
	bool is_time; /* in nanoseconds; else in whatever unit the capture has */
	uint64_t value;
};

/* All zero selects everything. */
struct selection {
	ARRAY(struct pattern) patterns;
	uint64_t depth;
	struct window_edge from, to;
	const char *span; /* only while a span of this name is open */
	bool has_cpu;
	uint64_t cpu;
};

bool selection_is_everything(const struct selection *selection);
bool selection_has(const struct selection *selection, enum pattern_kind kind);
/* Whether it has a filter that applies to calls only, and not to instructions. */
bool selection_chooses_calls(const struct selection *selection);

static inline bool selection_has_core(const struct selection *selection, const struct core *core)
{
	return !selection->has_cpu || core->number == selection->cpu;
}

/* Whether a pattern of that kind matches it. Those that do become `matched`. */
bool selection_matches_function(struct selection *selection, enum pattern_kind kind,
				const struct function *function);
bool selection_matches_track(struct selection *selection, const struct track *track);
/* True also if there is no --stage. */
bool selection_has_stage(struct selection *selection, const struct program *stage);
/* Whether the patterns select a function's own code. `file` is used if DWARF gives none. */
bool selection_lists(struct selection *selection, const struct function *function,
		     const char *file);

/* The option that gives such a pattern, such as "--hide". */
const char *pattern_option(enum pattern_kind kind);
bool pattern_matches(const char *pattern, const char *name);
