#include "records/coreboot.h"

#include <ctype.h>

#include "base/text.h"
#include "base/util.h"

#define LOADED "relocs.offsetvalueof0x"

/* Leaves only what is printed, in lower case and without blanks. */
static char *squeeze(char *line, size_t size)
{
	char *start = text_clean(line, size), *out = start;

	for (const char *in = start; *in; in++)
		if (!isblank((unsigned char)*in))
			*out++ = (char)tolower((unsigned char)*in);
	*out = '\0';
	return start;
}

/*
 * The loader prints the same message for postcar, before the ramstage, and for SMM and the APs'
 * start-up code after it. The ramstage logs records before its banner, so until it is known to
 * be running, the latest offset is taken for its own.
 */
static void read_line(struct coreboot_watch *watch)
{
	const char *line = squeeze(watch->line, watch->line_size);
	const char *loaded = strstr(line, LOADED), *banner = strstr(line, "starting");

	if (loaded) {
		watch->last_loaded = strtoull(loaded + strlen(LOADED), NULL, 16);
		if (!watch->ramstage_running)
			watch->offset = watch->last_loaded;
	} else if (banner && strstr(line, "ramstagestarting")) {
		watch->offset = watch->last_loaded;
		watch->ramstage_running = true;
	} else if (banner &&
		   (strstr(line, "romstagestarting") || strstr(line, "bootblockstarting"))) {
		watch->offset = watch->last_loaded = 0;
		watch->ramstage_running = false;
	}
}

void coreboot_watch_text(struct coreboot_watch *watch, const char *text, size_t size)
{
	const size_t half = sizeof(watch->line) / 2;

	for (size_t i = 0; i < size; i++) {
		if (text[i] == '\n' || text[i] == '\r') {
			if (watch->line_size)
				read_line(watch);
			watch->line_size = 0;
			continue;
		}
		if (watch->line_size == sizeof(watch->line) - 1) {
			watch->line_size -= half;
			memmove(watch->line, watch->line + half, watch->line_size);
		}
		watch->line[watch->line_size++] = text[i];
	}
}
