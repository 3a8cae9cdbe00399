/* QEMU's RISC-V "virt" machine, in machine mode with no other firmware. */
#include "platform/board.h"

#define TEST_DEVICE       0x00100000
#define TEST_DEVICE_RESET 0x7777

static const struct reg_step reset[] = {
	REG_WRITE(TEST_DEVICE, TEST_DEVICE_RESET),
	REG_END,
};

const struct board this_board = {
	.uart = { .base = 0x10000000 },
	.timer = { .base = 0x02000000, .irq = 7 },
	.reset = reset,
};
