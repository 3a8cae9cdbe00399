#include "base/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 4, 0))) static void
append(char *text, size_t size, const char *separator, const char *format, va_list args)
{
	size_t used = strlen(text);

	if (used)
		used += snprintf(text + used, size - used, "%s", separator);
	if (used < size)
		used += vsnprintf(text + used, size - used, format, args);
	if (used >= size)
		memcpy(text + size - sizeof("..."), "...", sizeof("..."));
}

void message_list(char *text, size_t size, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(text, size, ", ", format, args);
	va_end(args);
}

void message_clause(char *text, size_t size, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(text, size, "; ", format, args);
	va_end(args);
}
