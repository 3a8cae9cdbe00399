/* Three boots: one ends in a watchdog's reset, one hands over to the next, and one returns. */
#include <stdio.h>

#include "platform/hooks.h"
#include "platform/power.h"
#include "trace/fwtrace_internal.h"

#define COUNTER_MAGIC 0x600db007

void reset_entry(void);

__attribute__((section(".noinit.test"))) static struct {
	uint32_t magic, boots;
} kept;

static volatile int sink;

/* QEMU's RAM starts as zeros, and a chip's does not. */
FWTRACE_SKIP static void fill_with_garbage(void)
{
	if (kept.magic == COUNTER_MAGIC)
		return;
	kept.boots = 0;
	for (size_t i = 0; i < sizeof(fwtrace_cores); i++)
		((volatile uint8_t *)fwtrace_cores)[i] = (uint8_t)(i * 167 + i / 7);
}

HOOK_EARLY(00, fill_with_garbage);

static void before_bss_is_cleared(void)
{
	kept.magic = COUNTER_MAGIC;
	kept.boots++;
}

HOOK_EARLY(20, before_bss_is_cleared);

static void work(void)
{
	sink++;
}

static void stuck(void)
{
	platform_warm_reset();
}

static void first_boot(void)
{
	for (int i = 0; i < 5000; i++)
		work();
	stuck();
}

static void second_boot(void)
{
	fwtrace_hand_over();
	reset_entry();
}

static void third_boot(void)
{
	sink++;
}

int main(void)
{
	printf("boot %u\n", (unsigned int)kept.boots);
	if (kept.boots == 1)
		first_boot();
	else if (kept.boots == 2)
		second_boot();
	third_boot();
	return 0;
}
