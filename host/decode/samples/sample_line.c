#include "decode/samples/sample_line.h"

#include "decode/records/digits.h"
#include "model/stacks.h"

bool sample_line_parse(const struct wire_line *wire, struct sample_line *line)
{
	struct digits digits = digits_of(wire);
	uint64_t last[2] = { 0 }; /* the latest address in code, and the latest other word */

	line->flags = digits_take(&digits);
	line->count = 0;
	if (line->flags & FWTRACE_WIRE_SAMPLES_NEWER)
		return true;

	uint64_t mask = line->flags & FWTRACE_WIRE_SAMPLES_64_BIT ? UINT64_MAX : UINT32_MAX;
	uint64_t core = digits_number(&digits);

	line->core = (unsigned int)core;
	line->samples = (uint32_t)digits_number(&digits);
	line->task = (uint32_t)digits_number(&digits);
	while (!digits.malformed && digits_remain(&digits)) {
		if (line->count == ARRAY_SIZE(line->items))
			return false;

		uint64_t head = digits_number(&digits), value = digits_number(&digits);
		unsigned int kind = head % (1u << FWTRACE_WIRE_ITEM_KIND_BITS);

		if (kind <= FWTRACE_WIRE_ITEM_WORD)
			value = last[kind / 2] = (last[kind / 2] + unfold_sign(value)) & mask;
		line->items[line->count++] =
			(struct sample_item){ kind, head >> FWTRACE_WIRE_ITEM_KIND_BITS, value };
	}
	return !digits.malformed && core < CORES_MAX;
}
