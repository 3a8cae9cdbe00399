/* Finds the call through a null or wild pointer that has taken a crash's PC out of the code. */
#pragma once

#include "image/address_map.h"
#include "model/events.h"

/*
 * Whether the call that returns to `link` led to `pc`, either itself or through a tail call in its
 * callee. `tail_call` gets that jump's address, or 0. All addresses are run-time ones.
 *
 * A return through a smashed stack can leave the same link register, so the register that the
 * branch went through must still hold the PC. The crash names it rN or xN.
 */
bool find_bad_call(const struct address_map *images, const struct crash *crash, uint64_t pc,
		   uint64_t link, uint64_t *tail_call);
