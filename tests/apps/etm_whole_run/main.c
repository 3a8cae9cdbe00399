/* Works for longer than the buffer lasts, and then ends as the letter typed at the console says. */
#include <stdint.h>

#include "coresight_port/etm.h"
#include "platform/clock.h"
#include "platform/console.h"
#include "platform/hooks.h"
#include "platform/tick.h"

#define CALLED      __attribute__((noinline))
#define ROUNDS      60
#define NOWHERE     0x61616160
#define TICK_CLOCKS 5000

static volatile uint32_t ticks, total;
static const volatile enum coresight_state *const state = &etm_session.state;
static void (*volatile callback)(void);

static void on_tick(void)
{
	ticks++;
}

CALLED static uint32_t leaf(uint32_t value)
{
	return value & 4 ? value * 3 + 1 : value >> 1;
}

CALLED static uint32_t branch(uint32_t value)
{
	for (int n = 0; n < 50; n++)
		value = leaf(value) + total;
	return value;
}

CALLED static void ending(int letter)
{
	if (letter == 'c') {
		callback(); /* the call */
	} else if (letter == 't') {
		__builtin_trap(); /* the trap */
	} else if (letter == 'h') {
		while (*state != CORESIGHT_IDLE) /* the hang, until it has been dumped */
			;
	}
	total++;
}

CALLED static void work(int letter)
{
	if (letter == 'm')
		irq_save();
	for (uint32_t round = 0; round < ROUNDS; round++) {
		total += branch(round);
		etm_alive();
		if (letter == 'd' && round % 8 == 0)
			etm_dump();
	}
	irq_unmask();
	/* Long enough for a poll. */
	total += branch(branch(branch(0)));
	ending(letter); /* the last call */
	total++;
}

int main(void)
{
	int letter = console_get();

	callback = (void (*)(void))(NOWHERE | IS_ENABLED(CONFIG_ARCH_ARMV7M));
	tick_start(clock_hz() / TICK_CLOCKS, on_tick);
	work(letter);
	tick_stop();
	console_print("ticks: ");
	console_print_decimal((int)ticks);
	console_put('\n');
	return 0;
}

#ifdef CONFIG_TRACE_ETM_RTT
/* RTT's control block, as a probe sees it. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern volatile struct {
	char id[16];
	uint32_t up_count, down_count;
	const char *name, *buffer;
	uint32_t size, write, read, flags;
} _SEGGER_RTT;

/* Stands in for a probe that reads the channel once the run is over. */
static void print_channel(int status)
{
	(void)status;
	console_print("from the probe:\n");
	console_write(_SEGGER_RTT.buffer, _SEGGER_RTT.write);
}
HOOK_EXIT(90, print_channel);
#endif
