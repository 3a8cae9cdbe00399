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

static void send_crash(const struct fault *fault)
{
	const struct fwtrace_interrupted at = state_at(fault);
	const struct fwtrace_register registers[] = CRASH_REGISTERS(fault);

	sample_timer_stop();
	fwtrace_sample_crash(fault->cause, registers, sizeof(registers) / sizeof(registers[0]),
			     &at);
}

HOOK_BEFORE_MAIN(90, start_sampling);
HOOK_EXIT(05, stop_sampling);
HOOK_FAULT(81, send_crash);
