/* The USART of the STM32F4 (ST RM0090). */
#include "drivers/uart.h"

#define USART_SR      0x00
#define USART_SR_RXNE (1u << 5)
#define USART_SR_TC   (1u << 6)
#define USART_SR_TXE  (1u << 7)
#define USART_DR      0x04
#define USART_BRR     0x08
#define USART_CR1     0x0c
#define USART_CR1_RE  (1u << 2)
#define USART_CR1_TE  (1u << 3)
#define USART_CR1_UE  (1u << 13)

void console_uart_init(const struct board_uart *uart)
{
	reg_write32(uart->base + USART_CR1, 0);
	reg_write32(uart->base + USART_BRR, uart_cycles_per_bit(uart));
	reg_write32(uart->base + USART_CR1, USART_CR1_UE | USART_CR1_RE | USART_CR1_TE);
}

bool console_uart_can_send(const struct board_uart *uart)
{
	return reg_read32(uart->base + USART_SR) & USART_SR_TXE;
}

void console_uart_send(const struct board_uart *uart, uint8_t byte)
{
	reg_write32(uart->base + USART_DR, byte);
}

bool console_uart_is_idle(const struct board_uart *uart)
{
	return reg_read32(uart->base + USART_SR) & USART_SR_TC;
}

/* Reading SR and then DR also clears an overrun. */
int console_uart_receive(const struct board_uart *uart)
{
	if (!(reg_read32(uart->base + USART_SR) & USART_SR_RXNE))
		return -1;
	return (uint8_t)reg_read32(uart->base + USART_DR);
}
