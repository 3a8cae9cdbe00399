/* Opens a serial port as 8N1 with no flow control, or says why that cannot be done. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <libserialport.h>
#include <limits.h>
#include <linux/major.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>

#include "base/util.h"
#include "capture/transport/link.h"

#define PORTS_LISTED_MAX 8

struct device {
	const char *name;    /* as the user gave it */
	char path[PATH_MAX]; /* libserialport does not follow links such as /dev/serial/by-id/... */
	struct stat status;
	struct diag *diag;
};

/* Such as "minicom (process 412)". */
struct port_user {
	char name[64];
};

static bool read_first_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, size, file);

	if (file)
		fclose(file);
	if (found)
		line[strcspn(line, "\n")] = '\0';
	return found;
}

static void name_process(long pid, struct port_user *user)
{
	char path[64], command[24];

	snprintf(path, sizeof(path), "/proc/%ld/comm", pid);
	snprintf(user->name, sizeof(user->name), "%s (process %ld)",
		 read_first_line(path, command, sizeof(command)) ? command : "a program", pid);
}

/* Finds a process that has the device open. Only root sees those of other users. */
static bool port_opened_by(const char *device, struct port_user *user)
{
	bool found = false;
	glob_t links;

	if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links))
		return false;
	for (size_t i = 0; !found && i < links.gl_pathc; i++) {
		long pid = strtol(links.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		char target[PATH_MAX];
		ssize_t size = readlink(links.gl_pathv[i], target, sizeof(target));

		found = pid != getpid() && size == (ssize_t)strlen(device) &&
			!memcmp(target, device, size);
		if (found)
			name_process(pid, user);
	}
	globfree(&links);
	return found;
}

/* Finds a live process that holds the device's UUCP lock file, as minicom and cu do. */
static bool port_locked_by(const char *device, struct port_user *user)
{
	char path[PATH_MAX], line[32];

	snprintf(path, sizeof(path), "/var/lock/LCK..%s", basename(device));
	if (!read_first_line(path, line, sizeof(line)))
		return false;

	long pid = strtol(line, NULL, 10);

	if (pid <= 0 || pid > INT_MAX || (kill((pid_t)pid, 0) && errno == ESRCH))
		return false;
	name_process(pid, user);
	return true;
}

static int explain_no_such_port(const struct device *device)
{
	char adapters[PORTS_LISTED_MAX * 32] = "";
	struct sp_port **ports;
	size_t listed = 0;

	if (sp_list_ports(&ports) == SP_OK) {
		for (struct sp_port **port = ports; *port; port++)
			if (sp_get_port_transport(*port) == SP_TRANSPORT_USB &&
			    listed++ < PORTS_LISTED_MAX)
				message_list(adapters, sizeof(adapters), "%.29s",
					     sp_get_port_name(*port));
		sp_free_port_list(ports);
	}
	return diag_fail(device->diag, ERR_IO, "%s: no such port; %s%s", device->name,
			 listed ? "the USB adapters here are " : "is the adapter plugged in?",
			 adapters);
}

static int explain_no_permission(const struct device *device)
{
	const struct group *group = getgrgid(device->status.st_gid);
	const mode_t read_write = S_IRGRP | S_IWGRP;

	if (!group || !group->gr_gid || (device->status.st_mode & read_write) != read_write)
		return diag_fail(device->diag, ERR_IO,
				 "%s: permission denied: its mode is %03o and it is user %u's; "
				 "a udev rule can give it to a group of yours",
				 device->name, device->status.st_mode & 0777,
				 device->status.st_uid);
	return diag_fail(device->diag, ERR_IO,
			 "%s: permission denied: it belongs to group %s; "
			 "run 'sudo usermod -aG %s $USER', then log in again",
			 device->name, group->gr_name, group->gr_name);
}

static int explain_busy(const struct device *device)
{
	struct port_user user = { "another program" };

	if (!port_locked_by(device->path, &user))
		port_opened_by(device->path, &user);
	return diag_fail(device->diag, ERR_IO,
			 "%s: the port is busy: %s is using it; close that first", device->name,
			 user.name);
}

