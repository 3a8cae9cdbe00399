#include "main.h"

#define BAUD 115200

/* PD8, to the ST-LINK. */
void MX_USART3_Init(void)
{
	RCC_AHB4ENR |= RCC_AHB4ENR_GPIODEN;
	RCC_APB1LENR |= RCC_APB1LENR_USART3EN;
	GPIOD_AFRH = (GPIOD_AFRH & ~0xfu) | 7;
	GPIOD_MODER = (GPIOD_MODER & ~(3u << 16)) | 2u << 16;
	USART3_BRR = (SYSTEM_CORE_CLOCK + BAUD / 2) / BAUD;
	USART3_CR1 = USART_CR1_UE | USART_CR1_TE;
}

void USART3_Transmit(const char *bytes, size_t size)
{
	while (size--) {
		while (!(USART3_ISR & USART_ISR_TXE))
			;
		USART3_TDR = (uint8_t)*bytes++;
	}
}
