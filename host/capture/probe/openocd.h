/* Reaches a board through OpenOCD's Tcl port. It only reads and writes memory, and never halts. */
#pragma once

#include "base/clock.h"
#include "capture/probe/target.h"

#define OPENOCD_REPLY_MS 10000
/* A word is at most "0x12345678 ", and the rest is room for a message. */
#define OPENOCD_REPLY_MAX (TARGET_READ_MAX * 11 + 1024)

struct openocd {
	struct target target;
	int fd;           /* not owned */
	const char *core; /* OpenOCD's name for the target, or NULL for its current one */
	int reply_ms;
	struct stop_check stop;
	int64_t give_up_at; /* 0 until `stop` has come */
};

/* The caller then sets the target's `name` and `diag`. */
void openocd_init(struct openocd *openocd, int fd, const char *core, struct stop_check stop);

/* Whether a name can stand in a Tcl command as it is. */
bool openocd_name_is_plain(const char *name);
