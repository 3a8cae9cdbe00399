/* It has FreeRTOS's shape and names, so that the header for FreeRTOS attaches to it. */
#include "scheduler.h"

#include "platform/irq.h"
#include "platform/reg.h"
#include "trace/fwtrace.h"
#if CONFIG_TRACE_TASKS
#include "trace/fwtrace_freertos.h"
#else
#define traceTASK_SWITCHED_IN()
#define traceTASK_DELETE(task)
#endif

#define SCB_ICSR           0xe000ed04
#define SCB_ICSR_PENDSVSET (1u << 28)
#define EXC_RETURN_MSP     0xfffffff9
#define XPSR_THUMB         (1u << 24)
#define STACK_WORDS        1024
#define TASKS              3

struct saved_state {
	uint32_t r3_to_r11[9], exc_return;
	uint32_t r0, r1_to_r3[3], r12, lr, pc, xpsr;
};

struct task {
	struct saved_state *state;
	const char *pcTaskName;
	void (*body)(void);
	volatile bool ready;
};

static struct task tasks[TASKS] = { { .pcTaskName = "idle", .ready = true } };
static struct task *pxCurrentTCB = tasks;
static uint64_t stacks[TASKS - 1][STACK_WORDS / 2];
static volatile bool running;

struct saved_state *vTaskSwitchContext(struct saved_state *state);

/* Instrumented, as FreeRTOS's may be: it is entered in one task and returns in another. */
__attribute__((used)) struct saved_state *vTaskSwitchContext(struct saved_state *state)
{
	pxCurrentTCB->state = state;
	do
		pxCurrentTCB = &tasks[(pxCurrentTCB - tasks + 1) % TASKS];
	while (!pxCurrentTCB->ready);
	traceTASK_SWITCHED_IN();
	return pxCurrentTCB->state;
}

__attribute__((naked)) FWTRACE_SKIP void PendSV_Handler(void)
{
	__asm__ volatile("cpsid i\n\t"
			 "push {r3-r11, lr}\n\t"
			 "mov r0, sp\n\t"
			 "bl vTaskSwitchContext\n\t"
			 "mov sp, r0\n\t"
			 "cpsie i\n\t"
			 "pop {r3-r11, pc}");
}

void scheduler_tick(void)
{
	if (running)
		reg_write32(SCB_ICSR, SCB_ICSR_PENDSVSET);
}

/* It never returns. */
static void run_task(struct task *task)
{
	task->body();
	irq_save();
	task->ready = false;
	traceTASK_DELETE(task);
	irq_unmask();
	for (;;)
		;
}

static void create(int index, void (*body)(void), const char *name)
{
	struct saved_state *state = (struct saved_state *)(&stacks[index - 1] + 1) - 1;

	state->exc_return = EXC_RETURN_MSP;
	state->r0 = (uintptr_t)&tasks[index];
	state->pc = (uintptr_t)run_task & ~1u;
	state->xpsr = XPSR_THUMB;
	tasks[index] = (struct task){ state, name, body, true };
}

void scheduler_run(void (*first)(void), const char *first_name, void (*second)(void),
		   const char *second_name)
{
	create(1, first, first_name);
	create(2, second, second_name);
	running = true;
	while (tasks[1].ready || tasks[2].ready)
		;
	running = false;
}
