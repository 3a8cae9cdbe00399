#include "vboard/encode/encoder.h"

#include <string.h>

void put_little_endian(struct encoder *encoder, uint64_t value, unsigned int size)
{
	for (; size; size--, value >>= 8)
		put_byte(encoder, value & 0xff);
}

void put_varint(struct encoder *encoder, uint64_t value, unsigned int min_bytes,
		unsigned int max_bytes)
{
	for (unsigned int n = 1; n < max_bytes && (n < min_bytes || value > 0x7f); n++, value >>= 7)
		put_byte(encoder, 0x80 | (value & 0x7f));
	put_byte(encoder, value & 0xff);
}

void put_a_sync(struct encoder *encoder, unsigned int zeros)
{
	encoder->since_sync = 0;
	encoder->timestamp_known = false;
	while (zeros--)
		put_byte(encoder, 0);
	put_byte(encoder, 0x80);
}

void put_timestamp_value(struct encoder *encoder, uint64_t value, unsigned int max_bytes)
{
	unsigned int min_bytes = 1;

	for (uint64_t changed = value ^ encoder->timestamp; changed > 0x7f; changed >>= 7)
		min_bytes++;
	if (!encoder->timestamp_known || min_bytes >= max_bytes)
		put_varint(encoder, value, max_bytes, max_bytes);
	else
		put_varint(encoder, value & ((UINT64_C(1) << 7 * min_bytes) - 1), min_bytes,
			   max_bytes);
	encoder->timestamp = value;
	encoder->timestamp_known = true;
}

void put_context_id(struct encoder *encoder)
{
	encoder->context_id = encoder->core->context_id;
	put_little_endian(encoder, encoder->context_id, encoder->config.context_id_bytes);
}

uint64_t take_cycles(struct encoder *encoder, uint64_t cycle)
{
	uint64_t count = cycle - encoder->counted_cycle;

	encoder->counted_cycle = cycle;
	return count;
}

static void push_return(struct encoder *encoder, const struct retired_instruction *call)
{
	if (encoder->return_count == RETURN_STACK_DEPTH)
		memmove(encoder->returns, encoder->returns + 1,
			--encoder->return_count * sizeof(encoder->returns[0]));
	encoder->returns[encoder->return_count++] =
		(struct pc_state){ call->at.address + call->size, call->at.isa };
}

bool return_stack_update(struct encoder *encoder, const struct retired_instruction *branch,
			 bool broadcast)
{
	const struct pc_state *top;

	if (!encoder->config.return_stack)
		return false;
	if (branch->is_call) {
		push_return(encoder, branch);
		return false;
	}
	if (branch->kind != KIND_INDIRECT || branch->returns_from_exception || broadcast ||
	    !encoder->return_count)
		return false;
	top = &encoder->returns[encoder->return_count - 1];
	if (top->address != branch->next.address || top->isa != branch->next.isa)
		return false;
	encoder->return_count--;
	return true;
}
