/* The views of a finished profile. */
#pragma once

#include <stdio.h>

#include "analysis/profile/breakdown.h"
#include "analysis/profile/call_graph.h"
#include "analysis/profile/profile.h"
#include "base/json.h"
#include "model/instruction_trace.h"

/* The table of functions. */
enum report_format {
	REPORT_TEXT,
	REPORT_JSON,
	REPORT_CSV,
};

enum report_order {
	ORDER_SELF, /* by calls where there is no cost */
	ORDER_TOTAL,
	ORDER_CALLS,
	ORDER_NAME,
};

struct report_options {
	enum report_format format;
	enum report_order order;
	bool order_given;
	bool by_file;       /* a row for each source file, with no totals: those would overlap */
	uint64_t most_rows; /* 0 for all */
};

/* Returns 0 or ERR_MEMORY. */
int report_write(FILE *file, const struct profile *profile, const struct report_options *options);

/* The first line of a report, and the blank one after it. */
void report_write_totals(FILE *file, uint64_t calls, uint64_t cost, enum cost_unit unit);

/* `subject` is what a part is, such as "stage". If an order was given, this sorts the parts. */
void breakdown_write(FILE *file, struct breakdown *breakdown, const char *subject,
		     const struct report_options *options);

/*
 * For --noisy: lists the small, often-called functions that fill a trace, and the compiler flag
 * that leaves them out. Returns 0 or ERR_MEMORY.
 */
int noisy_write(FILE *file, const struct profile *profile);

/* The call graph. `all_arrows` also draws those to functions that are called from everywhere. */
void graph_write_dot(FILE *file, const struct call_graph *graph, bool all_arrows);
void graph_write_json(FILE *file, const struct call_graph *graph);

/* Whether the profile has anything for a program's gmon.out, the file that GNU gprof reads. */
bool gmon_has_data(const struct profile *profile, const struct program *program);

/* Writes one program's part, and notes what gprof will get wrong. Returns 0 or ERR_MEMORY. */
int gmon_write(FILE *file, const struct profile *profile, const struct program *program,
	       struct diag *diag);
/* If gprof would refuse the image, which may be NULL, gives a command that reads `path` with it. */
void gmon_note_missing_text(const struct image *image, const char *path, struct diag *diag);

/* What a capture holds, its totals and its losses. */
struct info {
	const struct profile *profile;
	const struct events *events;
	const struct stacks *stacks;
	const char *capture_kind;
	uint64_t log_size; /* in bytes; 0 unless it is a console log */
	const struct trace_totals *trace;
	bool has_trace;
};

void info_write_text(FILE *file, const struct info *info);
void info_write_json(FILE *file, const struct info *info);

/* The last part of the text: a table of the trace sources and their totals. */
void source_table_write(FILE *file, const struct trace_totals *totals);
/* The same as the member "sources". */
void source_table_write_json(struct json *json, const struct trace_totals *totals);
