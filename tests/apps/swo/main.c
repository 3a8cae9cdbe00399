/* Uses the SWO functions as each letter typed at the console says. */
#include <stdio.h>

#include "platform/clock.h"
#include "platform/console.h"
#include "platform/reg.h"
#include "platform/tick.h"
#include "trace/fwtrace_swo.h"

#define TICK_HZ 1000
#define TICKS   5

static volatile uint8_t ticks;
static volatile uint16_t level;
static volatile uint32_t total, unwatched;

static void report(const char *problem)
{
	if (problem)
		printf("problem: %s\n", problem);
}

static void show(uint32_t address)
{
	printf("%08lx=%08lx\n", (unsigned long)address, (unsigned long)reg_read32(address));
}

/* The pauses let the pin keep up. */
static void on_tick(void)
{
	ticks++;
	clock_delay_us(100);
	level = 1000 * ticks;
	unwatched++;
	clock_delay_us(100);
	total += 100000;
}

static void run_ticks(bool sleeps)
{
	uint8_t end = ticks + TICKS;

	tick_start(TICK_HZ, on_tick);
	while (ticks != end)
		if (sleeps)
			cpu_wait_for_interrupt();
	tick_stop();
}

static void watch(void)
{
	report(fwtrace_swo_watch(&ticks, sizeof(ticks)));
	report(fwtrace_swo_watch(&level, sizeof(level)));
	report(fwtrace_swo_watch(&total, sizeof(total)));
}

static void start_and_show(const struct fwtrace_swo_chip *chip, uint32_t core_hz)
{
	static const uint32_t registers[] = { 0x40021018, 0x40010004, 0xe0042004,
					      0x4000055c, 0xe0040010, 0xe0001000 };

	report(fwtrace_swo_start(chip, core_hz));
	for (size_t i = 0; i < sizeof(registers) / sizeof(registers[0]); i++)
		show(registers[i]);
}

int main(void)
{
	for (int letter; (letter = console_get()) != '\n';) {
		if (letter == 't' || letter == 's') /* 's' spins between them */
			run_ticks(letter == 't');
		else if (letter == 'w')
			watch();
		else if (letter == 'b')
			report(fwtrace_swo_watch(&total, 3));
		else if (letter == 'p')
			fwtrace_itm_write("hello, port 0\n", 14);
		else if (letter ==
			 '2') /* the model's clock does not change: a tick seems shorter */
			report(fwtrace_swo_start(&fwtrace_swo_stm32f4, 2 * clock_hz()));
		else if (letter == 'f')
			start_and_show(&fwtrace_swo_stm32f1, 72000000);
		else if (letter == 'n')
			start_and_show(&fwtrace_swo_nrf52, 64000000);
		else if (letter == 'x')
			report(fwtrace_swo_start(&fwtrace_swo_stm32f4, 25000000));
		else if (letter == 'h')
			report(fwtrace_swo_start(&fwtrace_swo_stm32f4, 480000000));
		else if (letter == 'c')
			show(0xe0001048);
	}
	return 0;
}
