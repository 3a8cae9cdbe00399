#include "decode/records/coreboot.h"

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

/* Of a long line only the end is kept. */
static void add_to_line(struct coreboot_watch *watch, const char *text, size_t size)
{
	size_t room = sizeof(watch->line) - 1;
	size_t added = MIN(size, room), kept = MIN(watch->line_size, room - added);

	memmove(watch->line, watch->line + watch->line_size - kept, kept);
	memcpy(watch->line + kept, text + size - added, added);
	watch->line_size = kept + added;
}

void coreboot_watch_text(struct coreboot_watch *watch, const char *text, size_t size)
{
	for (size_t at = 0; at < size; at++) {
		size_t length = text_line_length(text + at, size - at);

		add_to_line(watch, text + at, length);
		at += length;
		if (at < size && watch->line_size) {
			read_line(watch);
			watch->line_size = 0;
		}
	}
}
