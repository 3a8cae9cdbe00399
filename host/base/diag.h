/* How the library reports trouble: it never prints and never exits. */
#pragma once

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

/* Functions return zero or more on success, and one of these on failure. */
enum fwtrace_error {
	ERR_MEMORY = -1,
	ERR_IO = -2,     /* a file could not be opened, read or written */
	ERR_FORMAT = -3, /* the input is not what it has to be */
	ERR_LIMIT = -4,  /* the input is past a documented limit */
	ERR_EMPTY = -5,  /* the input holds nothing to work on */
	ERR_USAGE = -6,  /* the request itself is wrong */
};

#define DIAG_MESSAGE_SIZE 1024
/* Of the notes that have one format, this many are given. The others are only counted. */
#define DIAG_NOTES_PER_KIND 10
#define DIAG_KINDS_MAX      32

/* Messages name the file, the place and the cause, and have no final newline. */
struct diag {
	/* Receives warnings, which do not stop the run. May be NULL. */
	void (*note)(void *ctx, const char *message);
	void *ctx;
	/* Only the first error is kept, since later ones follow from it. */
	char error[DIAG_MESSAGE_SIZE];

	/* No note is left out: for a run with no set end, whose notes come as things happen. */
	bool is_uncapped;
	/* Atomic, since decoder threads give notes too. The last takes all further kinds. */
	struct diag_kind {
		const char *_Atomic format;
		_Atomic uint64_t count;
	} kinds[DIAG_KINDS_MAX];
};

__attribute__((format(printf, 2, 3))) void diag_note(struct diag *diag, const char *format, ...);
/* A note that is never left out: for totals of losses, and for parts of the result. */
__attribute__((format(printf, 2, 3))) void diag_summary(struct diag *diag, const char *format, ...);
/* At the end of a run: says how many notes were left out, if any were. */
void diag_note_left_out(struct diag *diag);
__attribute__((format(printf, 2, 3))) void diag_set_error(struct diag *diag, const char *format,
							  ...);

/* Records a failure and yields `code`. A macro, so that analysers see the result is negative. */
#define diag_fail(diag, code, ...) (diag_set_error(diag, __VA_ARGS__), (code))
#define diag_no_memory(diag)       diag_fail(diag, ERR_MEMORY, "out of memory")
#define diag_cannot_write(diag, name) \
	diag_fail(diag, ERR_IO, "%s: cannot write: %s", name, strerror(errno ? errno : EIO))
/* A note that starts with "NAME:LINE: ". */
#define diag_note_at(diag, name, line, format, ...) \
	diag_note(diag, "%s:%" PRIu64 ": " format, name, line, ##__VA_ARGS__)

/* Appends to the string `text`, after `separator` unless it is empty. Overflow ends it in "...". */
__attribute__((format(printf, 4, 5))) void
message_append(char *text, size_t size, const char *separator, const char *format, ...);
#define message_list(text, size, ...)   message_append(text, size, ", ", __VA_ARGS__)
#define message_clause(text, size, ...) message_append(text, size, "; ", __VA_ARGS__)

/* "s" unless n is 1, for messages. */
static inline const char *plural(unsigned long long n)
{
	return n == 1 ? "" : "s";
}
