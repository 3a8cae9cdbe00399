/* newlib's system calls. Every open file is the console. An application may replace any of them. */
#define _COMPILING_NEWLIB /* makes its headers declare them */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include "libc/system.h"
#include "platform/compiler.h"
#include "platform/console.h"
#include "platform/internal.h"

#define WEAK __attribute__((weak))

void __libc_fini_array(void);
void _init(void);
void _fini(void);

void libc_start(void)
{
	atexit(__libc_fini_array);
	__libc_init_array();
}

/* These two come from crti.o in a hosted link. The arrays above do their work. */
WEAK void _init(void)
{
}

WEAK void _fini(void)
{
}

static int fail(int error)
{
	errno = error;
	return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): newlib's names are reserved */

WEAK void *_sbrk(ptrdiff_t increment)
{
	return system_grow_heap(increment);
}

WEAK int _write(MAYBE_UNUSED int file, const void *bytes, size_t length)
{
	console_write(bytes, length);
	return (int)length;
}

WEAK int _read(MAYBE_UNUSED int file, void *bytes, size_t length)
{
	if (!length)
		return 0;
	*(char *)bytes = system_read_byte();
	return 1;
}

WEAK int _fstat(MAYBE_UNUSED int file, struct stat *status)
{
	*status = (struct stat){ .st_mode = S_IFCHR };
	return 0;
}

WEAK int _isatty(MAYBE_UNUSED int file)
{
	return 1;
}

WEAK int _close(MAYBE_UNUSED int file)
{
	return 0;
}

WEAK off_t _lseek(MAYBE_UNUSED int file, MAYBE_UNUSED off_t offset, MAYBE_UNUSED int whence)
{
	return fail(ESPIPE);
}

WEAK int _open(MAYBE_UNUSED const char *path, MAYBE_UNUSED int flags, ...)
{
	return fail(ENOENT);
}

WEAK int _gettimeofday(MAYBE_UNUSED struct timeval *now, MAYBE_UNUSED void *zone)
{
	return fail(ENOSYS);
}

WEAK clock_t _times(MAYBE_UNUSED struct tms *times)
{
	return (clock_t)fail(ENOSYS);
}

WEAK pid_t _getpid(void)
{
	return 1;
}

WEAK int _kill(MAYBE_UNUSED pid_t process, int signal)
{
	system_raise(signal);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
