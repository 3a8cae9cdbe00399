/*
 * The C library's system calls. An application may replace any of them. The only file is the
 * console.
 */
#define _COMPILING_NEWLIB /* makes newlib's headers declare them */
#define _DEFAULT_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include "libc/libc.h"
#include "platform/compiler.h"
#include "platform/console.h"
#include "platform/power.h"

#ifdef __PICOLIBC__
#define SYSCALL(name) name
typedef ssize_t io_result_t;
#else
#define SYSCALL(name) _##name
typedef int io_result_t;
#endif

#define EXIT_STATUS_SIGNALLED 128

extern char __heap_start[], __heap_end[];

char libc_read_byte(void)
{
	int byte;

	while ((byte = console_get()) < 0)
		;
	return byte == '\r' ? '\n' : (char)byte;
}

static int fail(int error)
{
	errno = error;
	return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the libraries' names are
 * reserved */

WEAK void *SYSCALL(sbrk)(ptrdiff_t increment)
{
	static char *top = __heap_start;
	char *before = top;

	if (increment > __heap_end - top || increment < __heap_start - top) {
		errno = ENOMEM;
		return (void *)-1;
	}
	top += increment;
	return before;
}

WEAK io_result_t SYSCALL(write)(MAYBE_UNUSED int file, const void *bytes, size_t length)
{
	console_write(bytes, length);
	return (io_result_t)length;
}

WEAK io_result_t SYSCALL(read)(MAYBE_UNUSED int file, void *bytes, size_t length)
{
	if (!length)
		return 0;
	*(char *)bytes = libc_read_byte();
	return 1;
}

WEAK int SYSCALL(fstat)(MAYBE_UNUSED int file, struct stat *status)
{
	*status = (struct stat){ .st_mode = S_IFCHR };
	return 0;
}

WEAK int SYSCALL(isatty)(MAYBE_UNUSED int file)
{
	return 1;
}

WEAK int SYSCALL(close)(MAYBE_UNUSED int file)
{
	return 0;
}

WEAK off_t SYSCALL(lseek)(MAYBE_UNUSED int file, MAYBE_UNUSED off_t offset, MAYBE_UNUSED int whence)
{
	return fail(ESPIPE);
}

WEAK int SYSCALL(open)(MAYBE_UNUSED const char *path, MAYBE_UNUSED int flags, ...)
{
	return fail(ENOENT);
}

WEAK int SYSCALL(stat)(MAYBE_UNUSED const char *path, MAYBE_UNUSED struct stat *status)
{
	return fail(ENOENT);
}

WEAK int SYSCALL(link)(MAYBE_UNUSED const char *from, MAYBE_UNUSED const char *to)
{
	return fail(ENOENT);
}

WEAK int SYSCALL(unlink)(MAYBE_UNUSED const char *path)
{
	return fail(ENOENT);
}

WEAK int SYSCALL(gettimeofday)(MAYBE_UNUSED struct timeval *now, MAYBE_UNUSED void *zone)
{
	return fail(ENOSYS);
}

WEAK clock_t SYSCALL(times)(MAYBE_UNUSED struct tms *times)
{
	return (clock_t)fail(ENOSYS);
}

WEAK pid_t SYSCALL(getpid)(void)
{
	return 1;
}

/* abort() comes here. */
WEAK int SYSCALL(kill)(MAYBE_UNUSED pid_t process, int signal)
{
	platform_exit(EXIT_STATUS_SIGNALLED + signal);
}

void _exit(int status)
{
	platform_exit(status);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
