/* Xilinx Zynq UltraScale+ on a ZCU102. The boot loader has set up DDR, clocks and pins. */
#include "platform/board.h"

const struct board this_board = {
	.uart = { .base = 0xff000000 },
	.timer = { .irq = 27 },
	.intc = { .base = 0xf9010000, .cpu_base = 0xf9020000 },
	.psci = PSCI_SMC,
};
