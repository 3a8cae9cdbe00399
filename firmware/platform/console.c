#include "platform/console.h"

#include "drivers/uart.h"
#include "platform/clock.h"
#include "trace/fwtrace.h"

#define BITS_PER_BYTE 10 /* with the start and stop bits */

static volatile uint32_t last_sent_at;
static bool line_open;

PLATFORM_INLINE bool pacing_allows_a_byte(void)
{
	if (!IS_ENABLED(CONFIG_CONSOLE_PACED))
		return true;

	/*
	 * Read this before the clock. Otherwise a handler that sends a byte in between makes it
	 * later than the clock's reading.
	 */
	uint32_t since = last_sent_at;

	return clock_now() - since >= clock_hz() / (CONFIG_CONSOLE_BAUD / BITS_PER_BYTE);
}

bool console_ready(void)
{
	return pacing_allows_a_byte() && console_uart_can_send(&this_board.uart);
}

void console_put(char byte)
{
	while (!console_ready())
		;
	if (IS_ENABLED(CONFIG_CONSOLE_PACED))
		last_sent_at = clock_now();
	console_uart_send(&this_board.uart, (uint8_t)byte);
	line_open = byte != '\n';
	fwtrace_console_byte(byte);
}

__attribute__((weak)) size_t console_uart_send_many(const struct board_uart *uart,
						    const char *bytes, size_t length)
{
	size_t sent = 0;

	while (sent < length && console_uart_can_send(uart))
		console_uart_send(uart, (uint8_t)bytes[sent++]);
	return sent;
}

void console_write_records(const char *bytes, size_t length)
{
	for (size_t sent = 0; sent < length;) {
		if (IS_ENABLED(CONFIG_CONSOLE_PACED))
			console_put(bytes[sent++]);
		else
			sent += console_uart_send_many(&this_board.uart, bytes + sent,
						       length - sent);
	}
	line_open = false;
}

void console_write(const char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		console_put(bytes[i]);
}

void console_print(const char *text)
{
	while (*text)
		console_put(*text++);
}

void console_print_decimal(int value)
{
	char digits[sizeof("2147483648")];
	size_t start = sizeof(digits);
	unsigned int rest = value < 0 ? -(unsigned int)value : (unsigned int)value;

	do {
		digits[--start] = (char)('0' + rest % 10);
		rest /= 10;
	} while (rest);
	if (value < 0)
		console_put('-');
	console_write(digits + start, sizeof(digits) - start);
}

void console_print_hex(uintptr_t value)
{
	console_print("0x");
	for (int shift = 8 * sizeof(value) - 4; shift >= 0; shift -= 4)
		console_put("0123456789abcdef"[(value >> shift) & 0xf]);
}

FWTRACE_SKIP bool console_is_mid_line(void)
{
	return line_open;
}

void console_finish_line(void)
{
	if (line_open)
		console_put('\n');
}

void console_flush(void)
{
	while (!pacing_allows_a_byte() || !console_uart_is_idle(&this_board.uart))
		;
}

int console_get(void)
{
	return console_uart_receive(&this_board.uart);
}
