#include "coresight_text.h"

#define NUMBER_SIZE 20

/* Each builds its digits backwards from `at`, and returns their start. */
static char *decimal(char *at, uint32_t value)
{
	do {
		/* Some of the cores have no divide instruction, and libgcc may not be linked. */
		uint32_t tenth = (uint32_t)((uint64_t)value * 0xcccccccdu >> 35);

		*--at = (char)('0' + value - tenth * 10);
		value = tenth;
	} while (value);
	return at;
}

static char *hex(char *at, uintptr_t value)
{
	unsigned int digits = (uint64_t)value >> 32 ? 16 : 8;

	fwtrace_put_hex(at - digits, value, digits);
	return at - digits;
}

size_t coresight_format(char *text, size_t size, const char *format, va_list arguments)
{
	char number[NUMBER_SIZE], *end = &number[NUMBER_SIZE - 1];
	size_t length = 0;

	*end = '\0';
	for (; *format; format++) {
		const char *piece;

		if (*format != '%') {
			end[-1] = *format;
			piece = end - 1;
		} else if (*++format == 's') {
			piece = va_arg(arguments, const char *);
		} else if (*format == 'u') {
			piece = decimal(end, va_arg(arguments, uint32_t));
		} else if (*format == 'x') {
			piece = hex(end, va_arg(arguments, uint32_t));
		} else {
			char *start = hex(end, va_arg(arguments, uintptr_t));

			*--start = 'x';
			*--start = '0';
			piece = start;
		}
		while (*piece && length < size)
			text[length++] = *piece++;
	}
	return length;
}

void coresight_print(struct coresight *cs, const char *format, ...)
{
	char text[160];
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	length = coresight_format(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (cs->write)
		cs->write(cs->ctx, text, length);
}

bool coresight_same_text(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return *a == *b;
}

const char *coresight_protocol_name(uint32_t protocol)
{
	switch (protocol) {
	case CORESIGHT_ETM3:
		return "etm3";
	case CORESIGHT_PTM:
		return "ptm";
	case CORESIGHT_ETM4:
		return "etm4";
	default:
		return "ete";
	}
}
