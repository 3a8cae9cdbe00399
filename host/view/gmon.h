/* gmon.out, as GNU gprof reads it. */
#pragma once

#include <stdio.h>

#include "analysis/profile/profile.h"

/* Whether the profile has anything for a program's file. */
bool gmon_has_data(const struct profile *profile, const struct program *program);

/* Writes one program's part, and notes what gprof will get wrong. Returns 0 or ERR_MEMORY. */
int gmon_write(FILE *file, const struct profile *profile, const struct program *program,
	       struct diag *diag);
