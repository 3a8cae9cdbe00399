/* No real chip: the memory map of QEMU's virt machine, and a core with ETE and TRBE. */
#include "vboard/cpu/cpu.h"

static const struct named_value ids[] = {
	{ "TRCIDR0", 0x28000ea1 },
	{ "TRCIDR1", 0x4100fff0 },
	{ "TRCIDR2", 0x40001088 },
	{ "TRCIDR3", 0x0d7b0004 },
	{ "TRCIDR4", 0x11170004 },
	{ "TRCIDR5", 0x28c709ff },
	{ "TRCIDR8", 0x00000000 },
	{ "MIDR", 0x410fd463 },  /* a Cortex-A510 r0p3 */
	{ "MPIDR", 0x81000000 }, /* with the MT bit: cores are numbered in Aff1 */
	{ 0 },
};

static const struct component_spec coresight[] = {
	{ "source", &etm4_type, .devarch = 0x47705a13, .ids = ids, .outputs = { { "trbe" } } },
	{ "trbe", .type = &trbe_type },
	{ 0 },
};

static const struct device_spec devices[] = {
	{ &uart_type, 0x09000000, .uart = &pl011_uart },
	{ &generic_timer_type, .interrupt = 27 },
	{ &gic_distributor_type, .base = 0x08000000 },
	{ &gic_cpu_type, .base = 0x08010000 },
	{ 0 },
};

static const struct board_register registers[] = { { 0 } };

const struct board armv9_generic_board = {
	.name = "armv9-generic",
	.cpu = &aarch64_cpu,
	.cpu_model = UC_CPU_ARM64_A72, /* Unicorn has no Armv9 core */
	.counter_hz = 62500000,
	.memory = { { 0x40000000, 256 * MIB } },
	.mmio_regions = { { 0x08000000, 32 * MIB } },
	.devices = devices,
	.registers = registers,
	.coresight = coresight,
};
