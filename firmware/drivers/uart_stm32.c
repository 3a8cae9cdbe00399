/* The USART of the STM32H7 (ST RM0433). */
#include "drivers/uart.h"

#define USART_CR1        0x00
#define USART_CR1_UE     (1u << 0)
#define USART_CR1_RE     (1u << 2)
#define USART_CR1_TE     (1u << 3)
#define USART_CR3        0x08
#define USART_CR3_OVRDIS (1u << 12)
#define USART_BRR        0x0c
#define USART_ISR        0x1c
#define USART_ISR_RXNE   (1u << 5)
#define USART_ISR_TC     (1u << 6)
#define USART_ISR_TXE    (1u << 7)
#define USART_RDR        0x24
#define USART_TDR        0x28

void console_uart_init(const struct board_uart *uart)
{
	reg_write32(uart->base + USART_CR1, 0);
	reg_write32(uart->base + USART_BRR, uart_cycles_per_bit(uart));
	/* Otherwise one overrun stops reception until it is acknowledged. */
	reg_write32(uart->base + USART_CR3, USART_CR3_OVRDIS);
	reg_write32(uart->base + USART_CR1, USART_CR1_UE | USART_CR1_RE | USART_CR1_TE);
}

bool console_uart_can_send(const struct board_uart *uart)
{
	return reg_read32(uart->base + USART_ISR) & USART_ISR_TXE;
}

void console_uart_send(const struct board_uart *uart, uint8_t byte)
{
	reg_write32(uart->base + USART_TDR, byte);
}

bool console_uart_is_idle(const struct board_uart *uart)
{
	return reg_read32(uart->base + USART_ISR) & USART_ISR_TC;
}

int console_uart_receive(const struct board_uart *uart)
{
	if (!(reg_read32(uart->base + USART_ISR) & USART_ISR_RXNE))
		return -1;
	return (uint8_t)reg_read32(uart->base + USART_RDR);
}
