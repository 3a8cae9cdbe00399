/*
 * Records from hooks that the compiler placed after inlining: -pg, -mfentry and Clang's
 * -finstrument-functions-after-inlining. The log does not say which hooks made it; the code does.
 */
#pragma once

#include "model/catalog.h"

/*
 * Whether a logged callee came from a call to mcount or __fentry__. If so, moves it from that call
 * to the start of its function.
 */
bool late_hook_entry(const struct image *image, uint64_t *callee);

/* Whether a function calls the entry hook for itself alone, and for nothing inlined in it. */
bool hooked_after_inlining(struct image *image, const struct symbol *function);

/*
 * Sets the callee, the caller, its line and `from`, for a late_hook_entry() whose `to` is set, and
 * whose `site` is in a function of the same program.
 */
int attribute_late_call(struct catalog *catalog, struct program *program, uint64_t return_address,
			struct call *call);
