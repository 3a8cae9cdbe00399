/* The tables behind the paths of coresight_chips.h. The linker drops those that go unused. */
#include "coresight_chips.h"

#define DEMCR        0xe000edfc
#define DEMCR_TRCENA (1u << 24)

/* nRF9160 */

const struct coresight_clock coresight_nrf9160_clocks[] = {
	{ "DEMCR", DEMCR, DEMCR_TRCENA, DEMCR_TRCENA, CORESIGHT_CLOCK_SET },
	{ "TAD TASKS_CLOCKSTART", 0xe0080000, 0, 1, CORESIGHT_CLOCK_WRITE },
};

const struct coresight_unit coresight_nrf9160_links[] = {
	{ &coresight_funnel, 0xe005a000, 1u << 0 | 1u << 1 },
	{ &coresight_funnel, 0xe005b000, 1u << 3 },
	{ &coresight_replicator, 0xe0058000, 1u << 1 },
};

/* OMAP3 */

const struct coresight_clock coresight_omap3_clocks[] = {
	{ "CM_CLKSTCTRL_EMU", 0x48005148, 0x3, 0x2, CORESIGHT_CLOCK_SET }, /* force a wake-up */
	{ "CM_CLKSTST_EMU", 0x4800514c, 0x1, 0x1, CORESIGHT_CLOCK_EXPECT },
};

/* RP2350 */

#define RESETS_DMA (1u << 2)

const struct coresight_clock coresight_rp2350_clocks[] = {
	{ "DEMCR", DEMCR, DEMCR_TRCENA, DEMCR_TRCENA, CORESIGHT_CLOCK_SET },
	{ "RESETS RESET", 0x40020000, RESETS_DMA, 0, CORESIGHT_CLOCK_SET },
	{ "RESETS RESET_DONE", 0x40020008, RESETS_DMA, RESETS_DMA, CORESIGHT_CLOCK_EXPECT },
};

const struct coresight_unit coresight_rp2350_links[] = { { &coresight_funnel, 0x40147000,
							   1u << 1 } };

const uintptr_t coresight_rp2350_rom_tables[] = { 0xe00ff000, 0x40140000 };

/* STM32H7 */

/* The trace clock and the D1 and D3 debug clocks, kept running while the core sleeps. */
#define DBGMCU_CLOCKS (7u << 20 | 7u)

const struct coresight_clock coresight_stm32h7_clocks[] = {
	{ "DEMCR", DEMCR, DEMCR_TRCENA, DEMCR_TRCENA, CORESIGHT_CLOCK_SET },
	/*
	 * The family's device IDs are 0x450, 0x480 and 0x483. The register reads 0 once a debug
	 * probe has locked the core out of this bus, until a power cycle.
	 */
	{ "DBGMCU_IDCODE", 0x5c001000, 0xf00, 0x400, CORESIGHT_CLOCK_EXPECT },
	{ "DBGMCU_CR", 0x5c001004, DBGMCU_CLOCKS, DBGMCU_CLOCKS, CORESIGHT_CLOCK_SET },
};

/* The TPIU comes after the ETF, which passes nothing on while it is a buffer. */
const struct coresight_unit coresight_stm32h7_links[] = {
	{ &coresight_funnel, 0x5c013000, 1u << 0 },
	{ &coresight_cti, 0x5c011000, 1u << 3 },
};

const uintptr_t coresight_stm32h7_rom_tables[] = { 0xe00fe000, 0x5c000000 };

/* Zynq-7000 */

const struct coresight_clock coresight_zynq7000_clocks[] = {
	{ "SLCR_UNLOCK", 0xf8000008, 0, 0xdf0d, CORESIGHT_CLOCK_WRITE },
	{ "DBG_CLK_CTRL", 0xf8000164, 0x3, 0x3, CORESIGHT_CLOCK_SET }, /* trace and debug bus */
};

/* A replicator with no registers feeds both the TPIU and the ETB. */
const struct coresight_unit coresight_zynq7000_links[] = {
	{ &coresight_funnel, 0xf8804000, 1u << 0 },
	{ &coresight_tpiu, 0xf8803000, 0 },
	{ &coresight_cti, 0xf8802000, 1u << 1 },
};

const uintptr_t coresight_zynq7000_rom_tables[] = { 0xf8800000 };

/* Zynq UltraScale+ */

#define CLKACT (1u << 24)
/* The second funnel's port number is unverified, so all inputs are enabled. */
#define ALL_INPUTS 0xff

const struct coresight_clock coresight_zynqmp_clocks[] = {
	{ "DBG_LPD_CTRL", 0xff5e00b0, CLKACT, CLKACT, CORESIGHT_CLOCK_SET },
	{ "DBG_FPD_CTRL", 0xfd1a0068, CLKACT, CLKACT, CORESIGHT_CLOCK_SET },
	/* The start-up code of the Cortex-R5s, in lock-step, leaves the debug logic in reset. */
	{ "RST_LPD_DBG", 0xff5e0240, 0x3, 0, CORESIGHT_CLOCK_SET },
};

const struct coresight_unit coresight_zynqmp_etr_links[] = {
	{ &coresight_funnel, 0xfe920000, ALL_INPUTS },  { &coresight_etf_link, 0xfe940000, 0 },
	{ &coresight_funnel, 0xfe930000, ALL_INPUTS },  { &coresight_etf_link, 0xfe950000, 0 },
	{ &coresight_replicator, 0xfe960000, 1u << 0 }, /* output 1 is the TPIU */
	{ &coresight_cti, 0xfe990000, 1u << 5 },
};

const struct coresight_unit coresight_zynqmp_etf_links[] = {
	{ &coresight_funnel, 0xfe920000, ALL_INPUTS },
	{ &coresight_etf_link, 0xfe940000, 0 },
	{ &coresight_funnel, 0xfe930000, ALL_INPUTS },
	{ &coresight_cti, 0xfe990000, 1u << 3 },
};

const uintptr_t coresight_zynqmp_rom_tables[] = { 0xfe800000 };
