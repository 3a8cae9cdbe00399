/*
 * Routines such as memcpy() often have no call-frame information. One that changes neither the
 * stack pointer nor the link register needs none: its caller is where the link register points.
 */
#pragma once

#include "image/image.h"

/* Whether the function at an address is such a one. In any doubt, it is not. */
bool is_bare_leaf(const struct image *image, uint64_t address);
