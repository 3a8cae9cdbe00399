/* Finds out who else uses a serial port. `device` is its path with links resolved. */
#pragma once

#include <stdbool.h>

/* Such as "minicom (process 412)". */
struct port_user {
	char name[64];
};

/* A process that has it open. Only root sees those of other users. */
bool port_opened_by(const char *device, struct port_user *user);
/* A live process that holds its UUCP lock file, as minicom and cu do. */
bool port_locked_by(const char *device, struct port_user *user);
