/*
 * Where the calls of inlined functions begin. GCC marks each such place with a statement in the
 * line table, at the line and column of the function's name. The optimiser keeps that mark on the
 * path of the call wherever it moves the function's instructions, and repeats it if it repeats the
 * code.
 */
#pragma once

#include "image/scopes.h"

/* Whether the entries of an inlined copy are marked. */
bool image_marks_entries(struct image *image, const struct scope *copy);
/* Lists the marked copies whose calls begin at an address, in order. Returns their number. */
size_t image_entries_at(struct image *image, uint64_t address,
			const struct scope *copies[SOURCE_FRAMES_MAX]);
