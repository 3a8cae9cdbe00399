/* The BeagleBoard's OMAP3530: a Cortex-A8 whose ETMv3.3 feeds an ETB10 directly. */
#include "vboard/cpu/cpu.h"

static const struct clock_gate emu_clock = { "CM_CLKSTCTRL_EMU", 0x48005148, 0x2, 0x2 };

static const struct named_value ids[] = {
	{ "ETMIDR", 0x410cf236 },
	{ "ETMCCR", 0x8d294024 },
	{ "ETMCCER", 0x000008a2 },
	{ 0 },
};

static const struct component_spec coresight[] = {
	{ "source", &etm3_type, 0x54010000, 0x921, .clock = &emu_clock, .ids = ids,
	  .outputs = { { "etb" } }, .trigger = "etb" },
	{ "etb", &etb_type, 0x5401b000, 0x907, .clock = &emu_clock, .ram_size = 4 * KIB },
	{ 0 },
};

static const struct device_spec devices[] = {
	{ &uart_type, 0x49020000, .uart = &ns16550_uart },
	{ &omap_timer_type, 0x49032000, .interrupt = 38 },
	{ &omap_timer_type, 0x49034000, .interrupt = 39 },
	{ &omap_intc_type, .base = 0x48200000 },
	{ 0 },
};

static const struct board_register registers[] = {
	{ 0x4800514c, .initial = 1, .status_of = &emu_clock }, /* CM_CLKSTST_EMU */
	{ 0x48307250, .reset_bits = BIT(1) | BIT(2) },         /* PRM_RSTCTRL */
	{ 0 },
};

const struct board beagleboard_board = {
	.name = "beagleboard",
	.cpu = &armv7a_cpu,
	.cpu_model = UC_CPU_ARM_CORTEX_A8,
	.memory = { { 0x80000000, 128 * MIB }, { 0x40200000, 64 * KIB } },
	.mmio_regions = { { 0x48000000, 32 * MIB }, { 0x54000000, 8 * MIB } },
	.devices = devices,
	.registers = registers,
	.coresight = coresight,
};
