#include "main.h"

#include "fwtrace.h"

static void MX_TIM2_Init(void)
{
	RCC_APB1LENR |= RCC_APB1LENR_TIM2EN;
	TIM2_CR1 = TIM_CR1_CEN;
}

static void HAL_Delay(uint32_t milliseconds)
{
	for (uint32_t start = uwTick; uwTick - start < milliseconds;)
		__WFI();
}

static void Application(void)
{
	SysTick_Config(SYSTEM_CORE_CLOCK / 1000);
	HAL_Delay(5);
	SYSTICK_CTRL = 0;

	Tracing_StartInstructions();

	float average = Filter_Run(10);

	Tracing_DumpInstructions();
	if (average == 1023.0f)
		USART3_Transmit("filter ok\n", 10);
}

int main(void)
{
	MX_USART3_Init();
	MX_TIM2_Init();
	fwtrace_start(SYSTEM_CORE_CLOCK);
	Application();
	fwtrace_flush();
	return 0;
}
