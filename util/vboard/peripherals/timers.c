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

/* All three are this underneath: ticks left until an event, and then perhaps a reload. */
struct timer {
	struct device device;
	uint64_t left, period, since;
	uint32_t control, load, interrupt_enable;
	bool running, fired, was_pending;
};

static uint64_t now(const struct device *device)
{
	return core_time(&device->machine->core);
}

/* Returns whether the timer has fired since the last call. */
static bool catch_up(struct timer *timer)
{
	uint64_t elapsed = timer->running ? now(&timer->device) - timer->since : 0;

	timer->since = now(&timer->device);
	if (!elapsed || elapsed < timer->left) {
		timer->left -= elapsed;
		return false;
	}
	timer->running = timer->period;
	timer->left = timer->period ? timer->period - (elapsed - timer->left) % timer->period : 0;
	timer->fired = true;
	return true;
}

static uint64_t next_event(const struct timer *timer)
{
	return timer->running ? timer->since + MAX(timer->left, 1) : NEVER;
}

static uint64_t drive_line(struct device *device)
{
	struct timer *timer = (struct timer *)device;

	catch_up(timer);
	set_interrupt_bit(device->machine->interrupts.lines, device->spec->interrupt,
			  timer->fired && timer->interrupt_enable);
	return timer->fired || !timer->interrupt_enable ? NEVER : next_event(timer);
}

static uint32_t a9_read(struct device *device, uint32_t offset)
{
	struct timer *timer = (struct timer *)device;

	catch_up(timer);
	switch (offset) {
	case A9_LOAD:
		return timer->load;
	case A9_COUNTER:
		return timer->left ? timer->left - 1 : 0;
	case A9_CONTROL:
		return timer->control;
	default:
		return timer->fired;
	}
}

static void a9_write(struct device *device, uint32_t offset, uint32_t value, uint32_t lanes)
{
	struct timer *timer = (struct timer *)device;

	(void)lanes;
	catch_up(timer);
	if (offset == A9_LOAD)
		timer->load = value;
	if (offset == A9_LOAD || offset == A9_COUNTER)
		timer->left = (uint64_t)value + 1;
	if (offset == A9_CONTROL)
		timer->control = value;
	if (offset == A9_STATUS && value & 1)
		timer->fired = false;
	timer->period = timer->control & A9_RELOAD ? (uint64_t)timer->load + 1 : 0;
	timer->running = timer->control & A9_ENABLE && (timer->left || timer->period);
	timer->interrupt_enable = timer->control & A9_IRQ;
}

static uint32_t omap_read(struct device *device, uint32_t offset)
{
	struct timer *timer = (struct timer *)device;

	catch_up(timer);
	switch (offset) {
	case OMAP_TISR:
		return timer->fired ? OMAP_OVERFLOW : 0;
	case OMAP_TIER:
		return timer->interrupt_enable;
	case OMAP_TCLR:
		return (timer->control & ~OMAP_START) | timer->running;
	case OMAP_TCRR:
		return (uint32_t)-timer->left;
	case OMAP_TLDR:
		return timer->load;
	default:
		return 0;
	}
}

static void omap_write(struct device *device, uint32_t offset, uint32_t value, uint32_t lanes)
{
	const uint64_t wrap = UINT64_C(1) << 32;
	struct timer *timer = (struct timer *)device;

	(void)lanes;
	catch_up(timer);
	if (offset == OMAP_TISR && value & OMAP_OVERFLOW)
		timer->fired = false;
	if (offset == OMAP_TIER)
		timer->interrupt_enable = value & OMAP_OVERFLOW;
	if (offset == OMAP_TCLR) {
		timer->control = value;
		timer->running = value & OMAP_START;
	}
	if (offset == OMAP_TCRR)
		timer->left = wrap - value;
	if (offset == OMAP_TLDR)
		timer->load = value;
	if (!timer->left)
		timer->left = wrap;
	timer->period = timer->control & OMAP_RELOAD ? wrap - timer->load : 0;
}

/* SysTick makes an edge, not a level. */
static uint64_t systick_update(struct device *device)
{
	struct timer *timer = (struct timer *)device;
	uint32_t *pending = device->machine->interrupts.pending;

	/* Periods that ended while it was pending count for nothing. */
	if (catch_up(timer) && timer->control & SYST_TICKINT && !timer->was_pending) {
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
		return timer->period ? timer->left % timer->period : 0;
	return offset == SYST_RVR ? timer->load : 0;
}

static void systick_write(struct device *device, uint32_t offset, uint32_t value, uint32_t lanes)
{
	struct timer *timer = (struct timer *)device;

	(void)lanes;
	systick_update(device);
	if (offset == SYST_CSR)
		timer->control = field(value, 2, 0);
	if (offset == SYST_RVR)
		timer->load = field(value, 23, 0);
	timer->period = timer->load ? timer->load + 1 : 0;
	if (offset == SYST_CVR || !timer->left) {
		timer->left = timer->period;
		timer->fired = false;
	}
	timer->running = timer->control & SYST_ENABLE && timer->left;
}

/* A free-running count of one word, for timers that firmware only reads the time from. */
static uint32_t counter_read(struct device *device, uint32_t offset)
{
	(void)offset;
	return (uint32_t)(now(device) - ((struct timer *)device)->since);
}

static void counter_write(struct device *device, uint32_t offset, uint32_t value, uint32_t lanes)
{
	(void)offset;
	(void)lanes;
	((struct timer *)device)->since = now(device) - value;
}

const struct device_type a9_timer_type = { sizeof(struct timer), 0x10, a9_read, a9_write,
					   drive_line };
const struct device_type omap_timer_type = { sizeof(struct timer), 0x100, omap_read, omap_write,
					     drive_line };
const struct device_type systick_type = { sizeof(struct timer), 0x10, systick_read, systick_write,
					  systick_update };
const struct device_type counter_type = { sizeof(struct timer), 4, counter_read, counter_write,
					  NULL };
