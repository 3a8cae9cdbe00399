#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>

void diag_note(struct diag *diag, const char *format, ...)
{
	char message[DIAG_MESSAGE_SIZE];
	va_list args;

	if (!diag->note)
		return;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	diag->note(diag->ctx, message);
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
