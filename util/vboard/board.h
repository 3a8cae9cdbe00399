/* A board is data. */
#pragma once

#include "vboard/coresight/component.h"
#include "vboard/memory.h"
#include "vboard/peripherals/device.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)

#define BOARD_WINDOWS_MAX 4

/* A clock, pin or reset register that is more than storage which starts at zero. */
struct board_register {
	uint64_t address;
	uint32_t initial;
	uint32_t reset_bits; /* writing one of them resets the board */
	/* If not NULL, the register is read-only, and reads `initial` while this gate is open. */
	const struct clock_gate *reports;
};

struct board {
	const char *name;
	const struct cpu_type *cpu;
	int unicorn_model;
	bool secure;
	uint32_t counter_hz; /* CNTFRQ_EL0 */
	struct memory_range memory[MEMORY_REGIONS_MAX];
	/* Where peripherals are. An access anywhere else aborts. */
	struct memory_range windows[BOARD_WINDOWS_MAX];
	/* Each list ends with an empty entry. */
	const struct device_spec *devices;
	const struct board_register *registers;
	const struct component_spec *coresight;
};

extern const struct board beagleboard_board, zynq7000_board, stm32h743_board, zynqmp_board,
	armv9_generic_board;
