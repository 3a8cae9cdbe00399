/* A line on the terminal that shows how far a long run has come. */
#pragma once

#include "base/input.h"

/* Call it before each read. It shows nothing in the first second, or without a terminal. */
void progress_show(const struct input *input);
/* Wipes the line. Notes do so by themselves. */
void progress_clear(void);
