/* Core 0's trace path. docs/boards/zynqmp.md lists the values that are unverified. */
#include "coresight_port/etm.h"
#include "platform/memory.h"

#define CLKACT (1u << 24)

/* The funnels' port numbers are unverified, so all of their inputs are enabled. */
#define ALL_INPUTS 0xff

static const struct coresight_clock clocks[] = {
	{ "DBG_LPD_CTRL", 0xff5e00b0, CLKACT, CLKACT, CORESIGHT_CLOCK_SET },
	{ "DBG_FPD_CTRL", 0xfd1a0068, CLKACT, CLKACT, CORESIGHT_CLOCK_SET },
};

static const struct coresight_unit links[] = {
	{ &coresight_funnel, 0xfe920000, ALL_INPUTS },
	{ &coresight_etf_link, 0xfe940000, 0 },
	{ &coresight_funnel, 0xfe930000, ALL_INPUTS },
#ifdef CONFIG_TRACE_ETM_USE_ETF
	{ &coresight_cti, 0xfe990000, 1u << 3 },
#else
	{ &coresight_etf_link, 0xfe950000, 0 },
	{ &coresight_replicator, 0xfe960000, 1u << 0 }, /* output 1 is the TPIU */
	{ &coresight_cti, 0xfe990000, 1u << 5 },
#endif
};

static const uintptr_t rom_tables[] = { 0xfe800000 };

const struct coresight_path board_trace_path = {
	.core = "cortex-a53",
	CORESIGHT_CLOCKS(clocks),
	.source = { .driver = &coresight_etm4, .base = 0xfec40000 },
	CORESIGHT_LINKS(links),
#ifdef CONFIG_TRACE_ETM_USE_ETF
	.sink = { .driver = &coresight_etf, .base = 0xfe950000 },
#else
	.sink = { .driver = &coresight_etr, .base = 0xfe970000 },
	.buffer = dma_region_start,
	.buffer_size = CONFIG_TRACE_ETM_BUFFER_SIZE,
#endif
	CORESIGHT_ROM_TABLES(rom_tables),
};
