/* Arm's MPS2 board with a Cortex-M3, as QEMU has it. */
#pragma once

#include <stdint.h>

#define BOARD_HZ 25000000

uint32_t board_now(void);
void board_print(const char *text);
void board_print_figure(const char *what, const char *name, uint32_t value);
/* Unless this is called again in time, the watchdog's NMI comes. */
void board_feed_watchdog(uint32_t ms);
void board_exit(void);
