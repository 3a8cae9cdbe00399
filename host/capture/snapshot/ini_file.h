/* An .ini file in any encoding, as a list of entries. Names are not case-sensitive. */
#pragma once

#include "base/input.h"
#include "base/util.h"

#define INI_FILE_SIZE_MAX    (4 << 20)
#define INI_FILE_ENTRIES_MAX 32768

struct ini_entry {
	char *section, *key, *value;
	uint64_t line;
};

struct ini_file {
	char *name; /* for messages */
	ARRAY(struct ini_entry) entries;
};

/* Lines that are neither a section nor an entry are skipped. Free the file even after an error. */
int ini_file_read(struct ini_file *file, struct input *input);
void ini_file_free(struct ini_file *file);

/* The first entry of `section` after `previous`, which may be NULL; NULL at the end. */
const struct ini_entry *ini_file_next(const struct ini_file *file, const char *section,
				      const struct ini_entry *previous);
const struct ini_entry *ini_file_find(const struct ini_file *file, const char *section,
				      const char *key);
/* "" if there is no such entry. */
const char *ini_file_value(const struct ini_file *file, const char *section, const char *key);

#define ini_file_for_each(entry, file, section)                                           \
	for (const struct ini_entry *(entry) = ini_file_next(file, section, NULL); entry; \
	     (entry) = ini_file_next(file, section, entry))

/* Reads decimal, or hex after 0x. */
int ini_file_number(const struct ini_file *file, const struct ini_entry *entry, struct diag *diag,
		    uint64_t *number);
