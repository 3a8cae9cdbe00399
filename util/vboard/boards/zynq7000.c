/* Core 0 of a Zynq-7000: a Cortex-A9 with a PTM, a funnel, and a replicator with no registers. */
#include "vboard/cpu/cpu.h"

static const struct clock_gate debug_clock = { "DBG_CLK_CTRL", 0xf8000164, 0x3, 0x3 };

static const struct named_value ids[] = {
	{ "ETMIDR", 0x411cf301 },
	{ "ETMCCR", 0x8d294004 },
	{ "ETMCCER", 0x000008ea },
	{ 0 },
};

#define LISTED .clock = &debug_clock, .listed_in = "rom"

static const struct component_spec coresight[] = {
	{ "rom", &rom_table_type, 0xf8800000, 0x4a9, .clock = &debug_clock },
	{ "etb", &etb_type, 0xf8801000, 0x907, LISTED, .ram_size = 4 * KIB },
	{ "cti", &cti_type, 0xf8802000, 0x906, LISTED, .outputs = { { "etb", 1 } } },
	{ "tpiu", &tpiu_type, 0xf8803000, 0x912, LISTED },
	{ "funnel0", &funnel_type, 0xf8804000, 0x908, LISTED, .devid = 0x28,
	  .outputs = { { "replicator" } } },
	{ "replicator", &replicator_type, .outputs = { { "etb" }, { "tpiu" } } },
	{ "source", &etm3_type, 0xf889c000, 0x950, LISTED, .ids = ids,
	  .outputs = { { "funnel0", 0 } } },
	{ 0 },
};

static const struct device_spec devices[] = {
	{ &uart_type, 0xe0001000, .uart = &cadence_uart },
	{ &counter_type, .base = 0xf8f00200 }, /* the global timer's low word */
	{ &a9_timer_type, 0xf8f00600, .interrupt = 29 },
	{ &gic_distributor_type, .base = 0xf8f01000 },
	{ &gic_cpu_type, .base = 0xf8f00100 },
	{ 0 },
};

static const struct board_register registers[] = {
	{ 0xf8000200, .reset_bits = BIT(0) }, /* PSS_RST_CTRL */
	{ 0 },
};

const struct board zynq7000_board = {
	.name = "zynq7000",
	.cpu = &armv7a_cpu,
	.cpu_model = UC_CPU_ARM_CORTEX_A9,
	.secure = true,
	.memory = { { 0, 512 * MIB }, { 0xfffc0000, 256 * KIB } },
	.mmio_regions = { { 0xe0000000, 3 * MIB }, { 0xf8000000, 16 * MIB } },
	.devices = devices,
	.registers = registers,
	.coresight = coresight,
};
