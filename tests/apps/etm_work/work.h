#pragma once

#include <stdint.h>

/* Branches of every kind, a supervisor call and, where there are two, both instruction sets. */
uint32_t work(unsigned int rounds);
/* Never returns. */
void crash(void);
void on_tick(void);
