/* Scenarios that use a service of the platform, and print what they see as name=value. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/board.h"
#include "platform/clock.h"
#include "platform/console.h"
#include "platform/memory.h"
#include "platform/tick.h"
#include "scenarios.h"

#define MIB (1024 * 1024)

static volatile unsigned int events, exception_seen;

static void note_event(void)
{
	events++;
	exception_seen = irq_current();
}

static unsigned int microseconds_since(uint32_t start)
{
	return (unsigned int)((uint64_t)(clock_now() - start) * 1000000 / clock_hz());
}

static int use_libc(void)
{
	void *small = malloc(1000);
	void *volatile huge = malloc(1024 * MIB);
	bool refused = !huge && errno == ENOMEM;

	printf("small_block=%d huge_block_refused=%d\n", small != NULL, refused);
	printf("formatted=%lld,%.2f\n", 1LL << 40, strtod("2.5", NULL));
	printf("dma_mib=%d\n", (int)((dma_region_end - dma_region_start) / MIB));
	free(small);
	free(huge);
	return 0;
}

static int use_tick(void)
{
	events = 0;
	printf("bad_rates_taken=%d\n", tick_start(0, note_event) + tick_start(~0u, note_event));
	tick_start(1000, note_event);
	clock_delay_us(10500);

	irq_state_t outer = irq_save();
	unsigned int ticks = events;

	irq_restore(irq_save());
	clock_delay_us(3000);

	unsigned int while_masked = events - ticks;

	irq_restore(outer);
	clock_delay_us(100);
	tick_stop();

	unsigned int at_stop = events;

	clock_delay_us(3000);
	printf("ticks=%u while_masked=%u after_unmasking=%u after_stop=%u\n", ticks, while_masked,
	       at_stop - ticks, events - at_stop);
	printf("tick_exception=%u thread_exception=%u\n", exception_seen, irq_current());
	return 0;
}

static volatile double scratch = 1.5;
static volatile uint32_t rounds = 20000; /* volatile, so that compute() really runs twice */

static void disturb_registers(void)
{
	scratch = scratch * 1.0001 + (double)++events;
}

static double compute(void)
{
	double sum = 0;

	for (uint32_t i = 0, state = 1; i < rounds; i++) {
		state = state * 1664525 + 1013904223;
		sum = sum * 0.999 + (state & 0x100 ? state >> 20 : i);
	}
	return sum;
}

static int keep_registers(void)
{
	double undisturbed = compute();

	events = 0;
	tick_start(10000, disturb_registers);

	double disturbed = compute();

	tick_stop();
	printf("was_interrupted=%d same_result=%d\n", events > 0, disturbed == undisturbed);
	return 0;
}

#define SOFTWARE_IRQ 5

#if defined(CONFIG_ARCH_ARMV7M)
#define RAISE_IRQ() reg_write32(0xe000e200, 1u << SOFTWARE_IRQ) /* NVIC_ISPR0 */
#define CLEAR_IRQ()
#elif defined(CONFIG_ARCH_RISCV)
#define RAISE_IRQ() CSR_SET(mip, 1u << SOFTWARE_IRQ)
#define CLEAR_IRQ() CSR_CLEAR(mip, 1u << SOFTWARE_IRQ)
#elif defined(CONFIG_INTC_GICV2)
#define RAISE_IRQ() \
	reg_write32(this_board.intc.base + 0xf00, 2u << 24 | SOFTWARE_IRQ) /* GICD_SGIR */
#define CLEAR_IRQ()
#else
#define RAISE_IRQ() \
	reg_write32(this_board.intc.base + 0x90, 1u << SOFTWARE_IRQ) /* INTCPS_ISR_SET0 */
#define CLEAR_IRQ() reg_write32(this_board.intc.base + 0x94, 1u << SOFTWARE_IRQ)
#endif

static void software_interrupt(void)
{
	CLEAR_IRQ();
	note_event();
}

static int use_irq(void)
{
	events = 0;
	printf("bad_irq_taken=%d\n", irq_attach(CONFIG_IRQ_COUNT, software_interrupt));
	irq_attach(SOFTWARE_IRQ, software_interrupt);
	RAISE_IRQ();
	clock_delay_us(100);
	printf("irqs=%u irq_exception=%u\n", events, exception_seen);
	return 0;
}

void SVC_Handler(void)
{
	note_event();
}

static int use_svc(void)
{
#ifdef CONFIG_ARCH_RISCV
	__asm__ volatile("ecall" : : : "memory");
#else
	__asm__ volatile("svc #1" : : : "memory");
#endif
	printf("svc_exception=%u after_svc=%u\n", exception_seen, irq_current());
	return 0;
}

#ifdef CONFIG_ARCH_RISCV
#define YIELD "nop"
#else
#define YIELD "yield"
#endif

static volatile unsigned int other_core;
static volatile uintptr_t other_stack;

static void on_other_core(void)
{
	other_stack = (uintptr_t)__builtin_frame_address(0);
	other_core = cpu_number();
}

static int use_cores(void)
{
	uintptr_t own_stack = (uintptr_t)__builtin_frame_address(0);
	bool started = cpu_start(1, on_other_core);

	while (started && !other_core)
		__asm__ volatile(YIELD);
	printf("started=%d this_core=%u other_core=%u\n", started, cpu_number(), other_core);
	printf("stacks_apart=%d\n", own_stack - other_stack > CONFIG_STACK_SIZE / 2);
	printf("bad_cores_taken=%d\n", cpu_start(0, on_other_core) + cpu_start(1, on_other_core) +
					       cpu_start(CONFIG_CORES, on_other_core));
	return 0;
}

static int time_console(void)
{
	console_flush();

	uint32_t start = clock_now();

	for (int i = 0; i < 100; i++)
		console_put('.');

	bool ready = console_ready();

	console_flush();
	printf("\nhundred_bytes_us=%u ready_at_once=%d\n", microseconds_since(start), ready);
	return 0;
}

const struct scenario service_scenarios[] = {
	{ "libc", use_libc },        { "tick", use_tick }, { "registers", keep_registers },
	{ "irq", use_irq },          { "svc", use_svc },   { "cores", use_cores },
	{ "console", time_console }, { NULL, NULL },
};
