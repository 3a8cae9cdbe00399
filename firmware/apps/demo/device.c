#include "device.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_DEVICES 16
#define WINDOW_BASE 0xc0000000

static struct device case_sensor = { "case-sensor", "sensor" };
static struct device cpu_sensor = { "cpu-sensor", "sensor", .sibling = &case_sensor };
static struct device fan = { "fan", "pwm", 0x100 };
static struct device i2c = { "i2c", "bus", 0x1000, .child = &cpu_sensor, .sibling = &fan };
static struct device flash = { "flash", "spi-nor", 0x100000 };
static struct device apb = { "apb", "bus", 0x4000, .child = &i2c, .sibling = &flash };
static struct device soc = { "soc", "bus", .child = &apb };

static struct device *present[MAX_DEVICES];
static size_t present_count;

static bool device_probe(struct device *device)
{
	const struct driver *driver = driver_find(device->compatible);

	if (!driver || (driver->probe && !driver->probe(device))) {
		printf("%s: absent\n", device->name);
		return false;
	}
	device->driver = driver;
	return true;
}

static void scan_bus(struct device *first)
{
	for (struct device *device = first; device; device = device->sibling) {
		if (present_count == MAX_DEVICES || !device_probe(device))
			continue;
		present[present_count++] = device;
		if (device->child)
			scan_bus(device->child);
	}
}

void devices_enumerate(void)
{
	scan_bus(&soc);
}

/* qsort() calls this. With the largest first, every window is aligned and none leaves a hole. */
static int compare_sizes(const void *left, const void *right)
{
	const struct device *a = *(struct device *const *)left, *b = *(struct device *const *)right;

	return (a->size < b->size) - (a->size > b->size);
}

static uint32_t assign_window(struct device *device, uint32_t base)
{
	device->base = base;
	return base + device->size;
}

void resources_allocate(void)
{
	uint32_t next = WINDOW_BASE;

	qsort(present, present_count, sizeof(struct device *), compare_sizes);
	for (size_t i = 0; i < present_count && present[i]->size; i++)
		next = assign_window(present[i], next);
}

static void init_tree(const struct device *first)
{
	for (const struct device *device = first; device; device = device->sibling) {
		if (!device->driver)
			continue;
		device->driver->init(device);
		if (device->child)
			init_tree(device->child);
	}
}

void devices_init(void)
{
	init_tree(&soc);
}
