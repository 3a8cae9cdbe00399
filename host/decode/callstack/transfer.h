/* How a thread gets from one block to the next, and what that means for its stack. */
#pragma once

#include "decode/callstack/blocks.h"

/* Odd, so no block starts there. */
#define NO_RETURN_ADDRESS UINT64_MAX

enum transfer_kind {
	TRANSFER_NONE, /* straight on, or a direct jump */
	TRANSFER_CALL,
	TRANSFER_RETURN,
	TRANSFER_INDIRECT,
};

/* How a thread left its last block. Behind a veneer, how it left the block before that. */
struct transfer {
	struct block *from; /* NULL at the start and after a break */
	enum transfer_kind kind;
	bool taken, through_veneer;
};

enum arrival {
	ARRIVAL_JUMP, /* a tail call, if the function is another */
	ARRIVAL_CALL,
	ARRIVAL_RETURN,
	ARRIVAL_UNEXPECTED,
};

/* The thread was in `real`, whose frame returns to `return_address`. */
static inline enum arrival classify_arrival(const struct transfer *transfer,
					    const struct function *real, uint64_t return_address,
					    const struct block *to)
{
	const struct function *target = block_first_instance(to)->real;
	bool inside = to->start == STARTS_INSIDE;

	if (transfer->kind == TRANSFER_NONE)
		return ARRIVAL_JUMP;
	if (transfer->kind == TRANSFER_CALL) {
		/* Thumb code uses BL for far jumps, and any code may use it to read the PC. */
		bool is_jump = inside && target == real &&
			       (target || to->key.start == transfer->from->key.end);

		return is_jump ? ARRIVAL_JUMP : ARRIVAL_CALL;
	}
	if (to->key.start == return_address)
		return ARRIVAL_RETURN;
	if (transfer->kind == TRANSFER_INDIRECT && (target == real || !inside || !target))
		return ARRIVAL_JUMP;
	return ARRIVAL_UNEXPECTED;
}
