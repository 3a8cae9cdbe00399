/* Stands in for CMSIS and the device header: inline functions, and a few registers (ST RM0433). */
#pragma once

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define SYSTICK_CTRL REGISTER(0xe000e010)
#define SYSTICK_LOAD REGISTER(0xe000e014)
#define SYSTICK_VAL  REGISTER(0xe000e018)
#define SCB_CPACR    REGISTER(0xe000ed88)
#define RCC_AHB4ENR  REGISTER(0x580244e0)
#define RCC_APB1LENR REGISTER(0x580244e8)
#define GPIOD_MODER  REGISTER(0x58020c00)
#define GPIOD_AFRH   REGISTER(0x58020c24)
#define TIM2_CR1     REGISTER(0x40000000)
#define USART3_CR1   REGISTER(0x40004800)
#define USART3_BRR   REGISTER(0x4000480c)
#define USART3_ISR   REGISTER(0x4000481c)
#define USART3_TDR   REGISTER(0x40004828)

#define RCC_AHB4ENR_GPIODEN   (1u << 3)
#define RCC_APB1LENR_TIM2EN   (1u << 0)
#define RCC_APB1LENR_USART3EN (1u << 18)
#define TIM_CR1_CEN           (1u << 0)
#define USART_CR1_UE          (1u << 0)
#define USART_CR1_TE          (1u << 3)
#define USART_ISR_TXE         (1u << 7)

__attribute__((always_inline)) static inline void __WFI(void)
{
	__asm__ volatile("wfi");
}

static inline void SysTick_Config(uint32_t ticks)
{
	SYSTICK_LOAD = ticks - 1;
	SYSTICK_VAL = 0;
	SYSTICK_CTRL = 7; /* on, with its interrupt, from the core's clock */
}
