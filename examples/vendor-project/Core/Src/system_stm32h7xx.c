#include "main.h"

void SystemInit(void)
{
	SCB_CPACR |= 0xfu << 20; /* the FPU */
	__asm__ volatile("dsb\n\tisb");
}
