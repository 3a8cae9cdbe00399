/* Core 0 of an RP2350: a Cortex-M33 with an ETMv4, a funnel, and a TPIU that DMA reads. */
#include "vboard/cpu/cpu.h"
#include "vboard/peripherals/nvic.h"

#define RESETS_RESET 0x40020000
#define ALL_RESETS   0x1fffffff

static const struct clock_gate core_trace = { "DEMCR bit 24", 0xe000edfc, BIT(24), BIT(24) };
static const struct clock_gate timestamps = { "the generator at 0x40146000", 0x40146000, 1, 1 };
static const struct clock_gate crystal = { "XOSC_CTRL", 0x40048000, 0xffffff, 0xfabaa0 };
static const struct clock_gate ref_from_crystal = { "CLK_REF_CTRL", 0x40010030, 0x3, 0x2 };
static const struct clock_gate sys_from_ref = { "CLK_SYS_CTRL", 0x4001003c, 0x1, 0x0 };

static const struct named_value ids[] = {
	{ "TRCIDR0", 0x280006e1 }, { "TRCIDR1", 0x4100f421 },
	{ "TRCIDR2", 0x00000004 }, { "TRCIDR3", 0x0f090004 },
	{ "TRCIDR4", 0x00114000 }, { "TRCIDR5", 0x90c70004 },
	{ "TRCIDR8", 0x00000000 }, { 0 },
};

#define LISTED .has_no_lock = true, .listed_in = "rom"

static const struct component_spec coresight[] = {
	{ "core-rom", &rom_table_type, 0xe00ff000, .part = 0x4c9 },
	{ "source", &etm4_type, 0xe0041000, 0xd21, .devarch = 0x47724a13, .clock = &core_trace,
	  .has_no_lock = true, .listed_in = "core-rom", .ids = ids, .timestamps = &timestamps,
	  .outputs = { { "funnel0", 1 } } },
	{ "dwt", &dwt_type, 0xe0001000, 0xd21, .has_no_lock = true, .devarch = 0x47701a02 },
	{ "rom", &rom_table_type, 0x40140000, .part = 0x004 },
	{ "funnel0", &funnel_type, 0x40147000, 0x9eb, LISTED, .devid = 0x34,
	  .outputs = { { "tpiu" } } },
	{ "tpiu", &tpiu_capture_type, 0x40148000, 0x9e7, LISTED },
	{ "cti", &cti_type, 0x40149000, 0x9ed, LISTED },
	{ 0 },
};

static const struct device_spec devices[] = {
	{ &uart_type, 0x40070000, .uart = &pl011_uart },
	{ &counter_type, .base = 0x400b0028 }, /* TIMER0's TIMERAWL */
	{ &rp2350_dma_type, .base = 0x50000000 },
	{ &rp2350_trace_fifo_type, .base = 0x50700000 },
	{ &systick_type, 0xe000e010, .interrupt = VECTOR_SYSTICK },
	{ &nvic_type, .base = NVIC_BASE },
	{ 0 },
};

static const struct board_register registers[] = {
	{ 0x40010038, .initial = BIT(2), .status_of = &ref_from_crystal }, /* CLK_REF_SELECTED */
	{ 0x4001003c, .initial = 1 },                                      /* CLK_SYS_CTRL */
	{ 0x40010044, .initial = BIT(0), .status_of = &sys_from_ref },     /* CLK_SYS_SELECTED */
	{ RESETS_RESET, .initial = ALL_RESETS },
	{ 0x40020008, .initial = ALL_RESETS, .inverse_of = RESETS_RESET }, /* RESET_DONE */
	{ 0x40048004, .initial = BIT(31), .status_of = &crystal },         /* XOSC_STATUS */
	{ 0x40060058, .initial = 0xb8, .password = 0xacce }, /* ACCESSCTRL's CORESIGHT_TRACE */
	{ 0 },
};

const struct board rp2350_board = {
	.name = "rp2350",
	.cpu = &armv7m_cpu,
	.cpu_model = UC_CPU_ARM_CORTEX_M33,
	.cpuid = 0x411fd210,
	.secure = true,
	.memory = { { 0x10000000, 4 * MIB, .flash = true }, { 0x20000000, 520 * KIB } },
	.mmio_regions = { { 0x40000000, 512 * MIB }, { 0xe0000000, 1 * MIB } },
	.devices = devices,
	.registers = registers,
	.coresight = coresight,
};
