/* Memory-mapped timers. Each counts once a cycle, whatever its prescaler says. */
#include "vboard/machine.h"

#define A9_LOAD    0x00
#define A9_COUNTER 0x04
#define A9_CONTROL 0x08
#define A9_ENABLE  BIT(0)
#define A9_RELOAD  BIT(1)
#define A9_IRQ     BIT(2)
#define A9_STATUS  0x0c

#define OMAP_TISR     0x18
#define OMAP_TIER     0x1c
#define OMAP_OVERFLOW BIT(1)
#define OMAP_TCLR     0x24
#define OMAP_START    BIT(0)
#define OMAP_RELOAD   BIT(1)
#define OMAP_TCRR     0x28
#define OMAP_TLDR     0x2c

#define SYST_CSR       0x0
#define SYST_ENABLE    BIT(0)
#define SYST_TICKINT   BIT(1)
#define SYST_COUNTFLAG BIT(16)
#define SYST_RVR       0x4
#define SYST_CVR       0x8

/* An A9, OMAP or SysTick timer. It fires after `ticks_left`, and reloads if it has a period. */
struct timer {
	struct device device;
	uint64_t ticks_left, period, updated_at;
	uint32_t control, load, interrupt_enable;
	bool running, fired, was_pending;
};

static uint64_t now(const struct device *device)
{
	return core_time(&device->machine->core);
}

/* Returns whether the timer has fired since the last call. */
static bool advance_timer(struct timer *timer)
{
	uint64_t elapsed = timer->running ? now(&timer->device) - timer->updated_at : 0;

	timer->updated_at = now(&timer->device);
	if (!elapsed || elapsed < timer->ticks_left) {
		timer->ticks_left -= elapsed;
		return false;
	}
	timer->running = timer->period;
	timer->ticks_left =
		timer->period ? timer->period - (elapsed - timer->ticks_left) % timer->period : 0;
	timer->fired = true;
	return true;
}

static uint64_t next_event(const struct timer *timer)
{
	return timer->running ? timer->updated_at + MAX(timer->ticks_left, 1) : NEVER;
}

static uint64_t drive_line(struct device *device)
{
	struct timer *timer = (struct timer *)device;

	advance_timer(timer);
	set_interrupt_bit(device->machine->interrupts.lines, device->spec->interrupt,
			  timer->fired && timer->interrupt_enable);
	return timer->fired || !timer->interrupt_enable ? NEVER : next_event(timer);
}

static uint32_t a9_read(struct device *device, uint32_t offset)
{
	struct timer *timer = (struct timer *)device;

	advance_timer(timer);
	switch (offset) {
	case A9_LOAD:
		return timer->load;
	case A9_COUNTER:
		return timer->ticks_left ? timer->ticks_left - 1 : 0;
	case A9_CONTROL:
		return timer->control;
	default:
		return timer->fired;
	}
}

static void a9_write(struct device *device, uint32_t offset, uint32_t value, uint32_t byte_lanes)
{
	struct timer *timer = (struct timer *)device;

	(void)byte_lanes;
	advance_timer(timer);
	if (offset == A9_LOAD)
		timer->load = value;
	if (offset == A9_LOAD || offset == A9_COUNTER)
		timer->ticks_left = (uint64_t)value + 1;
	if (offset == A9_CONTROL)
		timer->control = value;
	if (offset == A9_STATUS && value & 1)
		timer->fired = false;
	timer->period = timer->control & A9_RELOAD ? (uint64_t)timer->load + 1 : 0;
	timer->running = timer->control & A9_ENABLE && (timer->ticks_left || timer->period);
	timer->interrupt_enable = timer->control & A9_IRQ;
}

static uint32_t omap_read(struct device *device, uint32_t offset)
{
	struct timer *timer = (struct timer *)device;

	advance_timer(timer);
	switch (offset) {
	case OMAP_TISR:
		return timer->fired ? OMAP_OVERFLOW : 0;
	case OMAP_TIER:
		return timer->interrupt_enable;
	case OMAP_TCLR:
		return (timer->control & ~OMAP_START) | timer->running;
	case OMAP_TCRR:
		return (uint32_t)-timer->ticks_left;
	case OMAP_TLDR:
		return timer->load;
	default:
		return 0;
	}
}

