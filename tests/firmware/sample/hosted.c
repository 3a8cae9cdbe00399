/* Takes samples in a Linux program, whose call-frame information is in .eh_frame. */
#include <stdio.h>
#include <ucontext.h>

#include "fwtrace_port.h"
#include "fwtrace_sample.h"

extern char __executable_start[], etext[];

#if FWTRACE_RTT
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern struct {
	uint32_t id[4], up_count, down_count;
	const char *name, *buffer;
	uint32_t size, write;
} _SEGGER_RTT;
#else
void fwtrace_port_write(const char *bytes, size_t size)
{
	fwrite(bytes, 1, size, stdout);
}
#endif

__attribute__((noinline)) static void leaf(void)
{
	static ucontext_t context;
	const greg_t *registers = context.uc_mcontext.gregs;

	getcontext(&context);
	fwtrace_sample(&(struct fwtrace_interrupted){
		.pc = registers[REG_RIP], .sp = registers[REG_RSP], .fp = registers[REG_RBP] });
}

__attribute__((noinline)) static void descend(int depth)
{
	volatile char array[100 * depth + 1];

	array[0] = 0;
	if (depth)
		descend(depth - 1);
	else
		leaf();
	array[0]++;
}

int main(int argc, char **argv)
{
	static struct fwtrace_sample_memory memory;

	memory.code = (struct fwtrace_range){ (uintptr_t)__executable_start, (uintptr_t)etext };
	/* With an argument, the stack is in no RAM that the sampler may read. */
	memory.ram[0] = (struct fwtrace_range){ 0, argc > 1 ? 0 : (uintptr_t)argv };
	fwtrace_sample_start(1000, &memory);
	for (int i = 0; i < 200; i++)
		descend(i == 199 ? 30 : i % 2);
	fwtrace_flush();
#if FWTRACE_RTT
	fwrite(_SEGGER_RTT.buffer, 1, _SEGGER_RTT.write, stdout);
#endif
	return 0;
}
