/* How much longer something may be held back while a live input keeps us waiting. */
#pragma once

#include "base/input.h"

struct deadline {
	double milliseconds;
};

/* Waits for the input to be readable, and counts only that time. True if it took too long. */
bool deadline_passed(struct deadline *deadline, const struct input *input);
