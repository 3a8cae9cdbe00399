/* One reader for each kind of capture. They deliver buffers to delivery->sink. */
#pragma once

#include "capture/delivery.h"

int log_read(struct input *input, const struct capture_sink *sink, struct delivery *delivery);
int perf_read(struct input *input, struct delivery *delivery);
int snapshot_read(const char *directory, struct delivery *delivery);

/* Makes an input that a reader has opened call the user's before_read(). */
void capture_watch_input(struct input *input, struct delivery *delivery);
