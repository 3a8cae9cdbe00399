/* Text without a C library. */
#pragma once

#include <stdarg.h>

#include "coresight.h"

/*
 * Understands %s, %u for a uint32_t, %x for a uint32_t in 8 digits, and %p for a uintptr_t with
 * its 0x. Cuts the text at `size`, adds no terminator, and returns the length.
 */
size_t coresight_format(char *text, size_t size, const char *format, va_list arguments);

/* The same, on the session's console, in one write of at most 160 characters. */
void coresight_print(struct coresight *cs, const char *format, ...);

bool coresight_same_text(const char *a, const char *b);
const char *coresight_protocol_name(uint32_t protocol);
