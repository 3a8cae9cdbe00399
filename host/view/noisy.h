/* The small, hot functions that fill a trace, and the compiler flag that leaves them out. */
#pragma once

#include <stdio.h>

#include "analysis/profile/profile.h"

/* Returns 0 or ERR_MEMORY. */
int noisy_write(FILE *file, const struct profile *profile);
