/* A whole port, for a PC. The clock moves only when told to, and it wraps. */
#include <stdio.h>

#include "fwtrace.h"
#include "fwtrace_port.h"

static volatile uint32_t microseconds = 0xffffc000;

/* Instrumented, as a vendor's timer driver may be. */
static uint32_t read_clock()
{
	return microseconds;
}

uint32_t fwtrace_port_clock()
{
	return read_clock();
}

void fwtrace_port_write(const char *bytes, size_t size)
{
	microseconds = microseconds + 87 * size;
	fwrite(bytes, 1, size, stdout);
}

FWTRACE_SKIP unsigned int fwtrace_port_interrupt()
{
	return 0;
}

FWTRACE_SKIP uintptr_t fwtrace_port_mask_interrupts()
{
	return 0;
}

FWTRACE_SKIP void fwtrace_port_restore_interrupts(uintptr_t)
{
}

static void settle()
{
	microseconds = microseconds + 70;
}

struct Motor {
	void step()
	{
		settle();
	}
};

int main()
{
	Motor motor;

	fwtrace_start(1000000);
	for (int i = 0; i < 1000; i++)
		motor.step();
	fwtrace_flush();
}
