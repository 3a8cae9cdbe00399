#include "view/amount.h"

#include "base/put.h"

/* Four digits, in the unit that leaves one to three of them before the point. */
static void format_time(uint64_t ns, char *text)
{
	static const char *const names[] = { " us", " ms", " s" };
	uint64_t digits = ns;
	unsigned int step = 0;

	for (uint64_t divisor = 10; digits >= 10000 && step + 1 < 3 * ARRAY_SIZE(names);
	     divisor *= 10, step++)
		digits = divide_rounding(ns, divisor);
	strcpy(put_fixed(text, digits, 3 - step % 3), names[step / 3]);
}

char *amount_format(uint64_t cost, enum cost_unit unit, char text[AMOUNT_SIZE])
{
	if (unit == UNIT_NANOSECONDS && cost >= 1000)
		format_time(cost, text);
	else
		strcpy(put_decimal(text, cost), unit == UNIT_NANOSECONDS ? " ns" : "");
	return text;
}
