/* The STM32F407: a Cortex-M4 with no trace buffer. Its ETM only reaches pins, and is left out. */
#include "vboard/boards/stm32.h"
#include "vboard/cpu/cpu.h"
#include "vboard/peripherals/nvic.h"

#define DBGMCU_IDCODE 0xe0042000
#define DBGMCU_CR     0xe0042004
#define GPIOB         0x40020400

static const struct clock_gate debug_sleep = { "DBGMCU_CR bit 0", DBGMCU_CR, BIT(0), BIT(0) };
static const struct clock_gate port_b = { "RCC_AHB1ENR bit 1", 0x40023830, BIT(1), BIT(1) };

static const struct clock_gate swo_pin[] = {
	{ "DBGMCU_CR with bit 5 set, and bits 7:6 clear", DBGMCU_CR, 0xe0, 0x20 },
	STM32_PB3_AS_SWO(GPIOB),
	{ 0 },
};

static const struct component_spec coresight[] = {
	{ "source", .type = &no_source_type, .ids = (const struct named_value[]){ { 0 } } },
	{ "dwt", &dwt_type, 0xe0001000, 0x002, .has_no_lock = true, .sleep_clock = &debug_sleep },
	{ "itm", &itm_type, 0xe0000000, 0x001, .outputs = { { "swo" } } },
	{ "swo", &swo_tpiu_type, 0xe0040000, 0x9a1, .has_no_lock = true, .devid = 0xca1,
	  .pin = swo_pin },
	{ 0 },
};

static const struct device_spec devices[] = {
	{ &uart_type, 0x40004400, .uart = &stm32f4_uart },
	{ &counter_type, .base = 0x40000024 }, /* TIM2_CNT */
	{ &systick_type, 0xe000e010, .interrupt = VECTOR_SYSTICK },
	{ &nvic_type, .base = NVIC_BASE },
	{ 0 },
};

static const struct board_register registers[] = {
	{ DBGMCU_IDCODE, .initial = 0x10076413 },
	STM32_PB3_REGISTERS(GPIOB, &port_b),
	{ 0 },
};

const struct board stm32f407_board = {
	.name = "stm32f407",
	.cpu = &armv7m_cpu,
	.cpu_model = UC_CPU_ARM_CORTEX_M4,
	.cpuid = 0x410fc241,
	.secure = true,
	.memory = { { 0x08000000, 1 * MIB, .flash = true },
		    { 0x20000000, 128 * KIB },
		    { 0x10000000, 64 * KIB } },
	.mmio_regions = { { 0x40000000, 512 * MIB }, { 0xe0000000, 1 * MIB } },
	.devices = devices,
	.registers = registers,
	.coresight = coresight,
};
