/* Two Cortex-M tasks. The tick asks for a switch, so PendSV is tail-chained to it. */
#include <stdint.h>
#include <stdlib.h>

#include "coresight_port/etm.h"
#include "platform/clock.h"
#include "platform/tick.h"

#define KEPT           __attribute__((noinline, used))
#define ICSR           (*(volatile uint32_t *)0xe000ed04)
#define ICSR_PENDSVSET (1u << 28)
#define XPSR_THUMB     (1u << 24)
#define STACK_WORDS    256
#define SAVED_WORDS    16 /* r4 to r11, then the exception frame */
#define ROUNDS         6

static uint32_t second_stack[STACK_WORDS] __attribute__((aligned(8)));
static uint32_t *waiting_sp __attribute__((used));
static volatile int sink, second_done;

/* Both tasks spend their time here, so the address at which one resumes does not identify it. */
KEPT static void shared_work(int rounds)
{
	while (rounds--)
		sink++;
}

KEPT static void first_job(void)
{
	shared_work(100);
	sink++;
}

KEPT static void second_job(void)
{
	shared_work(300);
	sink++;
}

KEPT static void second_task(void)
{
	for (int i = 0; i < ROUNDS; i++)
		second_job();
	second_done = 1;
	for (;;)
		sink++;
}

__attribute__((naked)) void PendSV_Handler(void)
{
	__asm__("push {r4-r11}\n\t"
		"ldr r0, =waiting_sp\n\t"
		"ldr r1, [r0]\n\t"
		"str sp, [r0]\n\t"
		"mov sp, r1\n\t"
		"pop {r4-r11}\n\t"
		"bx lr");
}

KEPT static void on_tick(void)
{
	ICSR = ICSR_PENDSVSET;
}

int main(void)
{
	waiting_sp = second_stack + STACK_WORDS - SAVED_WORDS;
	second_stack[STACK_WORDS - 2] = (uintptr_t)second_task & ~1u;
	second_stack[STACK_WORDS - 1] = XPSR_THUMB;
	etm_start();
	tick_start(clock_hz() / 700, on_tick);
	for (int i = 0; i < ROUNDS; i++)
		first_job();
	while (!second_done)
		sink++;
	tick_stop();
	etm_stop();
	return EXIT_SUCCESS;
}
