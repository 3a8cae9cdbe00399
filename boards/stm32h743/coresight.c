/* The trace path. docs/boards/stm32h743.md lists the values that are unverified. */
#include "coresight_port/etm.h"

#define DEMCR_TRCENA (1u << 24)
/* The trace clock and the D1 and D3 debug clocks, kept running while the core sleeps. */
#define DBGMCU_CLOCKS (7u << 20 | 7u)

static const struct coresight_clock clocks[] = {
	{ "DEMCR", 0xe000edfc, DEMCR_TRCENA, DEMCR_TRCENA, CORESIGHT_CLOCK_SET },
	/* Reads 0 once a debug probe has locked the core out of this bus, until a power cycle. */
	{ "DBGMCU_IDCODE", 0x5c001000, 0xfff, 0x450, CORESIGHT_CLOCK_EXPECT },
	{ "DBGMCU_CR", 0x5c001004, DBGMCU_CLOCKS, DBGMCU_CLOCKS, CORESIGHT_CLOCK_SET },
};

/* The TPIU comes after the ETF, which passes nothing on while it is a buffer. */
static const struct coresight_unit links[] = {
	{ &coresight_funnel, 0x5c013000, 1u << 0 },
	{ &coresight_cti, 0x5c011000, 1u << 3 },
};

static const uintptr_t rom_tables[] = { 0xe00fe000, 0x5c000000 };

const struct coresight_path board_trace_path = {
	.core = "cortex-m7",
	.secure = true,
	CORESIGHT_CLOCKS(clocks),
	.source = { .driver = &coresight_etm4, .base = 0xe0041000 },
	CORESIGHT_LINKS(links),
	.sink = { .driver = &coresight_etf, .base = 0x5c014000 },
	CORESIGHT_ROM_TABLES(rom_tables),
};
