/* Starting picolibc, and its standard streams. */
#include <stdio.h>

#include "libc/libc.h"
#include "platform/compiler.h"
#include "platform/console.h"

static int put(char byte, MAYBE_UNUSED FILE *stream)
{
	console_put(byte);
	return (unsigned char)byte;
}

static int get(MAYBE_UNUSED FILE *stream)
{
	return (unsigned char)libc_read_byte();
}

/* NOLINTNEXTLINE(misc-non-copyable-objects): this is how picolibc defines a stream */
static FILE console = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);

FILE *const stdin = &console;
FILE *const stdout = &console;
FILE *const stderr = &console;

void libc_start(void)
{
	__libc_init_array();
}
