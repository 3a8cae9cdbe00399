/* Plays a kernel's part on one stack: two tasks deadlock, and a third reports it. */
#include "platform/irq.h"
#include "platform/reg.h"
#include "trace/fwtrace_kernel.h"

#define SCB_ICSR           0xe000ed04
#define SCB_ICSR_PENDSVSET (1u << 28)

static int red, blue, guard, left, right, blocks[2];

FWTRACE_SKIP void PendSV_Handler(void)
{
	fwtrace_interrupt_exit();
	fwtrace_interrupt_enter(0);
	fwtrace_task_ready(&guard);
	fwtrace_interrupt_exit();
}

__attribute__((noinline)) FWTRACE_SKIP static void allocate(const void *block, size_t size)
{
	fwtrace_allocated(block, size, FWTRACE_CALLER());
}

static void watch(void)
{
	allocate(&blocks[0], 24);
	allocate(&blocks[1], 100);
	fwtrace_freed(&blocks[1]);
	fwtrace_value("offset", -7);
	fwtrace_crash("watchdog", NULL, 0);
}

static void blue_waits(void)
{
	fwtrace_wait_to_take(&left, FWTRACE_MUTEX, 0);
	reg_write32(SCB_ICSR, SCB_ICSR_PENDSVSET);
	__asm__ volatile("isb");
	fwtrace_task_switch(&guard, NULL);
	watch();
}

static void red_waits(void)
{
	fwtrace_wait_to_take(&right, FWTRACE_MUTEX, 0);
	fwtrace_task_switch(&blue, NULL);
	/* Wraps the ring, which loses the names and both takes. */
	for (int i = 0; i < 200; i++)
		fwtrace_mark("filler");
	blue_waits();
}

int main(void)
{
	fwtrace_task_created(&red, "red", 1);
	fwtrace_task_created(&blue, "blue", 2);
	fwtrace_task_created(&guard, "guard", 3);
	fwtrace_object_name(&left, "left");
	fwtrace_object_name(&right, "right");
	fwtrace_task_switch(&blue, NULL);
	fwtrace_object_taken(&right, FWTRACE_MUTEX, 0);
	fwtrace_task_switch(&red, NULL);
	fwtrace_object_taken(&left, FWTRACE_MUTEX, 0);
	red_waits();
	return 0;
}
