/* Arm MPS2 with the AN385 image: a Cortex-M3 at 25 MHz. */
#include "platform/board.h"

const struct board this_board = {
	.uart = { .base = 0x40004000, .clock_hz = 25000000 },
};
