/* What emulators forgive and chips do not. It reads one letter, which chooses what to try. */
#include <stdio.h>

#include "platform/console.h"
#include "platform/cpu.h"

static _Alignas(16) char bytes[64];

#ifdef CONFIG_ARCH_ARMV8A

/* Enters the image as a boot loader would that leaves MDCR_EL2 trapping the debug registers. */
__asm__(".global careless_loader\n"
	"careless_loader: mrs x0, CurrentEL\n cmp x0, #8\n b.ne reset_entry\n"
	"mov x0, #0x200\n msr mdcr_el2, x0\n b reset_entry");

static void try(int letter)
{
	uint64_t sctlr = SYSREG_READ(sctlr_el1);

	/* A capital letter turns the MMU off for its attempt. */
	SYSREG_WRITE(sctlr_el1, letter < 'a' ? sctlr & ~1ul : sctlr);
	cpu_synchronize();
	if (letter == 'v' || letter == 'V')
		__asm__ volatile("str q0, [%0]" : : "r"(bytes + 8) : "memory");
	else if (letter == 'E')
		__asm__ volatile("st1 {v0.16b}, [%0]\n stp x0, x1, [%1]"
				 :
				 : "r"(bytes + 1), "r"(bytes + 8)
				 : "memory");
	else if (letter == 'w' || letter == 'W')
		__asm__ volatile("ldr wzr, [%0]" : : "r"(bytes + 1));
	else if (letter == 'd')
		(void)SYSREG_READ(mdscr_el1);
	else if (letter == 'n')
		printf("core %u\n", cpu_number());
	SYSREG_WRITE(sctlr_el1, sctlr);
	cpu_synchronize();
}

#else

static void try(int letter)
{
	uint32_t word;

	if (letter == 'w')
		__asm__ volatile("ldr %0, [%1]" : "=r"(word) : "r"(bytes + 1));
}

#endif

int main(void)
{
	int letter;

	console_print("ready\n");
	while ((letter = console_get()) < 0)
		;
	try(letter);
	snprintf(bytes + 1, sizeof(bytes) - 1, "%s %d", "survived", 42);
	puts(bytes + 1);
	return 0;
}
