/* Reads the direct calls and jumps in an image's code, for Arm, x86 and RISC-V. */
#pragma once

#include "image/image.h"

/* The target of the call that returns to `return_address`. False unless it is a direct call. */
bool direct_call_target(const struct image *image, uint64_t return_address, uint64_t *target);

struct branch {
	uint64_t address;
	const struct symbol *callee;
	bool links; /* a call; otherwise a jump */
};

/*
 * Finds a function's next direct branch to the start of a function. `branch` starts zeroed. Every
 * possible address is tried, since data among the code would mislead a walk through it.
 */
bool next_branch(const struct image *image, const struct symbol *function, struct branch *branch);
