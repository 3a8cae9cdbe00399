/*
 * Remembers the wire lines of one stream and core, to tell a line that is repeated, as in an
 * overlapping paste, from one that only has the same number, as a second board's has.
 */
#pragma once

#include "capture/log/line_hashes.h"

enum line_verdict {
	LINE_NEW,
	LINE_REPEATED,
	LINE_FOREIGN, /* other content than the latest line, which had this number */
	LINE_REWOUND, /* other content than an older line: a second board, or an unseen reboot */
};

/* All zero is empty. Free `hashes.items` when done. */
struct line_history {
	struct line_hashes hashes;
	uint64_t first, next; /* this boot's lines, as indices: numbers that do not wrap */
	uint32_t calls;       /* before the latest new line */
	bool announced;       /* the boot began with a start notice */

	/* The repeated lines since the latest new one. */
	bool repeating;
	uint16_t next_repeat;
	uint64_t doubtful_line; /* the first, if they may be no repeats after all; else 0 */
	bool from_start;        /* they began with the boot's first line */
};

/*
 * `calls` is the line's count of earlier calls. Sets `*missing` to how many numbers the line skips.
 * Returns an enum line_verdict, or ERR_MEMORY.
 */
int line_history_judge(struct line_history *history, const struct console_item *item,
		       uint32_t calls, unsigned int *missing);

/* Starts another boot. `announced` is whether a start notice says so. */
void line_history_restart(struct line_history *history, bool announced);
