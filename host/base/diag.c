#include "base/diag.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

__attribute__((format(printf, 2, 0))) static void give_note(struct diag *diag, const char *format,
							    va_list args)
{
	char message[DIAG_MESSAGE_SIZE];

	if (!diag->note)
		return;
	vsnprintf(message, sizeof(message), format, args);
	diag->note(diag->ctx, message);
}

/* Each kind has its own cap, so that a flood of one never hides another. */
static struct diag_kind *kind_of(struct diag *diag, const char *format)
{
	struct diag_kind *kind = diag->kinds;

	for (; kind < diag->kinds + DIAG_KINDS_MAX - 1; kind++) {
		const char *owner = NULL;

		if (atomic_compare_exchange_strong(&kind->format, &owner, format) ||
		    owner == format)
			break;
	}
	return kind;
}

void diag_note(struct diag *diag, const char *format, ...)
{
	va_list args;

	if (!diag->is_uncapped && kind_of(diag, format)->count++ >= DIAG_NOTES_PER_KIND)
		return;
	va_start(args, format);
	give_note(diag, format, args);
	va_end(args);
}

void diag_summary(struct diag *diag, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	give_note(diag, format, args);
	va_end(args);
}

void diag_note_left_out(struct diag *diag)
{
	uint64_t left_out = 0;

	for (size_t i = 0; i < DIAG_KINDS_MAX; i++) {
		uint64_t count = atomic_exchange(&diag->kinds[i].count, 0);

		left_out += count > DIAG_NOTES_PER_KIND ? count - DIAG_NOTES_PER_KIND : 0;
	}
	if (left_out)
		diag_summary(diag, "left out %" PRIu64 " more note%s like those above", left_out,
			     plural(left_out));
}

void diag_set_error(struct diag *diag, const char *format, ...)
{
	va_list args;

	if (diag->error[0])
		return;
	va_start(args, format);
	vsnprintf(diag->error, sizeof(diag->error), format, args);
	va_end(args);
}

void message_append(char *text, size_t size, const char *separator, const char *format, ...)
{
	size_t used = strlen(text);
	va_list args;

	if (used && separator[0])
		used += snprintf(text + used, size - used, "%s", separator);
	va_start(args, format);
	if (used < size)
		used += vsnprintf(text + used, size - used, format, args);
	va_end(args);
	if (used >= size)
		memcpy(text + size - sizeof("..."), "...", sizeof("..."));
}
