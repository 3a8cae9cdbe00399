/* Core 0 of a Zynq UltraScale+: a Cortex-A53 with an ETMv4, two ETFs and an ETR. */
#include "vboard/cpu/cpu.h"

static const struct clock_gate debug_clock = { "DBG_FPD_CTRL bit 24", 0xfd1a0068, BIT(24),
					       BIT(24) };
static const struct clock_gate debug_reset = { "RST_LPD_DBG", 0xff5e0240, 0x3, 0 };
static const struct clock_gate timestamps = { "the generator at 0xfe900000", 0xfe900000, 1, 1 };

static const struct named_value ids[] = {
	{ "TRCIDR0", 0x28000ea1 }, { "TRCIDR1", 0x4100f403 },
	{ "TRCIDR2", 0x00000488 }, { "TRCIDR3", 0x0d7b0004 },
	{ "TRCIDR4", 0x11170004 }, { "TRCIDR5", 0x28c7081e },
	{ "TRCIDR8", 0x00000000 }, { 0 },
};

#define LISTED .clock = &debug_clock, .out_of_reset = &debug_reset, .listed_in = "rom"

static const struct component_spec coresight[] = {
	{ "rom", &rom_table_type, 0xfe800000, 0x4a1, .clock = &debug_clock },
	{ "funnel0", &funnel_type, 0xfe920000, 0x908, LISTED, .devid = 0x34,
	  .outputs = { { "etf0" } } },
	{ "funnel1", &funnel_type, 0xfe930000, 0x908, LISTED, .devid = 0x34,
	  .outputs = { { "etf1" } } },
	{ "etf0", &tmc_type, 0xfe940000, 0x961, LISTED, .devid = 0x380, .ram_size = 4 * KIB,
	  .outputs = { { "funnel1", 2 } } },
	{ "etf1", &tmc_type, 0xfe950000, 0x961, LISTED, .devid = 0x380, .ram_size = 8 * KIB,
	  .outputs = { { "replicator" } } },
	{ "replicator", &replicator_type, 0xfe960000, 0x909, LISTED, .devid = 0x2,
	  .outputs = { { "etr" }, { "tpiu" } } },
	{ "etr", &tmc_type, 0xfe970000, 0x961, LISTED, .devid = 0x340 },
	{ "tpiu", &tpiu_type, 0xfe980000, 0x912, LISTED },
	{ "cti", &cti_type, 0xfe990000, 0x906, LISTED,
	  .outputs = { { "etf0", 1 }, { "etf1", 3 }, { "etr", 5 } } },
	{ "source", &etm4_type, 0xfec40000, 0x95d, LISTED, .devarch = 0x47704a13, .ids = ids,
	  .timestamps = &timestamps, .outputs = { { "funnel0", 0 } } },
	{ 0 },
};

static const struct device_spec devices[] = {
	{ &uart_type, 0xff000000, .uart = &cadence_uart },
	{ &generic_timer_type, .interrupt = 27 },
	{ &gic_distributor_type, .base = 0xf9010000 },
	{ &gic_cpu_type, .base = 0xf9020000 },
	{ 0 },
};

static const struct board_register registers[] = { { 0 } };

const struct board zynqmp_board = {
	.name = "zynqmp",
	.cpu = &aarch64_cpu,
	.cpu_model = UC_CPU_ARM64_A53,
	.counter_hz = 100000000,
	.memory = { { 0, 512 * MIB }, { 0xfffc0000, 256 * KIB } },
	.mmio_regions = { { 0xf9000000, 1 * MIB }, { 0xfd000000, 47 * MIB } },
	.devices = devices,
	.registers = registers,
	.coresight = coresight,
};
