/* The driver table. */
#include <stdio.h>
#include <string.h>

#include "archive.h"
#include "device.h"
#include "i2c.h"
#include "thermal.h"

static void announce(const struct device *device)
{
	if (device->size)
		printf("%s: at 0x%08lx\n", device->name, (unsigned long)device->base);
	else
		printf("%s: ready\n", device->name);
}

static void bus_init(const struct device *device)
{
	announce(device);
}

static bool sensor_probe(const struct device *device)
{
	/* The second sensor would answer at the next address, but is not fitted. */
	uint8_t address = strcmp(device->name, "cpu-sensor") ? I2C_SENSOR + 1 : I2C_SENSOR;

	return i2c_read_register(address, SENSOR_ID) == SENSOR_ID_VALUE;
}

static void sensor_init(const struct device *device)
{
	/* The first conversion after power-on is not to be trusted. */
	sensor_read();
	announce(device);
}

static void pwm_init(const struct device *device)
{
	fan_set_duty(FAN_FULL_DUTY);
	announce(device);
}

static void flash_init(const struct device *device)
{
	announce(device);
	archive_list();
}

static const struct driver drivers[] = {
	{ "bus", NULL, bus_init },
	{ "pwm", NULL, pwm_init },
	{ "sensor", sensor_probe, sensor_init },
	{ "spi-nor", NULL, flash_init },
};

const struct driver *driver_find(const char *compatible)
{
	for (size_t i = 0; i < sizeof(drivers) / sizeof(drivers[0]); i++)
		if (!strcmp(drivers[i].compatible, compatible))
			return &drivers[i];
	return NULL;
}
