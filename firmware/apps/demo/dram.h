#ifndef DEMO_DRAM_H
#define DEMO_DRAM_H

#include <stdbool.h>

/* Reads the module's description, centres each byte lane's read delay, and tests the result. */
bool dram_init(void);

#endif
