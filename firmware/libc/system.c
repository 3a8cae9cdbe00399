#include "libc/system.h"

#include <errno.h>
#include <unistd.h>

#include "platform/console.h"
#include "platform/power.h"

#define EXIT_STATUS_SIGNALLED 128

extern char heap_start[], heap_end[];

void *system_grow_heap(ptrdiff_t increment)
{
	static char *top = heap_start;
	char *before = top;

	if (increment > heap_end - top || increment < heap_start - top) {
		errno = ENOMEM;
		return (void *)-1;
	}
	top += increment;
	return before;
}

char system_read_byte(void)
{
	int byte;

	while ((byte = console_get()) < 0)
		;
	return byte == '\r' ? '\n' : (char)byte;
}

void system_raise(int signal)
{
	platform_exit(EXIT_STATUS_SIGNALLED + signal);
}

void _exit(int status)
{
	platform_exit(status);
}
