/*
 * The demo: the firmware of a small fan controller. It trains its DRAM, enumerates its devices,
 * loads a fan curve from flash and runs a control loop from a timer interrupt. The timer and the
 * console are the board's own; the other hardware is simulated, so that it runs on every board.
 */
#include <stdio.h>
#include <stdlib.h>

#include "archive.h"
#include "device.h"
#include "dram.h"
#include "thermal.h"

static void post_code(unsigned int code, const char *stage)
{
	printf("POST %02x: %s\n", code, stage);
}

static void die(const char *reason)
{
	printf("boot failed: %s\n", reason);
	exit(EXIT_FAILURE);
}

static void bootblock(void)
{
	post_code(0x10, "bootblock on " CONFIG_BOARD);
	if (!archive_verify())
		die("the flash archive is corrupt");
}

static void romstage(void)
{
	post_code(0x20, "romstage");
	if (!dram_init())
		die("no usable DRAM");
}

static void ramstage(void)
{
	post_code(0x30, "ramstage");
	devices_enumerate();
	resources_allocate();
	devices_init();
}

static void payload(void)
{
	size_t points;

	post_code(0x40, "payload");

	uint8_t *curve = archive_load("fan-curve", &points);

	if (!curve)
		die("cannot load the fan curve");
	if (!thermal_run(curve, points))
		die("cannot start the timer");
	free(curve);
}

int main(void)
{
	bootblock();
	romstage();
	ramstage();
	payload();
	post_code(0xff, "done");
	return EXIT_SUCCESS;
}
