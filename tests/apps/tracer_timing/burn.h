#pragma once

#include "trace/fwtrace.h"

/* Runs exactly that many instructions, plus one or two to load the count. */
FWTRACE_INLINE void burn(unsigned int instructions)
{
	uintptr_t turns = instructions / 2;

	__asm__ volatile("1: subs %0, %0, #1\n\tbne 1b" : "+r"(turns) : : "cc");
}
