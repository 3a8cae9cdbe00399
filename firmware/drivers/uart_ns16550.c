/* A 16550 with its registers 4 bytes apart, as on OMAP3, or 1 byte apart. */
#include "drivers/uart.h"

#define UART_RHR      0
#define UART_THR      0
#define UART_LSR      5
#define UART_LSR_DR   (1u << 0)
#define UART_LSR_THRE (1u << 5)
#define UART_LSR_TEMT (1u << 6)

#define BYTE_REGISTERS IS_ENABLED(CONFIG_UART_NS16550_BYTE_REGISTERS)

PLATFORM_INLINE uint32_t read_register(const struct board_uart *uart, unsigned int number)
{
	if (BYTE_REGISTERS)
		return *(volatile uint8_t *)(uart->base + number);
	return reg_read32(uart->base + sizeof(uint32_t) * number);
}

/* The boot loader has used this UART as its own console, and its settings stay. */
void console_uart_init(MAYBE_UNUSED const struct board_uart *uart)
{
}

bool console_uart_can_send(const struct board_uart *uart)
{
	return read_register(uart, UART_LSR) & UART_LSR_THRE;
}

void console_uart_send(const struct board_uart *uart, uint8_t byte)
{
	if (BYTE_REGISTERS)
		*(volatile uint8_t *)(uart->base + UART_THR) = byte;
	else
		reg_write32(uart->base + sizeof(uint32_t) * UART_THR, byte);
}

bool console_uart_is_idle(const struct board_uart *uart)
{
	return read_register(uart, UART_LSR) & UART_LSR_TEMT;
}

int console_uart_receive(const struct board_uart *uart)
{
	if (!(read_register(uart, UART_LSR) & UART_LSR_DR))
		return -1;
	return (uint8_t)read_register(uart, UART_RHR);
}
