/* A tree of devices, and the drivers that bind to them. */
#ifndef DEMO_DEVICE_H
#define DEMO_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

struct device {
	const char *name;
	const char *compatible;
	uint32_t size; /* of its registers: a power of two, or 0 if it is not memory-mapped */
	struct device *child, *sibling;

	const struct driver *driver;
	uint32_t base;
};

struct driver {
	const char *compatible;
	bool (*probe)(const struct device *device); /* NULL if the device is always there */
	void (*init)(const struct device *device);
};

/* NULL if no driver handles that kind of device. */
const struct driver *driver_find(const char *compatible);

void devices_enumerate(void);
void resources_allocate(void);
void devices_init(void);

#endif
