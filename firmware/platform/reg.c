#include "platform/reg.h"

#include "platform/cpu.h"

void reg_run_script(const struct reg_step *script)
{
	for (const struct reg_step *step = script; step && step->mask; step++) {
		uint32_t kept = 0;

		if (step->wait) {
			while ((reg_read32(step->address) & step->mask) != step->value)
				;
			continue;
		}
		if (step->mask != UINT32_MAX)
			kept = reg_read32(step->address) & ~step->mask;
		reg_write32(step->address, kept | step->value);
		/* A step may ungate the clock of the device that the next one programs. */
		cpu_barrier();
	}
}