static int explain_errno(const struct device *device)
{
	if (errno == ENOENT)
		return explain_no_such_port(device);
	if (errno == EBUSY)
		return explain_busy(device);
	if (errno == EACCES && device->status.st_mode)
		return explain_no_permission(device);
	return diag_fail(device->diag, ERR_IO, "%s: %s", device->name, strerror(errno));
}

static int not_a_port(const struct device *device)
{
	return diag_fail(device->diag, ERR_FORMAT, "%s: is not a serial port", device->name);
}

/* Terminal programs claim a port in three ways. The kernel enforces one, and not for root. */
static bool is_claimed(const struct device *device, int fd)
{
	struct port_user user;
	int exclusive = 0;

	return (!ioctl(fd, TIOCGEXCL, &exclusive) && exclusive) ||
	       port_locked_by(device->path, &user) ||
	       (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK);
}

static bool is_pseudo_terminal(const struct device *device)
{
	return major(device->status.st_rdev) - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT;
}

/* libserialport refuses pseudo-terminals, which have no modem lines and no baud rate. */
static int set_up_pseudo_terminal(struct link *link, const struct device *device)
{
	struct termios settings;

	/* The number goes to the next terminal window that anyone opens. */
	link->single_use = !strcmp(device->name, device->path);
	if (tcgetattr(link->fd, &settings))
		return explain_errno(device);
	cfmakeraw(&settings);
	return tcsetattr(link->fd, TCSANOW, &settings) ? explain_errno(device) : 0;
}

/* libserialport 0.1.1 leaves this on, and with CTS unwired no command would go out. */
static int clear_hardware_flow_control(int fd)
{
	struct termios settings;

	if (tcgetattr(fd, &settings))
		return -1;
	settings.c_cflag &= ~CRTSCTS;
	return tcsetattr(fd, TCSANOW, &settings);
}

static int configure(const struct link *link, const struct device *device)
{
	struct sp_port *port = link->port;

	if (sp_set_bits(port, 8) || sp_set_parity(port, SP_PARITY_NONE) ||
	    sp_set_stopbits(port, 1) || sp_set_flowcontrol(port, SP_FLOWCONTROL_NONE) ||
	    clear_hardware_flow_control(link->fd))
		return diag_fail(device->diag, ERR_IO, "%s: cannot set 8N1 without flow control",
				 device->name);
	if (sp_set_baudrate(port, link->options->baud))
		return diag_fail(device->diag, ERR_LIMIT, "%s: the port cannot run at %d baud",
				 device->name, link->options->baud);
	return 0;
}

/* The first descriptor is closed last: with none open DTR drops, which resets some boards. */
static int set_up_hardware(struct link *link, const struct device *device)
{
	struct port_user user;
	struct sp_port *port;
	int first = link->fd;

	if (sp_get_port_by_name(device->path, &port))
		return diag_fail(device->diag, ERR_IO, "%s: is not known as a serial port",
				 device->name);
	/* From 0.1.2 on, libserialport takes this lock itself. */
	flock(first, LOCK_UN);
	if (sp_open(port, SP_MODE_READ_WRITE)) {
		int err = explain_errno(device);

		sp_free_port(port);
		return err;
	}
	link->port = port;
	sp_get_port_handle(port, &link->fd);
	close(first);
	flock(link->fd, LOCK_EX | LOCK_NB);

	int err = configure(link, device);

	if (!err && port_opened_by(device->path, &user))
		diag_note(device->diag, "%s: %s has it open too; whatever that reads is lost here",
			  device->name, user.name);
	return err;
}

int serial_open(struct link *link, struct diag *diag)
{
	struct device device = { .name = link->name, .diag = diag };

	if (!realpath(link->name, device.path) || stat(device.path, &device.status))
		return explain_errno(&device);
	if (!S_ISCHR(device.status.st_mode))
		return not_a_port(&device);
	link->fd = open(device.path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	if (link->fd < 0)
		return explain_errno(&device);
	if (!isatty(link->fd))
		return not_a_port(&device);
	if (is_claimed(&device, link->fd))
		return explain_busy(&device);
	return (is_pseudo_terminal(&device) ? set_up_pseudo_terminal : set_up_hardware)(link,
											&device);
}
