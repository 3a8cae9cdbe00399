/* The state of an ETMv4 or ETE. system_registers.c needs it to reach an ETE. */
#pragma once

#include "vboard/coresight/etm4_resources.h"
#include "vboard/coresight/source.h"

struct etm4 {
	struct source source;
	uint32_t regs[ETM4_REGISTERS];
	struct etm4_resources resources;
	bool os_locked, power_was_lost, wrote_rsr, has_traced;
	uint64_t status_valid_at; /* the cycle from which TRCSTATR follows TRCPRGCTLR */
	uint64_t trfcr;           /* the core's TRFCR_EL1 */
};

void etm4_set_os_lock(struct etm4 *etm, bool locked);
