/* The setters for the usual kinds of option. */
#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "common/cli.h"

const char *cli_set_flag(void *target, const char *value)
{
	(void)value;
	*(bool *)target = true;
	return NULL;
}

const char *cli_set_string(void *target, const char *value)
{
	*(const char **)target = value;
	return NULL;
}

const char *cli_set_number(void *target, const char *value)
{
	char *end;

	errno = 0;
	*(uint64_t *)target = strtoull(value, &end, strncasecmp(value, "0x", 2) ? 10 : 16);
	return !isdigit((unsigned char)value[0]) || *end || errno ? "a whole number" : NULL;
}

const char *cli_set_real(void *target, const char *value)
{
	char *end;
	double number = strtod(value, &end);

	*(double *)target = number;
	if (end == value || (*end && strcmp(end, "%")) || !isfinite(number) || number < 0)
		return "a number, zero or more";
	return NULL;
}

const char *cli_add_string(void *target, const char *value)
{
	struct cli_strings *strings = target;

	return array_push(&strings->list, value) ? NULL : "fewer values";
}

int cli_find_name(const char *value, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (names[i] && !strcmp(value, names[i]))
			return (int)i;
	return -1;
}
