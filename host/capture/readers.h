/* One reader for each kind of capture. They deliver buffers to delivery->sink. */
#pragma once

#include "capture/delivery.h"

/* Sets facts->kind, and consumes nothing. Fails for what is known not to be a capture. */
int recognise_input(struct input *input, struct delivery *delivery);

int log_read(struct input *input, struct delivery *delivery);
int raw_read(struct input *input, struct delivery *delivery);
int perf_read(struct input *input, struct delivery *delivery);
int snapshot_read(const char *directory, struct delivery *delivery);
