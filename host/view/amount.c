#include "view/amount.h"

#include <inttypes.h>
#include <stdio.h>

char *amount_format(uint64_t cost, enum cost_unit unit, char text[AMOUNT_SIZE])
{
	static const char *const names[] = { "us", "ms", "s" };
	double value = (double)cost / 1000;
	size_t scale = 0;

	if (unit != UNIT_NANOSECONDS || cost < 1000) {
		snprintf(text, AMOUNT_SIZE, "%" PRIu64 "%s", cost,
			 unit == UNIT_NANOSECONDS ? " ns" : "");
		return text;
	}
	for (; value >= 1000 && scale + 1 < ARRAY_SIZE(names); scale++)
		value /= 1000;
	snprintf(text, AMOUNT_SIZE, "%.*f %s",
		 value < 10  ? 3 :
		 value < 100 ? 2 :
			       1,
		 value, names[scale]);
	return text;
}

const char *file_name_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