static void omap_write(struct device *device, uint32_t offset, uint32_t value, uint32_t byte_lanes)
{
	const uint64_t wrap = UINT64_C(1) << 32;
	struct timer *timer = (struct timer *)device;

	(void)byte_lanes;
	advance_timer(timer);
	if (offset == OMAP_TISR && value & OMAP_OVERFLOW)
		timer->fired = false;
	if (offset == OMAP_TIER)
		timer->interrupt_enable = value & OMAP_OVERFLOW;
	if (offset == OMAP_TCLR) {
		timer->control = value;
		timer->running = value & OMAP_START;
	}
	if (offset == OMAP_TCRR)
		timer->ticks_left = wrap - value;
	if (offset == OMAP_TLDR)
		timer->load = value;
	if (!timer->ticks_left)
		timer->ticks_left = wrap;
	timer->period = timer->control & OMAP_RELOAD ? wrap - timer->load : 0;
}

/* SysTick's interrupt is edge-triggered: it sets the pending bit, and drives no line. */
static uint64_t systick_update(struct device *device)
{
	struct timer *timer = (struct timer *)device;
	uint32_t *pending = device->machine->interrupts.pending;

	/* A period that ends while the interrupt is still pending raises no second one. */
	if (advance_timer(timer) && timer->control & SYST_TICKINT && !timer->was_pending) {
		set_interrupt_bit(pending, device->spec->interrupt, true);
		device->machine->update_at = 0;
	}
	timer->was_pending = interrupt_bit(pending, device->spec->interrupt);
	return timer->control & SYST_TICKINT && !timer->was_pending ? next_event(timer) : NEVER;
}

static uint32_t systick_read(struct device *device, uint32_t offset)
{
	struct timer *timer = (struct timer *)device;
	bool fired;

	systick_update(device);
	fired = timer->fired;
	if (offset == SYST_CSR) {
		timer->fired = false;
		return timer->control | (fired ? SYST_COUNTFLAG : 0);
	}
	if (offset == SYST_CVR)
		return timer->period ? timer->ticks_left % timer->period : 0;
	return offset == SYST_RVR ? timer->load : 0;
}

static void systick_write(struct device *device, uint32_t offset, uint32_t value,
			  uint32_t byte_lanes)
{
	struct timer *timer = (struct timer *)device;

	(void)byte_lanes;
	systick_update(device);
	if (offset == SYST_CSR)
		timer->control = field(value, 2, 0);
	if (offset == SYST_RVR)
		timer->load = field(value, 23, 0);
	timer->period = timer->load ? timer->load + 1 : 0;
	if (offset == SYST_CVR || !timer->ticks_left) {
		timer->ticks_left = timer->period;
		timer->fired = false;
	}
	timer->running = timer->control & SYST_ENABLE && timer->ticks_left;
}

/* A free-running 32-bit counter, for timers that firmware uses only as a clock. */
static uint32_t counter_read(struct device *device, uint32_t offset)
{
	(void)offset;
	return (uint32_t)(now(device) - ((struct timer *)device)->updated_at);
}

static void counter_write(struct device *device, uint32_t offset, uint32_t value,
			  uint32_t byte_lanes)
{
	(void)offset;
	(void)byte_lanes;
	((struct timer *)device)->updated_at = now(device) - value;
}

const struct device_type a9_timer_type = { sizeof(struct timer), 0x10, a9_read, a9_write,
					   drive_line };
const struct device_type omap_timer_type = { sizeof(struct timer), 0x100, omap_read, omap_write,
					     drive_line };
const struct device_type systick_type = { sizeof(struct timer), 0x10, systick_read, systick_write,
					  systick_update };
const struct device_type counter_type = { sizeof(struct timer), 4, counter_read, counter_write,
					  NULL };
