#include "vboard/console.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/util.h"

/* Firmware also reads the UART's status for each byte it sends, so most reads skip poll(). */
#define POLLS_PER_SYSTEM_CALL 1000
#define CTRL_D                4

static const char *unescape(const char *text, char *byte)
{
	static const char letters[] = "nrt\\", values[] = "\n\r\t\\";
	const char *letter = text[0] == '\\' && text[1] ? strchr(letters, text[1]) : NULL;

	if (letter) {
		*byte = values[letter - letters];
		return text + 2;
	}
	if (text[0] == '\\' && text[1] == 'x' && hex_digit(text[2]) >= 0 &&
	    hex_digit(text[3]) >= 0) {
		*byte = (char)(hex_digit(text[2]) * 16 + hex_digit(text[3]));
		return text + 4;
	}
	*byte = text[0];
	return text + 1;
}

void serial_console_set_input(struct serial_console *console, char *text)
{
	size_t size = 0;

	for (const char *rest = text; *rest; size++)
		rest = unescape(rest, text + size);
	console->input = (const uint8_t *)text;
	console->input_size = size;
	console->at_end = true;
}

bool serial_console_has_input(struct serial_console *console)
{
	struct pollfd wanted = { STDIN_FILENO, POLLIN, 0 };
	ssize_t size;

	if (console->input_size || console->at_end || console->polls_to_skip--)
		return console->input_size;
	console->polls_to_skip = POLLS_PER_SYSTEM_CALL;
	if (poll(&wanted, 1, 0) <= 0)
		return false;
	size = read(STDIN_FILENO, console->buffer, sizeof(console->buffer));
	/* A terminal turns Ctrl-D into an empty read. A serial cable would pass it on. */
	if (!size && !(wanted.revents & POLLHUP) && isatty(STDIN_FILENO))
		console->buffer[size++] = CTRL_D;
	console->at_end = size <= 0;
	console->input = console->buffer;
	console->input_size = MAX(size, 0);
	console->polls_to_skip = 0;
	return console->input_size;
}

uint8_t serial_console_get(struct serial_console *console)
{
	if (!serial_console_has_input(console))
		return 0;
	console->input_size--;
	return *console->input++;
}

void serial_console_put(uint8_t byte)
{
	putchar_unlocked(byte);
}
