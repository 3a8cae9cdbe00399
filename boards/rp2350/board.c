/* The Raspberry Pi Pico 2, clocked by its 12 MHz crystal. The console is UART0, on GP0 and GP1. */
#include "platform/board.h"

#define CLK_REF_CTRL     0x40010030
#define CLK_REF_SRC      0x3u
#define CLK_REF_SRC_XOSC 2u
#define CLK_REF_DIV      0x40010034
#define CLK_REF_SELECTED 0x40010038
#define CLK_SYS_CTRL     0x4001003c
#define CLK_SYS_SRC      0x1u
#define CLK_SYS_SRC_REF  0u
#define CLK_SYS_DIV      0x40010040
#define CLK_SYS_SELECTED 0x40010044
#define CLK_PERI_CTRL    0x40010048
#define CLK_PERI_ENABLE  (1u << 11) /* from clk_sys */
#define CLK_PERI_DIV     0x4001004c
#define CLK_DIV_BY_1     (1u << 16)

#define RESETS_RESET      0x40020000
#define RESETS_RESET_DONE 0x40020008
#define RESETS_USED       (1u << 6 | 1u << 9 | 1u << 23 | 1u << 26) /* IO, pads, TIMER0, UART0 */

#define GPIO_CTRL(pin)     (0x40028004 + 8 * (pin))
#define GPIO_FUNCTION_UART 2u
#define PAD(pin)           (0x40038004 + 4 * (pin))
#define PAD_CONSOLE        0x5au /* input enabled, 4 mA, pull-up, Schmitt trigger, not isolated */

#define XOSC_CTRL          0x40048000
#define XOSC_CTRL_1_15MHZ  0xaa0u
#define XOSC_CTRL_ENABLE   (0xfabu << 12)
#define XOSC_STATUS        0x40048004
#define XOSC_STATUS_STABLE (1u << 31)
#define XOSC_STARTUP       0x4004800c
#define XOSC_STARTUP_6_MS  282u

#define TIMER0_SOURCE         0x400b0038
#define TIMER0_SOURCE_CLK_SYS 1u

static const struct reg_step setup[] = {
	REG_WRITE(XOSC_STARTUP, XOSC_STARTUP_6_MS),
	REG_WRITE(XOSC_CTRL, XOSC_CTRL_ENABLE | XOSC_CTRL_1_15MHZ),
	REG_WAIT(XOSC_STATUS, XOSC_STATUS_STABLE),
	REG_UPDATE(CLK_SYS_CTRL, CLK_SYS_SRC, CLK_SYS_SRC_REF),
	REG_WAIT(CLK_SYS_SELECTED, 1u << CLK_SYS_SRC_REF),
	REG_UPDATE(CLK_REF_CTRL, CLK_REF_SRC, CLK_REF_SRC_XOSC),
	REG_WAIT(CLK_REF_SELECTED, 1u << CLK_REF_SRC_XOSC),
	REG_WRITE(CLK_REF_DIV, CLK_DIV_BY_1),
	REG_WRITE(CLK_SYS_DIV, CLK_DIV_BY_1),
	REG_WRITE(CLK_PERI_DIV, CLK_DIV_BY_1),
	REG_WRITE(CLK_PERI_CTRL, CLK_PERI_ENABLE),
	REG_UPDATE(RESETS_RESET, RESETS_USED, 0),
	REG_WAIT(RESETS_RESET_DONE, RESETS_USED),
	REG_WRITE(GPIO_CTRL(0), GPIO_FUNCTION_UART),
	REG_WRITE(GPIO_CTRL(1), GPIO_FUNCTION_UART),
	REG_WRITE(PAD(0), PAD_CONSOLE),
	REG_WRITE(PAD(1), PAD_CONSOLE),
	REG_WRITE(TIMER0_SOURCE, TIMER0_SOURCE_CLK_SYS),
	REG_END,
};

const struct board this_board = {
	.setup = setup,
	.uart = { .base = 0x40070000, .clock_hz = 12000000 },
};
