/* The host's monotonic clock, for pacing and deadlines. */
#pragma once

#include <poll.h>
#include <time.h>

#include "base/input.h"

static inline int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Asked during a wait: whether the work is due to end, because the user or the clock says so. */
struct stop_check {
	bool (*has_come)(void *ctx);
	void *ctx;
};

/* How much longer output may be held back while a live input has nothing to read. */
struct deadline {
	int64_t milliseconds;
};

/* Waits until the input is readable, and deducts the wait. True if the time ran out first. */
static inline bool deadline_passed(struct deadline *deadline, const struct input *input)
{
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };

	if (!input->live || poll(&readable, 1, 0))
		return false;

	int64_t since = now_ms();
	bool ran_out =
		!poll(&readable, 1, deadline->milliseconds > 0 ? (int)deadline->milliseconds : 0);

	deadline->milliseconds -= now_ms() - since;
	return ran_out;
}
