/* The ways in which a run ends. */
#ifndef PLATFORM_POWER_H
#define PLATFORM_POWER_H

#include "platform/compiler.h"

PLATFORM_BEGIN_C

#define EXIT_STATUS_FAULT 255

/* Runs the exit hooks, prints "firmware: exit status N" and halts. exit() ends here. */
__attribute__((noreturn)) void platform_exit(int status);

/* Restarts the image, with NOINIT variables kept. No hook runs first. */
__attribute__((noreturn)) void platform_warm_reset(void);

/* Sleeps for ever. Every run ends here, so it is the place for a debugger's breakpoint. */
__attribute__((noreturn)) void platform_halt(int status);

PLATFORM_END_C

#endif
