#pragma once

#include "coresight.h"

/* Sets a session's options from Kconfig. */
int etm_apply_options(struct coresight *cs);
