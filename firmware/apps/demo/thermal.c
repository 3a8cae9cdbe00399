#include "thermal.h"

#include <stdio.h>

#include "i2c.h"
#include "platform/tick.h"

#define SAMPLE_HZ 1000
#define SAMPLES   16

static volatile uint8_t samples[SAMPLES];
static volatile unsigned int samples_taken;
static uint8_t fan_duty;

uint8_t sensor_read(void)
{
	return i2c_read_register(I2C_SENSOR, SENSOR_TEMPERATURE);
}

void fan_set_duty(uint8_t percent)
{
	fan_duty = percent;
}

static void timer_interrupt(void)
{
	samples[samples_taken] = sensor_read();
	if (++samples_taken == SAMPLES)
		tick_stop();
}

static uint8_t wait_for_sample(unsigned int index)
{
	for (bool arrived = false; !arrived;) {
		/* Masked, so that the last tick cannot fall between the test and the sleep. */
		irq_state_t state = irq_save();

		arrived = index < samples_taken;
		if (!arrived)
			cpu_wait_for_interrupt();
		irq_restore(state);
	}
	return samples[index];
}

static unsigned int low_pass(unsigned int average, unsigned int sample)
{
	return average ? (average + sample + 1) / 2 : sample;
}

static void fan_update(unsigned int degrees, const uint8_t *curve, size_t points)
{
	uint8_t duty = degrees < points ? curve[degrees] : FAN_FULL_DUTY;

	if (duty == fan_duty)
		return;
	fan_set_duty(duty);
	printf("fan: %d%% at %u C\n", duty, degrees);
}

bool thermal_run(const uint8_t *curve, size_t points)
{
	unsigned int average = 0;

	if (!tick_start(SAMPLE_HZ, timer_interrupt))
		return false;
	for (unsigned int i = 0; i < SAMPLES; i++) {
		average = low_pass(average, wait_for_sample(i));
		fan_update(average, curve, points);
	}
	return true;
}
