/* A stand-in for any Armv9 system. The addresses are those of QEMU's virt machine. */
#include "platform/board.h"

const struct board this_board = {
	.uart = { .base = 0x09000000, .clock_hz = 24000000 },
	.timer = { .irq = 27 },
	.intc = { .base = 0x08000000, .cpu_base = 0x08010000 },
	.psci = PSCI_HVC,
};
