/* Reads the load offset of coreboot's ramstage from coreboot's own console messages. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is the state at the start of a log. */
struct coreboot_log {
	uint64_t offset;       /* the ramstage's load offset */
	bool ramstage_running; /* set by its banner, and by the caller at each record */

	uint64_t last_loaded; /* the offset in the latest loader message */
	char line[256];       /* the end of the current line */
	size_t line_size;
};

/* Takes the log's ordinary text, split anywhere. */
void coreboot_log_feed(struct coreboot_log *log, const char *text, size_t size);
