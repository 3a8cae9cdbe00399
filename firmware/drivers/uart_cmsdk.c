/* The APB UART of the Cortex-M System Design Kit (Arm DDI 0479). */
#include "drivers/uart.h"

#define UART_DATA          0x00
#define UART_STATE         0x04
#define UART_STATE_TX_FULL (1u << 0)
#define UART_STATE_RX_FULL (1u << 1)
#define UART_CTRL          0x08
#define UART_CTRL_TX_EN    (1u << 0)
#define UART_CTRL_RX_EN    (1u << 1)
#define UART_BAUDDIV       0x10

void console_uart_init(const struct board_uart *uart)
{
	reg_write32(uart->base + UART_BAUDDIV, uart_cycles_per_bit(uart));
	reg_write32(uart->base + UART_CTRL, UART_CTRL_TX_EN | UART_CTRL_RX_EN);
	/* Discards a stale byte. QEMU also delivers no input until this register has been read. */
	reg_read32(uart->base + UART_DATA);
}

bool console_uart_can_send(const struct board_uart *uart)
{
	return !(reg_read32(uart->base + UART_STATE) & UART_STATE_TX_FULL);
}

void console_uart_send(const struct board_uart *uart, uint8_t byte)
{
	reg_write32(uart->base + UART_DATA, byte);
}

size_t console_uart_send_many(const struct board_uart *uart, const char *bytes, size_t length)
{
	const char *at = bytes, *end = bytes + length;
	uintptr_t base = uart->base;

	while (!(reg_read32(base + UART_STATE) & UART_STATE_TX_FULL)) {
		reg_write32(base + UART_DATA, (uint8_t)*at++);
		if (at == end)
			break;
	}
	return (size_t)(at - bytes);
}

/* This UART does not say when its shift register is empty. */
bool console_uart_is_idle(const struct board_uart *uart)
{
	return console_uart_can_send(uart);
}

int console_uart_receive(const struct board_uart *uart)
{
	if (!(reg_read32(uart->base + UART_STATE) & UART_STATE_RX_FULL))
		return -1;
	return (uint8_t)reg_read32(uart->base + UART_DATA);
}
