/* The serial console. Bytes go out as they are, and nothing here masks interrupts. */
#ifndef PLATFORM_CONSOLE_H
#define PLATFORM_CONSOLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "platform/compiler.h"

PLATFORM_BEGIN_C

/* Whether console_put() would return without waiting. */
bool console_ready(void);

/* These wait for the UART. */
void console_put(char byte);
/* For the tracer's own lines, each of which ends in a newline. It takes fewer instructions. */
void console_write_records(const char *bytes, size_t length);
void console_write(const char *bytes, size_t length);
void console_print(const char *text);
void console_print_decimal(int value);
/* "0x" and as many digits as a pointer has. */
void console_print_hex(uintptr_t value);

bool console_is_mid_line(void);
/* Ends the current line, unless it is empty. */
void console_finish_line(void);

/* Waits until the last byte has left the UART. */
void console_flush(void);

/* The next byte received, or -1 at once if there is none. */
int console_get(void);

PLATFORM_END_C

#endif
