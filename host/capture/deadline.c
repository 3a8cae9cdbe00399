#include "capture/deadline.h"

#include <math.h>
#include <poll.h>
#include <time.h>

static double now_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

bool deadline_passed(struct deadline *deadline, const struct input *input)
{
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };

	if (!input->live || poll(&readable, 1, 0))
		return false;

	double since = now_milliseconds();
	bool ran_out = !poll(&readable, 1, (int)ceil(fmax(deadline->milliseconds, 0)));

	deadline->milliseconds -= now_milliseconds() - since;
	return ran_out;
}
