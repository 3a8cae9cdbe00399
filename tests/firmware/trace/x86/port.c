/* A port for a Linux program, which overwrites every register that a C function may. */
#include <stdio.h>

#include "fwtrace.h"
#include "fwtrace_port.h"

FWTRACE_SKIP static void overwrite_registers(void)
{
	__asm__ volatile(".rept 8\n fldpi\n .endr\n .rept 8\n fstp %%st\n .endr" : : : "memory");
#ifdef __SSE2__
	__asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n pcmpeqb %%xmm\\n, %%xmm\\n\n .endr"
			 :
			 :
			 : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7");
#endif
	__asm__ volatile("mov $-1, %%eax\n mov %%eax, %%ecx\n mov %%eax, %%edx"
			 :
			 :
			 : "eax", "ecx", "edx");
}

FWTRACE_SKIP void fwtrace_port_write(const char *bytes, size_t size)
{
	fwrite(bytes, 1, size, stdout);
}

FWTRACE_SKIP bool fwtrace_port_can_write(size_t size)
{
	return size > 0;
}

/* Every hook calls this. */
FWTRACE_SKIP unsigned int fwtrace_port_interrupt(void)
{
	overwrite_registers();
	return 0;
}

__attribute__((constructor)) FWTRACE_SKIP static void start_tracing(void)
{
	fwtrace_start(1000000000);
}

__attribute__((destructor)) FWTRACE_SKIP static void finish_tracing(void)
{
	fwtrace_flush();
}
