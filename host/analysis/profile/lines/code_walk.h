/* Goes through an image's instructions, those that never ran included. */
#pragma once

#include "analysis/profile/lines/code_profile.h"

/* `target` is that of a direct branch. A negative result stops the walk. */
typedef int code_visitor(void *ctx, const struct instruction_count *instruction, uint64_t target);

/*
 * Literal pools and tables are left out. In an image that is not for Arm, each byte stands for an
 * instruction. The program must have an image.
 */
int code_walk(const struct code_profile *profile, struct program *program, uint64_t start,
	      uint64_t end, code_visitor *visit, void *ctx);

/* The same for all the code that has source lines, in all the catalog's programs. */
int code_walk_lines(const struct code_profile *profile, code_visitor *visit, void *ctx);
