/* What the ETE driver needs to know of TRBE. */
#pragma once

#include "coresight_driver.h"

#define TRBIDR_EL1   "S3_0_C9_C11_7"
#define TRBIDR_OWNED (1u << 4)

#ifdef CORESIGHT_SYSTEM_REGISTERS
FWTRACE_INLINE bool coresight_trbe_exists(void)
{
	return CORESIGHT_MRS("id_aa64dfr0_el1") >> 44 & 0xf;
}

/* Fails if a higher exception level keeps the buffer. TRBIDR_EL1 can be read even then. */
FWTRACE_INLINE int coresight_trbe_check_owner(struct coresight *cs)
{
	if (!(CORESIGHT_MRS(TRBIDR_EL1) & TRBIDR_OWNED))
		return 0;
	cs->unit = &cs->path->sink;
	return coresight_fail(cs, CORESIGHT_ERR_OWNED, "a higher exception level");
}
#endif
