/* Three Cortex-M tasks that all block, and then work, inside one function, and resume in no order.
 */
#include <stdint.h>
#include <stdlib.h>

#include "coresight_port/etm.h"

#if __has_attribute(noipa)
#define KEPT __attribute__((noipa, used))
#else
#define KEPT __attribute__((noinline, used))
#endif

#define ICSR           (*(volatile uint32_t *)0xe000ed04)
#define ICSR_PENDSVSET (1u << 28)
#define XPSR_THUMB     (1u << 24)
#define STACK_WORDS    256
#define SAVED_WORDS    16 /* r4 to r11, then the exception frame */
#define TASKS          3

#ifndef YIELDS
#define YIELDS 1
#endif

/* Task 0 is main(). */
static const uint8_t order[] = { 1, 2, 3, 3, 1, 1, 3, 2, 2, 1, 3, 2, 3, 1, 2, 0 };
static uint32_t stacks[TASKS][STACK_WORDS] __attribute__((aligned(8)));
static uint32_t *saved_sp[1 + TASKS];
static unsigned int current, turn;
static volatile int sink;

KEPT static uint32_t *choose_task(uint32_t *sp)
{
	saved_sp[current] = sp;
	current = order[turn++];
	return saved_sp[current];
}

__attribute__((naked)) void PendSV_Handler(void)
{
	__asm__("push {r4-r11}\n\t"
		"mov r0, sp\n\t"
		"mov r4, lr\n\t"
		"bl choose_task\n\t"
		"mov lr, r4\n\t"
		"mov sp, r0\n\t"
		"pop {r4-r11}\n\t"
		"bx lr");
}

KEPT static void yield(void)
{
	ICSR = ICSR_PENDSVSET;
	__asm__ volatile("dsb\n\tisb" ::: "memory");
	sink++;
}

KEPT static void step(void)
{
	sink++;
}

KEPT static void wait_and_work(int rounds)
{
	for (volatile int i = 0; i < YIELDS; i++)
		yield();
	while (rounds--)
		step();
}

KEPT static void light_task(void)
{
	for (;;)
		wait_and_work(2);
}

KEPT static void middle_task(void)
{
	for (;;)
		wait_and_work(6);
}

KEPT static void heavy_task(void)
{
	for (;;)
		wait_and_work(60);
}

int main(void)
{
	void (*const entries[TASKS])(void) = { light_task, middle_task, heavy_task };

	for (int i = 0; i < TASKS; i++) {
		saved_sp[1 + i] = stacks[i] + STACK_WORDS - SAVED_WORDS;
		stacks[i][STACK_WORDS - 2] = (uintptr_t)entries[i] & ~1u;
		stacks[i][STACK_WORDS - 1] = XPSR_THUMB;
	}
	etm_start();
	yield();
	etm_stop();
	return EXIT_SUCCESS;
}
