/* Attaches the sampler to this project's boards. trace_port/port.c has its console and its flush.
 */
#include "platform/clock.h"
#include "platform/hooks.h"
#include "platform/memory.h"
#include "sample_port/timer.h"
#include "trace/fwtrace_sample.h"
#include "trace_port/crash_registers.h"

extern uint8_t __stacks_start[], __stacks_end[], __heap_end[];

static const struct fwtrace_sample_memory memory = {
	.code = { (uintptr_t)__text_start, (uintptr_t)__text_end },
	/* The main stack, and then wherever an application may have put a task's. */
	.ram = { { (uintptr_t)__stacks_start, (uintptr_t)__stacks_end },
		 { (uintptr_t)__stacks_end, (uintptr_t)__heap_end } },
};

static void start_sampling(void)
{
	uint32_t period = fwtrace_sample_start(clock_hz(), &memory);

	if (period)
		sample_timer_start(period);
}

static void stop_sampling(MAYBE_UNUSED int status)
{
	sample_timer_stop();
}

static struct fwtrace_interrupted state_at(const struct fault *fault)
{
	struct fwtrace_interrupted at = { .pc = fault->pc, .sp = fault->sp, .lr = fault->lr };

#if defined(CONFIG_ARCH_ARMV8A)
	at.fp = fault->registers[29];
#elif defined(CONFIG_ARCH_RISCV)
	at.fp = fault->registers[8];
	at.extra = fault->registers[5];
#else
	at.fp = fault->registers[7];
	at.extra = fault->registers[11];
#endif
#ifdef CONFIG_ARCH_ARMV7M
	at.exception = fault->psr & 0x1ff;
	if (at.exception)
		__asm__ volatile("mrs %0, psp" : "=r"(at.process_sp));
#endif
	return at;
}

/* Sends every register: a call through a bad pointer is proved by the one that held it. */
static void send_crash(const struct fault *fault)
{
	static const char names[][4] = { "r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10",
					 "r11", "r12", "r13", "r14", "r15", "r16", "r17",
					 "r18", "r19", "r20", "r21", "r22", "r23", "r24",
					 "r25", "r26", "r27", "r28", "r29", "r30", "r31" };
	/* Not on the stack, as a fault handler's is small. */
	static struct fwtrace_register all[CRASH_REGISTER_COUNT + FAULT_REGISTERS - 4];
	const struct fwtrace_register usual[CRASH_REGISTER_COUNT] = CRASH_REGISTERS(fault);
	const struct fwtrace_interrupted at = state_at(fault);
	size_t count;

	sample_timer_stop();
	for (count = 0; count < CRASH_REGISTER_COUNT; count++)
		all[count] = usual[count];
	for (size_t i = 4; i < FAULT_REGISTERS; i++)
		all[count++] = (struct fwtrace_register){ names[i - 4], fault->registers[i] };
	fwtrace_sample_crash(fault->cause, all, count, &at);
}

HOOK_BEFORE_MAIN(90, start_sampling);
HOOK_EXIT(05, stop_sampling);
HOOK_FAULT(81, send_crash);
