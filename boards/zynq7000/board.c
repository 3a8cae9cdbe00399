/* Xilinx Zynq-7000 on a ZedBoard or a ZC702. The boot loader has set up DDR, clocks and pins. */
#include "platform/board.h"

#define SLCR_UNLOCK           0xf8000008
#define SLCR_UNLOCK_KEY       0xdf0d
#define PSS_RST_CTRL          0xf8000200
#define PSS_RST_CTRL_SOFT_RST (1u << 0)

#define GLOBAL_TIMER_CONTROL        0xf8f00208
#define GLOBAL_TIMER_CONTROL_ENABLE (1u << 0)

static const struct reg_step setup[] = {
	REG_WRITE(GLOBAL_TIMER_CONTROL, GLOBAL_TIMER_CONTROL_ENABLE),
	REG_END,
};

static const struct reg_step reset[] = {
	REG_WRITE(SLCR_UNLOCK, SLCR_UNLOCK_KEY),
	REG_WRITE(PSS_RST_CTRL, PSS_RST_CTRL_SOFT_RST),
	REG_END,
};

const struct board this_board = {
	.setup = setup,
	.uart = { .base = 0xe0001000 },
	.timer = { .base = 0xf8f00600, .irq = 29 },
	.intc = { .base = 0xf8f01000, .cpu_base = 0xf8f00100 },
	.reset = reset,
	.core_mailbox = 0xfffffff0,
};
