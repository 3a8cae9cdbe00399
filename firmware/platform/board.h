/* What boards/NAME/board.c says about a board. Its Kconfig file selects the drivers. */
#ifndef PLATFORM_BOARD_H
#define PLATFORM_BOARD_H

#include <stdint.h>

#include "platform/reg.h"

struct board_uart {
	uintptr_t base;
	uint32_t clock_hz; /* 0 where the boot loader has set the baud rate */
};

struct board_timer {
	uintptr_t base;
	unsigned int irq;
};

struct board_intc {
	uintptr_t base;
	uintptr_t cpu_base; /* a GIC's CPU interface */
};

enum psci_conduit {
	PSCI_SMC,
	PSCI_HVC
};

struct board {
	/* Runs first: ungates clocks, routes pins and starts the free-running counter. */
	const struct reg_step *setup;
	struct board_uart uart;
	/* These two are part of the core on Cortex-M, and left out. */
	struct board_timer timer;
	struct board_intc intc;
	/* Armv7-A and RISC-V: what resets the chip. */
	const struct reg_step *reset;
	/* Armv7-A: the address from which a waiting core reads its entry point after an SEV. */
	uintptr_t core_mailbox;
	/* AArch64: how to reach the firmware that resets the chip and starts cores. */
	enum psci_conduit psci;
};

extern const struct board this_board;

#endif
