#include "capture/log/padding.h"

#include "base/util.h"
#include "capture/log/unwrap.h"

#define SAMPLE_ITEMS 16

static bool is_short(unsigned int digits)
{
	return digits != 8 && digits != 16;
}

static bool has_leading_zero(const struct call_record *record)
{
	return (record->digits > 1 && !(record->callee >> 4 * (record->digits - 1))) ||
	       (record->caller_digits > 1 && !(record->caller >> 4 * (record->caller_digits - 1)));
}

void padding_observe(enum padding *padding, const char *bytes, size_t size)
{
	unsigned int records = 0, padded = 0, bare = 0, half_short = 0;
	const char *end = bytes + size;
	struct console_item item;
	uint64_t last_short = 0;

	for (int i = 0;
	     i < SAMPLE_ITEMS && (bytes = memchr(bytes, FWTRACE_WIRE_PREFIX, end - bytes));
	     i++, bytes++) {
		if (!unwrap_call(bytes, end - bytes, &item))
			continue;

		const struct call_record *record = &item.call;
		int shorts = is_short(record->digits) + is_short(record->caller_digits);
		uint64_t address = is_short(record->digits) ? record->callee : record->caller;

		records++;
		if (has_leading_zero(record)) {
			padded++;
		} else if (shorts) {
			/* Noise seldom shortens both addresses, or the same one twice. */
			bare += shorts == 2 || address == last_short;
			half_short += shorts == 1;
			last_short = address;
		}
	}
	if (half_short > 1 && 2 * half_short > records)
		bare += half_short;
	if (padded && padded >= bare)
		*padding = PADDING_ZEROS;
	else if (bare > (*padding == PADDING_ZEROS))
		*padding = PADDING_NONE;
}

bool padding_accepts(enum padding *padding, const struct call_record *record, const char *bytes,
		     size_t size)
{
	if (!is_short(record->digits) && !is_short(record->caller_digits))
		return true;
	if (has_leading_zero(record))
		return false;
	if (*padding != PADDING_NONE)
		padding_observe(padding, bytes, size);
	return *padding == PADDING_NONE;
}
