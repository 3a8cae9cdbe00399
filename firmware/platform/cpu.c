/* Starting the other cores. */
#include "platform/cpu.h"

#include "platform/clock.h"
#include "platform/internal.h"

#if CONFIG_CORES > 1

#define START_TIMEOUT_DIVISOR 50 /* 20 ms */

static volatile struct {
	void (*entry)(void);
	bool running;
} cores[CONFIG_CORES];

void platform_start_secondary(void)
{
	cores[cpu_number()].running = true;
	cores[cpu_number()].entry();
	for (;;)
		cpu_wait_for_interrupt();
}

bool cpu_start(unsigned int number, void (*entry)(void))
{
	if (number == 0 || number >= CONFIG_CORES || cores[number].running)
		return false;
	cores[number].entry = entry;
	cpu_barrier();
	if (!arch_release_core(number))
		return false;

	uint32_t released_at = clock_now_inline();

	while (!cores[number].running) {
		if (clock_now_inline() - released_at > clock_hz() / START_TIMEOUT_DIVISOR)
			return false;
		/* Lets an emulator that runs one core at a time switch to the new one. */
		__asm__ volatile("yield");
	}
	return true;
}

#else

bool cpu_start(MAYBE_UNUSED unsigned int number, MAYBE_UNUSED void (*entry)(void))
{
	return false;
}

#endif
