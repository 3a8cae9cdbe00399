/* Totals for each source line, function and conditional branch, those that never ran included. */
#pragma once

#include "analysis/filter/selection.h"
#include "analysis/profile/lines/code_profile.h"

/* Each struct below starts with its source line, and their arrays are sorted by this. */
int source_line_compare(const void *left, const void *right);

struct line_count {
	struct source_line at;
	const struct function *function;
	/* How often its most executed instruction ran, summed over the copies of its function. */
	uint64_t count;
	uint64_t instructions, cost;
	const void *copy; /* the scope or symbol of one inlined copy or clone */
};

struct function_count {
	struct source_line at;
	const struct function *function;
	uint64_t calls; /* at least 1 if any of it ran, even where no call was seen */
};

struct branch_count {
	struct source_line at;
	const struct function *function;
	uint64_t order; /* by program, then address */
	uint64_t runs, taken;
};

/* The calls from one line to one function. */
struct call_count {
	struct source_line at;
	const struct function *callee;
	uint64_t calls, total;
};

struct file_counts {
	const char *path;
	struct line_count *lines;
	struct function_count *functions;
	struct branch_count *branches;
	const struct call_count *calls;
	size_t line_count, function_count, branch_count, call_count;
	uint64_t cost;
	bool ran;
};

struct line_profile {
	const struct code_profile *code;
	/*
	 * Function records give no branches, and one line for each instrumented function: its
	 * first, with its calls and its own cost.
	 */
	bool from_records;
	bool lists_uninstrumented; /* because no call of the entry hook was found in the code */
	ARRAY(struct file_counts) files; /* by path */
	uint64_t cost;                   /* of all the lines */

	ARRAY(struct line_count) lines;
	ARRAY(struct function_count) functions;
	ARRAY(struct branch_count) branches;
	ARRAY(struct call_count) calls;
};

/* It fails if no line is left. Free the result even after an error. */
int line_profile_build(struct line_profile *lines, const struct code_profile *code,
		       struct selection *selection);
/* The same, less the code of several functions that ran: it proves none of them. Notes which. */
int line_profile_build_coverage(struct line_profile *lines, const struct code_profile *code,
				struct selection *selection);
/* Gives the line that declares each function at least the count of its calls, as gcov does. */
int line_profile_add_declarations(struct line_profile *lines);
void line_profile_free(struct line_profile *lines);

/* NULL if the line has no code. */
const struct line_count *file_line(const struct file_counts *file, uint64_t line);
/* Sets `calls` to those that a line makes, and returns their number. */
size_t file_calls(const struct file_counts *file, uint64_t line, const struct call_count **calls);
