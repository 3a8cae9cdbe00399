/* The PrimeCell UART (Arm DDI 0183). */
#include "drivers/uart.h"

#define UARTDR           0x00
#define UARTFR           0x18
#define UARTFR_BUSY      (1u << 3)
#define UARTFR_RXFE      (1u << 4)
#define UARTFR_TXFF      (1u << 5)
#define UARTIBRD         0x24
#define UARTFBRD         0x28
#define UARTFBRD_BITS    6
#define UARTLCR_H        0x2c
#define UARTLCR_H_WLEN_8 (3u << 5)
#define UARTCR           0x30
#define UARTCR_UARTEN    (1u << 0)
#define UARTCR_TXE       (1u << 8)
#define UARTCR_RXE       (1u << 9)

#define SAMPLES_PER_BIT 16

/* The FIFOs stay off: turning them on discards input that has already arrived. */
void console_uart_init(const struct board_uart *uart)
{
	uint32_t divisor = (uart_cycles_per_bit(uart) << UARTFBRD_BITS) / SAMPLES_PER_BIT;

	reg_write32(uart->base + UARTCR, 0);
	reg_write32(uart->base + UARTIBRD, divisor >> UARTFBRD_BITS);
	reg_write32(uart->base + UARTFBRD, divisor & ((1u << UARTFBRD_BITS) - 1));
	reg_write32(uart->base + UARTLCR_H, UARTLCR_H_WLEN_8);
	reg_write32(uart->base + UARTCR, UARTCR_UARTEN | UARTCR_TXE | UARTCR_RXE);
}

bool console_uart_can_send(const struct board_uart *uart)
{
	return !(reg_read32(uart->base + UARTFR) & UARTFR_TXFF);
}

void console_uart_send(const struct board_uart *uart, uint8_t byte)
{
	reg_write32(uart->base + UARTDR, byte);
}

bool console_uart_is_idle(const struct board_uart *uart)
{
	return !(reg_read32(uart->base + UARTFR) & UARTFR_BUSY);
}

int console_uart_receive(const struct board_uart *uart)
{
	if (reg_read32(uart->base + UARTFR) & UARTFR_RXFE)
		return -1;
	return (uint8_t)reg_read32(uart->base + UARTDR);
}
