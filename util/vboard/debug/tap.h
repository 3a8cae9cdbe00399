/* The JTAG test access port (IEEE 1149.1) in front of the debug port. */
#pragma once

#include "vboard/debug/dap.h"

/* All zero, but for `dap.machine`, is the state after a reset. */
struct tap {
	struct dap dap;
	uint8_t state, instruction;
	bool tck;
	uint64_t shifter; /* its lowest bit is TDO */
	unsigned int length;
	uint32_t read_result; /* the next scan shifts it out */
};

void tap_set_pins(struct tap *tap, bool tck, bool tms, bool tdi);
void tap_reset(struct tap *tap);

static inline bool tap_tdo(const struct tap *tap)
{
	return tap->shifter & 1;
}
