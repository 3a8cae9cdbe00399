/*
 * Preloaded, this gives pseudo-terminals what libserialport asks of a real port: a device number
 * of their own, an entry in sysfs and modem lines. The library itself then runs unchanged.
 */
#undef _FILE_OFFSET_BITS
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define USB_SERIAL_MAJOR 188
#define SYSFS_ENTRY      "/sys/class/tty/pts/"

int __lxstat(int version, const char *path, struct stat *status);

static const char *redirect(const char *path)
{
	return strncmp(path, SYSFS_ENTRY, strlen(SYSFS_ENTRY)) ? path : "/proc/self/root";
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int stat64(const char *path, struct stat64 *status)
{
	int result = fstatat64(AT_FDCWD, path, status, 0);

	if (!result && !strncmp(path, "/dev/pts/", strlen("/dev/pts/")))
		status->st_rdev = makedev(USB_SERIAL_MAJOR, 0);
	return result;
}

int lstat(const char *path, struct stat *status)
{
	return fstatat(AT_FDCWD, redirect(path), status, AT_SYMLINK_NOFOLLOW);
}

int __lxstat(int version, const char *path, struct stat *status)
{
	(void)version;
	return lstat(path, status);
}

ssize_t readlink(const char *path, char *target, size_t size)
{
	return readlinkat(AT_FDCWD, redirect(path), target, size);
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;

	va_start(arguments, request);

	void *argument = va_arg(arguments, void *);

	va_end(arguments);
	if (request == TIOCMGET)
		*(int *)argument = TIOCM_DTR | TIOCM_RTS;
	if (request == TIOCMGET || request == TIOCMBIS || request == TIOCMBIC)
		return 0;
	return (int)syscall(SYS_ioctl, fd, request, argument);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
