#include "base/util.h"
#include "vboard/peripherals/device.h"

static int highest_priority(const struct interrupts *interrupts, const uint32_t *banks)
{
	int best = NO_INTERRUPT;

	for (int bank = 0; bank < INTERRUPT_BANKS; bank++) {
		for (uint32_t bits = banks[bank]; bits; bits &= bits - 1) {
			int number = 32 * bank + __builtin_ctz(bits);

			if (best == NO_INTERRUPT ||
			    interrupts->priorities[number] < interrupts->priorities[best])
				best = number;
		}
	}
	return best;
}

int interrupts_highest_pending(const struct interrupts *interrupts)
{
	uint32_t waiting[INTERRUPT_BANKS];

	for (int bank = 0; bank < INTERRUPT_BANKS; bank++)
		waiting[bank] = (interrupts->lines[bank] | interrupts->pending[bank]) &
				interrupts->enabled[bank] & ~interrupts->active[bank];
	return highest_priority(interrupts, waiting);
}

int interrupts_running_priority(const struct interrupts *interrupts)
{
	int number = highest_priority(interrupts, interrupts->active);

	return number == NO_INTERRUPT ? 256 : interrupts->priorities[number];
}

uint32_t interrupts_read_priorities(const struct interrupts *interrupts, unsigned int first)
{
	return first < INTERRUPTS_MAX ? read_le32(interrupts->priorities + first) : 0;
}

void interrupts_write_priorities(struct interrupts *interrupts, unsigned int first, uint32_t value,
				 uint32_t byte_lanes)
{
	for (unsigned int n = 0; n < 4 && first < INTERRUPTS_MAX; n++)
		if (byte_lanes >> 8 * n & 1)
			interrupts->priorities[first + n] = (uint8_t)(value >> 8 * n);
}
