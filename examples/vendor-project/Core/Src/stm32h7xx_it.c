#include "main.h"

volatile uint32_t uwTick;

static void HAL_IncTick(void)
{
	uwTick++;
}

void SysTick_Handler(void)
{
	HAL_IncTick();
}
