/* Learns from coreboot's own messages where its ramstage was loaded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
struct coreboot_watch {
	uint64_t offset;       /* the ramstage's */
	bool ramstage_running; /* the caller also sets it at each record */

	uint64_t last_loaded;
	char line[256]; /* the end of the current line */
	size_t line_size;
};

/* Takes the log's ordinary text, split anywhere. */
void coreboot_watch_text(struct coreboot_watch *watch, const char *text, size_t size);
