/* What the driver of the tick's timer supplies. A board links one. */
#ifndef DRIVERS_TIMER_H
#define DRIVERS_TIMER_H

#include <stdint.h>

#include "platform/board.h"

extern const uint32_t tick_timer_max_period;

/* Interrupts every `period` counts of clock_hz(). The timer is stopped when this is called. */
void tick_timer_start(const struct board_timer *timer, uint32_t period);
void tick_timer_stop(const struct board_timer *timer);
void tick_timer_acknowledge(const struct board_timer *timer);

#endif
