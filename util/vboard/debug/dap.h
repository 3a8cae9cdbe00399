/* A Cortex-M's debug access port (ADIv5): a JTAG-DP, one AHB-AP, and the core's debug registers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The caller sets `machine`, and zeroes the rest. */
struct dap {
	struct machine *machine;
	uint32_t control, select; /* the DP's */
	uint32_t csw, tar;        /* the AP's */
	uint32_t dhcsr;           /* its control bits */
	uint64_t halts;
	uint64_t accesses; /* to the board, not counting the core's debug registers */
};

/* One DPACC or APACC transaction. `offset` is 0, 4, 8 or 12. Returns what was read. */
uint32_t dap_access(struct dap *dap, bool to_ap, bool is_read, uint32_t offset, uint32_t value);
bool dap_core_is_halted(const struct dap *dap);
