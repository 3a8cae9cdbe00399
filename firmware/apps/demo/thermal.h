/* The control loop: a timer interrupt samples the temperature, and the fan follows it. */
#ifndef DEMO_THERMAL_H
#define DEMO_THERMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FAN_FULL_DUTY 100

uint8_t sensor_read(void);
void fan_set_duty(uint8_t percent);

/* Runs for a fixed number of samples. `curve` gives the duty for each degree. */
bool thermal_run(const uint8_t *curve, size_t points);

#endif
