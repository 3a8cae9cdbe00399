/* The Cadence UART of the Zynq chips (Xilinx UG585, B.33). The boot loader sets the baud rate. */
#include "drivers/uart.h"

#define UART_CR         0x00
#define UART_CR_RXEN    (1u << 2)
#define UART_CR_TXEN    (1u << 4)
#define UART_SR         0x2c
#define UART_SR_RXEMPTY (1u << 1)
#define UART_SR_TXEMPTY (1u << 3)
#define UART_SR_TXFULL  (1u << 4)
#define UART_SR_TACTIVE (1u << 11)
#define UART_FIFO       0x30

void console_uart_init(const struct board_uart *uart)
{
	reg_write32(uart->base + UART_CR, UART_CR_RXEN | UART_CR_TXEN);
}

bool console_uart_can_send(const struct board_uart *uart)
{
	return !(reg_read32(uart->base + UART_SR) & UART_SR_TXFULL);
}

void console_uart_send(const struct board_uart *uart, uint8_t byte)
{
	reg_write32(uart->base + UART_FIFO, byte);
}

bool console_uart_is_idle(const struct board_uart *uart)
{
	uint32_t status = reg_read32(uart->base + UART_SR);

	return (status & UART_SR_TXEMPTY) && !(status & UART_SR_TACTIVE);
}

int console_uart_receive(const struct board_uart *uart)
{
	if (reg_read32(uart->base + UART_SR) & UART_SR_RXEMPTY)
		return -1;
	return (uint8_t)reg_read32(uart->base + UART_FIFO);
}
