/* Says how long a dump will keep the console busy. */
#include "coresight_dump.h"
#include "coresight_text.h"

#define BITS_PER_CHARACTER 10 /* with the start and stop bits */
/* What compression usually leaves of a dump is a third. It is never much more than the whole. */
#define USUAL_RATIO 3

/* Some of the cores have no divide instruction, and libgcc may not be linked. */
static uint32_t divide(uint64_t dividend, uint32_t divisor)
{
	uint32_t quotient = 0;

	for (uint32_t bit = 1u << 31; bit; bit >>= 1)
		if ((uint64_t)(quotient | bit) * divisor <= dividend)
			quotient |= bit;
	return quotient;
}

/* Prints seconds with one decimal, rounded up. */
static void print_seconds(struct coresight *cs, const char *before, uint32_t characters)
{
	uint32_t tenths =
		divide((uint64_t)characters * (BITS_PER_CHARACTER * 10) + cs->baud - 1, cs->baud);
	uint32_t whole = divide(tenths, 10);

	coresight_print(cs, "%s %u.%u s", before, whole, tenths - whole * 10);
}

void coresight_print_duration(struct coresight *cs, size_t characters)
{
	if (!cs->baud)
		return;
	print_seconds(cs, "coresight: sending takes about", (uint32_t)characters);
	coresight_print(cs, " at %u baud\n", cs->baud);
}

void coresight_print_dump_duration(struct coresight *cs)
{
	uint32_t lines =
		divide(cs->capture.size + CORESIGHT_DUMP_LINE_BYTES - 1, CORESIGHT_DUMP_LINE_BYTES);
	uint32_t data = lines * CORESIGHT_DUMP_DATA_LINE_SIZE;
	uint32_t descriptions = 2 * CORESIGHT_DUMP_USUAL_DESCRIPTION_SIZE;

	if (!cs->baud || !cs->compressor) {
		coresight_print_duration(cs, descriptions + data);
		return;
	}
	print_seconds(cs, "coresight: sending takes about",
		      descriptions + divide(data, USUAL_RATIO));
	print_seconds(cs, ", or up to", descriptions + data + (data >> 4));
	coresight_print(cs, ", at %u baud\n", cs->baud);
}
