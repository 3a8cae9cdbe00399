/* Obeys "COMMAND [HEX [HEX]]" lines, so that a test can program the hardware with no driver. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform/clock.h"
#include "platform/console.h"
#include "platform/memory.h"
#include "platform/power.h"
#include "platform/reg.h"
#include "platform/tick.h"
#include "poke.h"
#include "work.h"

#define UNMAPPED 0xd0000000

static uint32_t survivor NOINIT;

static void show(uint32_t value)
{
	printf("= %lx\n", (unsigned long)value);
}

#ifdef CONFIG_ARCH_ARMV8A

static void obey_core(const char *command, uint32_t first, uint32_t second)
{
	typedef uint64_t stub_fn(uint64_t value);

	if (!strcmp(command, "mrs"))
		show(((stub_fn *)&sysreg_stubs[first - FIRST_SYSREG][0])(0));
	else if (!strcmp(command, "msr"))
		((stub_fn *)&sysreg_stubs[first - FIRST_SYSREG][2])(second);
	else if (!strcmp(command, "context"))
		__asm__ volatile("msr contextidr_el1, %0\n\tisb" : : "r"((uint64_t)first));
}

#elif defined(CONFIG_ARCH_ARMV7A)

static void obey_core(const char *command, uint32_t first, MAYBE_UNUSED uint32_t second)
{
	if (!strcmp(command, "context"))
		__asm__ volatile("mcr p15, 0, %0, c13, c0, 1\n\tisb" : : "r"(first));
}

#else

void PendSV_Handler(void)
{
	uint32_t stack;

	__asm__ volatile("mov %0, lr" : "=r"(stack));
	survivor = stack;
}

/* Takes PendSV on the process stack, as a task of an RTOS would. */
static void obey_core(const char *command, uint32_t first, uint32_t second)
{
	static uint64_t task_stack[16];

	if (!strcmp(command, "task"))
		__asm__ volatile("msr psp, %0\n\tmsr control, %1\n\tisb\n\t"
				 "str %3, [%2]\n\tdsb\n\tisb\n\t"
				 "msr control, %4\n\tisb"
				 :
				 : "r"(task_stack + 16), "r"(2), "r"(first), "r"(second), "r"(0)
				 : "memory");
}

#endif

static void obey_crash(const char *command)
{
	if (!strcmp(command, "trap"))
		crash();
	else if (!strcmp(command, "load"))
		show(reg_read32(UNMAPPED));
	else if (!strcmp(command, "jump"))
		((void (*)(void))(UNMAPPED | ((uintptr_t)rare_branches & 1)))();
	else if (!strcmp(command, "hang"))
		for (;;)
			;
}

static void obey(const char *command, uint32_t first, uint32_t second)
{
	if (!strcmp(command, "w")) {
		reg_write32(first, second);
	} else if (!strcmp(command, "r")) {
		show(reg_read32(first));
	} else if (!strcmp(command, "work")) {
		show(work(first));
	} else if (!strcmp(command, "rare")) {
		while (first--)
			rare_branches();
	} else if (!strcmp(command, "tick")) {
		tick_start(clock_hz() / first, on_tick);
	} else if (!strcmp(command, "sleep")) {
		cpu_wait_for_interrupt();
	} else if (!strcmp(command, "keep")) {
		survivor = first;
	} else if (!strcmp(command, "kept")) {
		show(survivor);
	} else if (!strcmp(command, "reset")) {
		platform_warm_reset();
	} else {
		obey_core(command, first, second);
		obey_crash(command);
	}
}

static void read_line(char *line, size_t size)
{
	size_t length = 0;

	for (int c = console_get(); c != '\n'; c = console_get())
		if (c >= 0 && length < size - 1)
			line[length++] = (char)c;
	line[length] = '\0';
}

int main(void)
{
	char line[64];

	for (read_line(line, sizeof(line)); strcmp(line, "quit"); read_line(line, sizeof(line))) {
		size_t length = strcspn(line, " ");
		char *rest;
		uint32_t first = strtoul(line + length, &rest, 16);
		uint32_t second = strtoul(rest, NULL, 16);

		line[length] = '\0';
		obey(line, first, second);
	}
	return 0;
}
