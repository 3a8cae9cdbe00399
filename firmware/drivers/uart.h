/* What a UART driver supplies. A board links one. None of these waits, and none keeps state. */
#ifndef DRIVERS_UART_H
#define DRIVERS_UART_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "platform/board.h"

void console_uart_init(const struct board_uart *uart);
bool console_uart_can_send(const struct board_uart *uart);
void console_uart_send(const struct board_uart *uart, uint8_t byte);
bool console_uart_is_idle(const struct board_uart *uart);

/*
 * Sends bytes for as long as the UART takes them, and returns how many. `length` is not 0. A driver
 * may supply it, to save the two calls for each byte that the console's own version makes.
 */
size_t console_uart_send_many(const struct board_uart *uart, const char *bytes, size_t length);

/* A byte, or -1 if none has arrived. */
int console_uart_receive(const struct board_uart *uart);

/* The input clock's cycles per bit, rounded. */
PLATFORM_INLINE uint32_t uart_cycles_per_bit(const struct board_uart *uart)
{
	return (uart->clock_hz + CONFIG_CONSOLE_BAUD / 2) / CONFIG_CONSOLE_BAUD;
}

#endif
