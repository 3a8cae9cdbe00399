/* The trace path. docs/boards/beagleboard.md lists the values that are unverified. */
#include "coresight_chips.h"
#include "coresight_port/etm.h"

const struct coresight_path board_trace_path = CORESIGHT_PATH_OMAP3;
