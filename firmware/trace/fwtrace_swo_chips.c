/* What each vendor's chips need before trace reaches the SWO pin. None has been tried on silicon.
 */
#include "fwtrace_swo.h"

#if FWTRACE_SWO

#define CORE_TPIU 0xe0040000

/* clang-format off */
#define SET(address, bits) { address, bits, bits }
#define END                { 0, 0, 0 }

/* AFRL selects function 0, OSPEEDR the highest speed, and MODER the alternate function. */
#define STM32_PB3(gpiob) \
	{ (gpiob) + 0x20, 0xfu << 12, 0 }, \
	SET((gpiob) + 0x08, 3u << 6), \
	{ gpiob, 3u << 6, 2u << 6 }

/* DBGMCU_CR: TRACE_IOEN with TRACE_MODE 0, and DBG_SLEEP, which keeps the DWT running in WFI. */
#define STM32_DBGMCU { 0xe0042004, 0xe1, 0x21 }
/* clang-format on */

static const struct fwtrace_swo_step no_steps[] = { END };

static const struct fwtrace_swo_step stm32f1_steps[] = {
	SET(0x40021018, 1u << 0),           /* RCC_APB2ENR: AFIO's clock */
	{ 0x40010004, 7u << 24, 2u << 24 }, /* AFIO_MAPR: SWD without JTAG, whose TDO is PB3 */
	STM32_DBGMCU,
	END,
};

static const struct fwtrace_swo_step stm32f4_steps[] = {
	SET(0x40023830, 1u << 1), /* RCC_AHB1ENR: GPIOB's clock */
	STM32_PB3(0x40020400),
	STM32_DBGMCU,
	END,
};

static const struct fwtrace_swo_step stm32h7_steps[] = {
	SET(0x5c001004, 7u << 20 | 1), /* DBGMCU_CR: the trace and debug clocks, and DBGSLEEP_D1 */
	SET(0x580244e0, 1u << 1),      /* RCC_AHB4ENR: GPIOB's clock */
	STM32_PB3(0x58020400),
	END,
};

static const struct fwtrace_swo_step nrf52_steps[] = {
	{ 0x4000055c, 3u << 16 | 3, 1u << 16 }, /* TRACECONFIG: SWO, from a 32 MHz clock */
	END,
};

const struct fwtrace_swo_chip fwtrace_swo_generic = { no_steps, CORE_TPIU, 0, 0 };
const struct fwtrace_swo_chip fwtrace_swo_stm32f1 = { stm32f1_steps, CORE_TPIU, 0, 0 };
const struct fwtrace_swo_chip fwtrace_swo_stm32f4 = { stm32f4_steps, CORE_TPIU, 0, 0 };
const struct fwtrace_swo_chip fwtrace_swo_stm32h7 = { stm32h7_steps, 0x5c003000, 0x5c004000, 0 };
const struct fwtrace_swo_chip fwtrace_swo_stm32h72x = { stm32h7_steps, 0x5c003000, 0, 0 };
const struct fwtrace_swo_chip fwtrace_swo_nrf52 = { nrf52_steps, CORE_TPIU, 0, 32000000 };

#endif
