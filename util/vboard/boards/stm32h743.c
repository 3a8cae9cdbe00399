/* The STM32H743: a Cortex-M7 with an instruction-only ETMv4, a funnel and an ETF. */
#include "vboard/boards/stm32.h"
#include "vboard/cpu/cpu.h"
#include "vboard/peripherals/nvic.h"

#define AXI_TARG7_FN_MOD 0x51008108
#define PWR_CSR1         0x58024804
#define ACTVOSRDY        BIT(13)
#define DBGMCU_IDCODE    0x5c001000
#define GPIOB            0x58020400

static const struct clock_gate supply = { "LDOEN", 0x5802480c, BIT(1), BIT(1) };
static const struct clock_gate core_trace = { "DEMCR bit 24", 0xe000edfc, BIT(24), BIT(24) };
static const struct clock_gate debug_clocks = { "DBGMCU_CR bits 20 to 22", 0x5c001004, 0x700000,
						0x700000 };
static const struct clock_gate timestamps = { "the generator at 0x5c005000", 0x5c005000, 1, 1 };
static const struct clock_gate debug_sleep = { "DBGMCU_CR bit 0", 0x5c001004, BIT(0), BIT(0) };
static const struct clock_gate port_b = { "RCC_AHB4ENR bit 1", 0x580244e0, BIT(1), BIT(1) };
static const struct clock_gate swo_pin[] = { STM32_PB3_AS_SWO(GPIOB), { 0 } };

static const struct named_value ids[] = {
	{ "TRCIDR0", 0x080006e1 }, { "TRCIDR1", 0x4100f401 },
	{ "TRCIDR2", 0x00000004 }, { "TRCIDR3", 0x07090004 },
	{ "TRCIDR4", 0x00114000 }, { "TRCIDR5", 0x90c70004 },
	{ "TRCIDR8", 0x00000001 }, { 0 },
};

#define LISTED .clock = &debug_clocks, .listed_in = "system-rom"

static const struct component_spec coresight[] = {
	{ "rom", &rom_table_type, 0xe00fe000, .part = 0x450 },
	{ "core-rom", &rom_table_type, 0xe00ff000, 0x4c7, .listed_in = "rom" },
	{ "source", &etm4_type, 0xe0041000, 0x975, .devarch = 0x47704a13, .clock = &core_trace,
	  .listed_in = "rom", .ids = ids, .timestamps = &timestamps,
	  .outputs = { { "funnel0", 0 } } },
	{ "core-cti", &cti_type, 0xe0043000, 0x906, .clock = &core_trace, .listed_in = "rom" },
	{ "system-rom", &rom_table_type, 0x5c000000, .part = 0x450 },
	{ "cti", &cti_type, 0x5c011000, 0x906, LISTED, .outputs = { { "etf0", 3 } } },
	{ "funnel0", &funnel_type, 0x5c013000, 0x908, LISTED, .devid = 0x32,
	  .outputs = { { "etf0" } } },
	{ "etf0", &tmc_type, 0x5c014000, 0x961, LISTED, .devid = 0x280, .ram_size = 4 * KIB,
	  .outputs = { { "tpiu" } } },
	{ "tpiu", &tpiu_type, 0x5c015000, 0x912, LISTED },
	{ "dwt", &dwt_type, 0xe0001000, 0x002, .sleep_clock = &debug_sleep },
	{ "itm", &itm_type, 0xe0000000, 0x001, .outputs = { { "swo-funnel", 0 } } },
	{ "swo-funnel", &funnel_type, 0x5c004000, 0x908, .clock = &debug_clocks, .devid = 0x32,
	  .outputs = { { "swo" } } },
	{ "swo", &swo_type, 0x5c003000, 0x914, .clock = &debug_clocks, .devid = 0xea0,
	  .pin = swo_pin },
	{ 0 },
};

static const struct device_spec devices[] = {
	{ &uart_type, 0x40004800, .uart = &stm32_uart },
	{ &counter_type, .base = 0x40000024 }, /* TIM2_CNT */
	{ &systick_type, 0xe000e010, .interrupt = VECTOR_SYSTICK },
	{ &nvic_type, .base = NVIC_BASE },
	{ 0 },
};

static const struct board_register registers[] = {
	{ DBGMCU_IDCODE, .initial = 0x20036450 },
	{ PWR_CSR1, .initial = ACTVOSRDY, .status_of = &supply },
	STM32_PB3_REGISTERS(GPIOB, &port_b),
	{ 0 },
};

/* What ST's start-up code does before it uses the AXI SRAM. */
static const char *missing_ram_step(struct machine *machine)
{
	if (!(bus_read(machine, PWR_CSR1, 4) & ACTVOSRDY))
		return "PWR_CR3 has selected the supply";
	if (bus_read(machine, DBGMCU_IDCODE, 4) >> 16 < 0x2000 &&
	    !(bus_read(machine, AXI_TARG7_FN_MOD, 4) & 1))
		return "AXI_TARG7_FN_MOD is 1, which this revision needs";
	return NULL;
}

const struct board stm32h743_board = {
	.name = "stm32h743",
	.cpu = &armv7m_cpu,
	.cpu_model = UC_CPU_ARM_CORTEX_M7,
	.cpuid = 0x411fc271,
	.secure = true,
	.memory = { { 0x08000000, 2 * MIB, .flash = true },
		    { 0x24000000, 512 * KIB },
		    { 0x20000000, 128 * KIB },
		    { 0x00000000, 64 * KIB } },
	.mmio_regions = { { 0x40000000, 512 * MIB }, { 0xe0000000, 1 * MIB } },
	.devices = devices,
	.registers = registers,
	.coresight = coresight,
	.missing_ram_step = missing_ram_step,
};
