#include "decode/records/coreboot.h"

#include <ctype.h>

#include "base/text.h"
#include "base/util.h"

/* "Processing N relocs. Offset value of 0x...", normalised. */
#define LOADER_MESSAGE "relocs.offsetvalueof0x"

/* Removes escape codes and blanks, and converts the rest to lower case. */
static char *normalise(char *line, size_t size)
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
 * start-up code after it. The ramstage logs records before its banner, so until it is known to be
 * running, each new offset is assumed to be the ramstage's.
 */
static void read_line(struct coreboot_log *log)
{
	const char *line = normalise(log->line, log->line_size);
	const char *loaded = strstr(line, LOADER_MESSAGE), *banner = strstr(line, "starting");

	if (loaded) {
		log->last_loaded = strtoull(loaded + strlen(LOADER_MESSAGE), NULL, 16);
		if (!log->ramstage_running)
			log->offset = log->last_loaded;
	} else if (banner && strstr(line, "ramstagestarting")) {
		log->offset = log->last_loaded;
		log->ramstage_running = true;
	} else if (banner &&
		   (strstr(line, "romstagestarting") || strstr(line, "bootblockstarting"))) {
		log->offset = log->last_loaded = 0;
		log->ramstage_running = false;
	}
}

/* A quick test that most lines fail: "starting" has an S and a G, and the loader's message a V and
 * an X. */
static bool may_matter(char *line, size_t size)
{
	line[size] = '\0';
	return strlen(line) < size || (strpbrk(line, "gG") && strpbrk(line, "sS")) ||
	       (strpbrk(line, "vV") && strpbrk(line, "xX"));
}

/* If the line outgrows the buffer, only its end is kept. */
static void add_to_line(struct coreboot_log *log, const char *text, size_t size)
{
	size_t room = sizeof(log->line) - 1;
	size_t added = MIN(size, room), kept = MIN(log->line_size, room - added);

	memmove(log->line, log->line + log->line_size - kept, kept);
	memcpy(log->line + kept, text + size - added, added);
	log->line_size = kept + added;
}

void coreboot_log_feed(struct coreboot_log *log, const char *text, size_t size)
{
	for (size_t at = 0; at < size; at++) {
		size_t length = text_line_length(text + at, size - at);

		add_to_line(log, text + at, length);
		at += length;
		if (at < size && log->line_size) {
			if (may_matter(log->line, log->line_size))
				read_line(log);
			log->line_size = 0;
		}
	}
}
