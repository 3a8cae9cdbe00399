/* The trace path. docs/boards/beagleboard.md lists the values that are unverified. */
#include "coresight_port/etm.h"

static const struct coresight_clock clocks[] = {
	{ "CM_CLKSTCTRL_EMU", 0x48005148, 0x3, 0x2, CORESIGHT_CLOCK_SET }, /* force a wake-up */
	{ "CM_CLKSTST_EMU", 0x4800514c, 0x1, 0x1, CORESIGHT_CLOCK_EXPECT },
};

const struct coresight_path board_trace_path = {
	.core = "cortex-a8",
	CORESIGHT_CLOCKS(clocks),
	.source = { .driver = &coresight_etm3, .base = 0x54010000 },
	.sink = { .driver = &coresight_etb10, .base = 0x5401b000 },
};
