/* Exercises the platform. The line typed at the console names the scenarios to play. */
#include <stdio.h>
#include <string.h>

#include "scenarios.h"

static const struct scenario *const scenario_lists[] = { service_scenarios, ending_scenarios,
							 NULL };

static int play(const char *name)
{
	for (const struct scenario *const *list = scenario_lists; *list; list++)
		for (const struct scenario *scenario = *list; scenario->name; scenario++)
			if (!strcmp(scenario->name, name))
				return scenario->play();
	printf("no scenario called '%s'\n", name);
	return 1;
}

int main(void)
{
	char line[100];
	int status = 0;

	if (resumed_after_reset())
		return 0;
	if (!fgets(line, sizeof(line), stdin))
		return 1;
	for (char *name = strtok(line, " \n"); name && !status; name = strtok(NULL, " \n"))
		status = play(name);
	return status;
}
