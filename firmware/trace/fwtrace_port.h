/*
 * What the function tracer needs from the firmware around it. docs/firmware/porting.md has the
 * contract in full. None of these may be instrumented, but fwtrace_port_write() may call code
 * that is.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "fwtrace_compiler.h"

FWTRACE_BEGIN_C

/* Sends bytes to the console, waiting for it if need be. Lines end in "\n". */
void fwtrace_port_write(const char *bytes, size_t size);

/*
 * Would fwtrace_port_write() take this many bytes without waiting? Only then does an interrupt
 * handler write a call record itself. False is always a safe answer.
 */
bool fwtrace_port_can_write(size_t size);

FWTRACE_END_C
