/* Arm MPS2 with the AN385 image: a Cortex-M3 at 25 MHz. */
#include "platform/board.h"

#define MPU_CTRL            0xe000ed94
#define MPU_CTRL_ENABLE     (1u << 0)
#define MPU_RBAR            0xe000ed9c
#define MPU_RBAR_VALID      (1u << 4)
#define MPU_RASR            0xe000eda0
#define MPU_RASR_ENABLE     (1u << 0)
#define MPU_RASR_SIZE(log2) (((log2)-1u) << 1)
#define MPU_RASR_TEX_NORMAL (1u << 19)
#define MPU_RASR_AP_FULL    (3u << 24)

/*
 * The bus ignores accesses below the stack, so MPU region 1 makes an overflow fault. Region 0
 * leaves everything else open, to unprivileged code too.
 */
static const struct reg_step setup[] = {
	REG_WRITE(MPU_RBAR, MPU_RBAR_VALID | 0),
	REG_WRITE(MPU_RASR,
		  MPU_RASR_AP_FULL | MPU_RASR_TEX_NORMAL | MPU_RASR_SIZE(32) | MPU_RASR_ENABLE),
	REG_WRITE(MPU_RBAR, 0x10000000 | MPU_RBAR_VALID | 1),
	REG_WRITE(MPU_RASR, MPU_RASR_SIZE(28) | MPU_RASR_ENABLE),
	REG_WRITE(MPU_CTRL, MPU_CTRL_ENABLE),
	REG_END,
};

const struct board this_board = {
	.setup = setup,
	.uart = { .base = 0x40004000, .clock_hz = 25000000 },
};
