/* A 16550 with its registers 4 bytes apart, as on OMAP3. */
#include "drivers/uart.h"

#define UART_RHR      0x00
#define UART_THR      0x00
#define UART_LSR      0x14
#define UART_LSR_DR   (1u << 0)
#define UART_LSR_THRE (1u << 5)
#define UART_LSR_TEMT (1u << 6)

/* The boot loader has used this UART as its own console, and its settings stay. */
void console_uart_init(MAYBE_UNUSED const struct board_uart *uart)
{
}

bool console_uart_can_send(const struct board_uart *uart)
{
	return reg_read32(uart->base + UART_LSR) & UART_LSR_THRE;
}

void console_uart_send(const struct board_uart *uart, uint8_t byte)
{
	reg_write32(uart->base + UART_THR, byte);
}

bool console_uart_is_idle(const struct board_uart *uart)
{
	return reg_read32(uart->base + UART_LSR) & UART_LSR_TEMT;
}

int console_uart_receive(const struct board_uart *uart)
{
	if (!(reg_read32(uart->base + UART_LSR) & UART_LSR_DR))
		return -1;
	return (uint8_t)reg_read32(uart->base + UART_RHR);
}
