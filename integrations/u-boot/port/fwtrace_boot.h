/* The calls that install.sh adds to U-Boot. They do nothing in a build that is not traced. */
#pragma once

#if CONFIG_IS_ENABLED(FWTRACE)
/* The caller's stack frame holds the ring, so it must last until fwtrace_boot_reserve(). */
#define FWTRACE_BOOT_START()                           \
	char fwtrace_early[CONFIG_FWTRACE_EARLY_SIZE]; \
	fwtrace_boot_start(fwtrace_early, sizeof(fwtrace_early))

void fwtrace_boot_start(void *memory, unsigned long size);
/* An initcall. Reserves DRAM below gd->relocaddr, and moves the ring there. */
int fwtrace_boot_reserve(void);
/* Sends what is left, and ends the trace. */
void fwtrace_boot_end(void);

#define FWTRACE_BOOT_RESERVE fwtrace_boot_reserve,
#else
#define FWTRACE_BOOT_START() ((void)0)
#define FWTRACE_BOOT_RESERVE
#define fwtrace_boot_end() ((void)0)
#endif
