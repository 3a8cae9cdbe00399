/* Core 0's trace path. docs/boards/zynq7000.md lists the values that are unverified. */
#include "coresight_port/etm.h"

static const struct coresight_clock clocks[] = {
	{ "SLCR_UNLOCK", 0xf8000008, 0, 0xdf0d, CORESIGHT_CLOCK_WRITE },
	{ "DBG_CLK_CTRL", 0xf8000164, 0x3, 0x3, CORESIGHT_CLOCK_SET }, /* trace and debug bus */
};

/* A replicator with no registers feeds both the TPIU and the ETB. */
static const struct coresight_unit links[] = {
	{ &coresight_funnel, 0xf8804000, 1u << 0 },
	{ &coresight_tpiu, 0xf8803000, 0 },
	{ &coresight_cti, 0xf8802000, 1u << 1 },
};

static const uintptr_t rom_tables[] = { 0xf8800000 };

const struct coresight_path board_trace_path = {
	.core = "cortex-a9",
	.secure = true,
	CORESIGHT_CLOCKS(clocks),
	.source = { .driver = &coresight_etm3, .base = 0xf889c000 },
	CORESIGHT_LINKS(links),
	.sink = { .driver = &coresight_etb10, .base = 0xf8801000 },
	CORESIGHT_ROM_TABLES(rom_tables),
};
