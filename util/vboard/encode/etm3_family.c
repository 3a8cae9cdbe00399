#include "vboard/encode/etm3_family.h"

#define FULL_BRANCH_SIZE 5

static unsigned int branch_size(const struct encoder *encoder, uint32_t changed, bool exception)
{
	bool alternative = encoder->config.alternative_branches;

	/* The exception flag needs 5 bytes in the original encoding, and 2 in the alternative. */
	if (exception && !alternative)
		return FULL_BRANCH_SIZE;
	if (!exception && changed < 1u << 6)
		return 1;
	for (unsigned int size = 2; size < FULL_BRANCH_SIZE; size++)
		if (changed < 1u << (7 * size - 1 - alternative))
			return size;
	return FULL_BRANCH_SIZE;
}

void etm3_put_branch(struct encoder *encoder, struct pc_state target, bool full, bool exception)
{
	unsigned int shift = target.isa == ISA_T32 ? 1 : 2, size = FULL_BRANCH_SIZE, last;
	uint64_t bits = (target.address >> shift) << 1 | 1;

	if (!full && target.isa == encoder->history[0].isa)
		size = branch_size(encoder, (target.address ^ encoder->history[0].address) >> shift,
				   exception);
	encoder->history[0] = target;
	for (unsigned int n = 1; n < size; n++, bits >>= 7)
		put_byte(encoder, 0x80 | (bits & 0x7f));
	if (size == FULL_BRANCH_SIZE)
		last = bits | (target.isa == ISA_T32 ? 0x10 : 0x08);
	else
		last = bits & (size > 1 && encoder->config.alternative_branches ? 0x3f : 0x7f);
	put_byte(encoder, last | exception << 6);
}

void etm3_put_exception(struct encoder *encoder, const struct exception *exception, bool cancel)
{
	static const uint8_t numbers[] = {
		[EXCEPTION_UNDEFINED] = 9,   [EXCEPTION_CALL] = 10,
		[EXCEPTION_BREAKPOINT] = 11, [EXCEPTION_FETCH_ABORT] = 11,
		[EXCEPTION_DATA_ABORT] = 12, [EXCEPTION_ALIGNMENT] = 12,
		[EXCEPTION_IRQ] = 14,
	};

	etm3_put_branch(encoder, exception->handler,
			exception->handler.isa != exception->resume.isa, true);
	put_byte(encoder, cancel << 5 | numbers[exception->kind] << 1 | !encoder->core->secure);
}

void etm3_put_sync_address(struct encoder *encoder, struct pc_state pc)
{
	put_little_endian(encoder, pc.address | (pc.isa == ISA_T32), 4);
	encoder->history[0] = pc;
}

void etm3_put_sync_information(struct encoder *encoder, enum sync_reason reason)
{
	put_byte(encoder, reason << 5 | !encoder->core->secure << 3 | 1);
}

void etm3_put_context(struct encoder *encoder)
{
	encoder->ops->drain(encoder);
	put_byte(encoder, ETM3_CONTEXT_ID);
	put_context_id(encoder);
}

void etm3_put_timestamp(struct encoder *encoder, uint64_t time)
{
	encoder->ops->drain(encoder);
	put_byte(encoder, ETM3_TIMESTAMP);
	put_timestamp_value(encoder, encoder->config.gray_timestamps ? time ^ time >> 1 : time,
			    encoder->config.wide_timestamps ? 9 : 7);
}

void etm3_put_trigger(struct encoder *encoder)
{
	encoder->ops->drain(encoder);
	put_byte(encoder, ETM3_TRIGGER);
}
