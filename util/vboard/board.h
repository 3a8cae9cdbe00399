/* The description of a board: its core, memory map, peripherals and CoreSight components. */
#pragma once

#include "vboard/coresight/component.h"
#include "vboard/memory.h"
#include "vboard/peripherals/device.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)

#define MMIO_REGIONS_MAX 4

/*
 * A clock, pin or reset register with a reset value or a side effect. A register that is not
 * listed is plain storage, and resets to 0.
 */
struct board_register {
	uint64_t address;
	uint32_t initial;
	uint32_t reset_bits; /* writing one of them resets the board */
	/* For a clock status register: it reads `initial` while this clock is on, and else 0. */
	const struct clock_gate *status_of;
	/* For a reset status register: it reads as the bits of `initial` that are clear there. */
	uint64_t inverse_of;
	const struct clock_gate *clock; /* if not NULL, a write is dropped while it is off */
	uint16_t password; /* if not 0, a write is dropped unless its upper half is this */
};

struct board {
	const char *name;
	const struct cpu_type *cpu;
	int cpu_model;  /* Unicorn's UC_CPU_* */
	uint32_t cpuid; /* M profile */
	bool secure;
	uint32_t counter_hz; /* CNTFRQ_EL0 */
	struct memory_range memory[MEMORY_REGIONS_MAX];
	/* An access outside these and `memory` aborts. */
	struct memory_range mmio_regions[MMIO_REGIONS_MAX];
	/* Each list ends with an empty entry. */
	const struct device_spec *devices;
	const struct board_register *registers;
	const struct component_spec *coresight;
	/* Names a step that must precede the first write to memory[1], and has not. May be NULL. */
	const char *(*missing_ram_step)(struct machine *machine);
};

extern const struct board beagleboard_board, rp2350_board, zynq7000_board, stm32f407_board,
	stm32h743_board, zynqmp_board, armv9_generic_board;
