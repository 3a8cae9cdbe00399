#pragma once

#include <stdint.h>

/* Branches of every kind, a supervisor call and, where there are two, both instruction sets. */
uint32_t work(unsigned int rounds);
/* AArch64 only. Runs 64 instructions `count` times. All but the 63rd are branches. */
void spin(uintptr_t count);
/* Never returns. */
void crash(void);
void on_tick(void);
