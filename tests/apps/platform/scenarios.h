#ifndef SCENARIOS_H
#define SCENARIOS_H

#include <stdbool.h>

struct scenario {
	const char *name;
	int (*play)(void);
};

/* Each list ends with a NULL name. */
extern const struct scenario service_scenarios[], ending_scenarios[];

bool resumed_after_reset(void);

#endif
