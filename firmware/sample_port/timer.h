/* The timer that calls fwtrace_sample(). It counts at clock_hz(). A board links one. */
#ifndef SAMPLE_PORT_TIMER_H
#define SAMPLE_PORT_TIMER_H

#include <stdint.h>

void sample_timer_start(uint32_t first_period);
void sample_timer_stop(void);

#endif
