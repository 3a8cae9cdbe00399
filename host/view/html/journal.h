/* The events of a page that have no duration: console text, marks, gaps and crashes. */
#pragma once

#include "view/console_lines.h"
#include "view/html/excerpt.h"

#define JOURNAL_CRASHES_MAX 8

struct journal {
	struct console_lines console;
	/* Each has its own limit, so that a flood of one does not push out the other. */
	struct excerpt text, marks;
	uint64_t now; /* the caller keeps this up: events that have no time are filed under it */

	ARRAY(struct kept_crash) crashes; /* the first ones */
	uint64_t crash_count;
};

/* The journal must not move afterwards. */
void journal_init(struct journal *journal);
/* These return 0 or ERR_MEMORY. */
int journal_add(struct journal *journal, const struct point *point);
int journal_finish(struct journal *journal);
/* Adds the times of the crashes. False if memory ran out. */
bool journal_find_crashes(const struct journal *journal, struct focuses *focuses);
bool journal_has_in_backtrace(const struct journal *journal, const struct function *function);
void journal_write(const struct journal *journal, struct json *json);
void journal_free(struct journal *journal);
