/* Connects the board's UART to standard input and output. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct serial_console {
	uint8_t buffer[4096];
	const uint8_t *input;
	size_t input_size;
	bool at_end;
	unsigned int polls_to_skip;
};

/* Takes input from `text`, whose escapes are replaced in place, and not from standard input. */
void serial_console_set_input(struct serial_console *console, char *text);

bool serial_console_has_input(struct serial_console *console);
/* The next byte of input, or 0 if none is waiting. */
uint8_t serial_console_get(struct serial_console *console);
void serial_console_put(uint8_t byte);
