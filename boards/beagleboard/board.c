/* The BeagleBoard: a TI OMAP3530. The boot loader has set up DRAM, the PLLs, the pins and UART3. */
#include "platform/board.h"

#define CM_FCLKEN_PER         0x48005000
#define CM_ICLKEN_PER         0x48005010
#define CM_PER_EN_GPT2        (1u << 3)
#define CM_PER_EN_GPT3        (1u << 4)
#define CM_PER_EN_UART3       (1u << 11)
#define CM_PER_USED           (CM_PER_EN_GPT2 | CM_PER_EN_GPT3 | CM_PER_EN_UART3)
#define CM_CLKSEL_PER         0x48005040
#define CM_CLKSEL_GPT2_SYSCLK (1u << 0)
#define CM_CLKSEL_GPT3_SYSCLK (1u << 1)

#define PRM_RSTCTRL        0x48307250
#define PRM_RSTCTRL_RST_GS (1u << 1)

#define GPT3_TCLR    0x49034024
#define GPT3_TCLR_ST (1u << 0)
#define GPT3_TCLR_AR (1u << 1)
#define GPT3_TLDR    0x4903402c

static const struct reg_step setup[] = {
	REG_SET(CM_CLKSEL_PER, CM_CLKSEL_GPT2_SYSCLK | CM_CLKSEL_GPT3_SYSCLK),
	REG_SET(CM_FCLKEN_PER, CM_PER_USED),
	REG_SET(CM_ICLKEN_PER, CM_PER_USED),
	REG_WRITE(GPT3_TLDR, 0),
	REG_WRITE(GPT3_TCLR, GPT3_TCLR_ST | GPT3_TCLR_AR),
	REG_END,
};

static const struct reg_step reset[] = {
	REG_WRITE(PRM_RSTCTRL, PRM_RSTCTRL_RST_GS),
	REG_END,
};

const struct board this_board = {
	.setup = setup,
	.uart = { .base = 0x49020000 },
	.timer = { .base = 0x49032000, .irq = 38 },
	.intc = { .base = 0x48200000 },
	.reset = reset,
};
