/* Scenarios that end the run, and hooks that show the order of events. */
#include <stdio.h>
#include <stdlib.h>

#include "platform/console.h"
#include "platform/cpu.h"
#include "platform/hooks.h"
#include "platform/memory.h"
#include "platform/power.h"
#include "scenarios.h"

#define RESET_MARK 0x5ca1ab1e

static NOINIT uint32_t reset_mark;
static volatile int in_data = 7, in_bss;

static void say(const char *label, int value)
{
	console_print(label);
	console_print_decimal(value);
	console_put('\n');
}

static void early(void)
{
	say("early: data ", in_data);
	in_bss = 1;
}
HOOK_EARLY(50, early);

static void later_before_main(void)
{
	say("before main: order ", 60);
}
HOOK_BEFORE_MAIN(60, later_before_main);

static void before_main(void)
{
	say("before main: bss ", in_bss);
}
HOOK_BEFORE_MAIN(09, before_main);

__attribute__((constructor)) static void constructor(void)
{
	console_print("constructor\n");
}

__attribute__((destructor)) static void destructor(void)
{
	console_print("destructor\n");
}

static void on_exit_status(int status)
{
	say("exit hook: ", status);
}
HOOK_EXIT(50, on_exit_status);

static void on_fault(const struct fault *fault)
{
	say("fault hook: r5 ", (int)fault->registers[5]);
	say("fault hook: in a handler ", irq_current() != 0);
}
HOOK_FAULT(50, on_fault);

static int return_failure(void)
{
	printf("no newline");
	return -3;
}

static int call_abort(void)
{
	abort();
}

static int hang(void)
{
	while (in_data)
		in_bss++;
	return 0;
}

static int run_undefined(void)
{
#ifdef CONFIG_ARCH_ARMV8A
	__asm__ volatile("mov x5, #55\nundefined_here: udf #0" : : : "x5");
#elif defined(CONFIG_ARCH_RISCV)
	__asm__ volatile("li x5, 55\nundefined_here: unimp" : : : "x5");
#else
	__asm__ volatile("movs r5, #55\nundefined_here: udf #0" : : : "r5", "cc");
#endif
	return 0;
}

/* No board has anything at this address, and no core allows it to be unaligned. */
static int read_nowhere(void)
{
#ifdef CONFIG_ARCH_ARMV8A
	__asm__ volatile("read_here: ldxr w5, [%0]" : : "r"(0xf0000001ul) : "x5");
#elif defined(CONFIG_ARCH_RISCV)
	__asm__ volatile("read_here: lr.w x5, (%0)" : : "r"(0xf0000001ul) : "x5");
#else
	__asm__ volatile("read_here: ldrex r5, [%0]" : : "r"(0xf0000001ul) : "r5");
#endif
	return 0;
}

static int lose_the_stack(void)
{
#ifdef CONFIG_ARCH_ARMV8A
	__asm__ volatile("mov sp, %0\n\tudf #0" : : "r"(0xf000000000ul));
#elif defined(CONFIG_ARCH_RISCV)
	__asm__ volatile("mv sp, %0\n\tunimp" : : "r"(0xf0000000ul));
#else
	__asm__ volatile("mov sp, %0\n\tudf #0" : : "r"(0xf0000000ul));
#endif
	return 0;
}

static int overflow_the_stack(void)
{
	volatile char frame[200] = { 1 };

	return in_data ? overflow_the_stack() + frame[0] : 0;
}

static int reset(void)
{
	reset_mark = RESET_MARK;
	in_data = 8;
	platform_warm_reset();
}

bool resumed_after_reset(void)
{
	if (reset_mark != RESET_MARK)
		return false;
	puts("resumed");
	return true;
}

const struct scenario ending_scenarios[] = {
	{ "fail", return_failure },
	{ "abort", call_abort },
	{ "hang", hang },
	{ "undefined", run_undefined },
	{ "nowhere", read_nowhere },
	{ "stackless", lose_the_stack },
	{ "overflow", overflow_the_stack },
	{ "reset", reset },
	{ NULL, NULL },
};
