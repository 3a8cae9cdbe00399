/* The Arm Generic Timer: the counter, and the virtual timer at EL1. */
#include "vboard/machine.h"

#define CNTFRQ_EL0    SYSREG(3, 3, 14, 0, 0)
#define CNTPCT_EL0    SYSREG(3, 3, 14, 0, 1)
#define CNTVCT_EL0    SYSREG(3, 3, 14, 0, 2)
#define CNTV_TVAL_EL0 SYSREG(3, 3, 14, 3, 0)
#define CNTV_CTL_EL0  SYSREG(3, 3, 14, 3, 1)
#define CNTV_CVAL_EL0 SYSREG(3, 3, 14, 3, 2)

#define CTL_ENABLE  BIT(0)
#define CTL_IMASK   BIT(1)
#define CTL_ISTATUS BIT(2)

struct generic_timer {
	struct device device;
	uint64_t compare, control;
};

static uint64_t generic_timer_update(struct device *device)
{
	struct generic_timer *timer = (struct generic_timer *)device;
	bool armed = timer->control == CTL_ENABLE;
	bool due = core_time(&device->machine->core) >= timer->compare;

	set_interrupt_bit(device->machine->interrupts.lines, device->spec->interrupt, armed && due);
	return armed && !due ? timer->compare : NEVER;
}

static bool read_register(const struct generic_timer *timer, unsigned int name, uint64_t *value)
{
	uint64_t now = core_time(&timer->device.machine->core);

	if (name == CNTFRQ_EL0)
		*value = timer->device.machine->board->counter_hz;
	else if (name == CNTPCT_EL0 || name == CNTVCT_EL0)
		*value = now;
	else if (name == CNTV_TVAL_EL0)
		*value = (uint32_t)(timer->compare - now);
	else if (name == CNTV_CTL_EL0)
		*value = timer->control | (now >= timer->compare ? CTL_ISTATUS : 0);
	else if (name == CNTV_CVAL_EL0)
		*value = timer->compare;
	else
		return false;
	return true;
}

bool generic_timer_access(struct device *device, unsigned int name, bool write, uint64_t *value)
{
	struct generic_timer *timer = (struct generic_timer *)device;

	if (!write)
		return read_register(timer, name, value);
	if (name == CNTV_TVAL_EL0)
		timer->compare = core_time(&device->machine->core) + (int32_t)*value;
	else if (name == CNTV_CTL_EL0)
		timer->control = *value & (CTL_ENABLE | CTL_IMASK);
	else if (name == CNTV_CVAL_EL0)
		timer->compare = *value;
	else
		return false;
	device->machine->update_at = 0;
	return true;
}

const struct device_type generic_timer_type = { .size = sizeof(struct generic_timer),
						.update = generic_timer_update };
