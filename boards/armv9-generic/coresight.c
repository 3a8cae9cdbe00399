/* The trace path. docs/boards/armv9-generic.md lists the values that are unverified. */
#include "coresight_chips.h"
#include "coresight_port/etm.h"
#include "platform/memory.h"

const struct coresight_path board_trace_path =
	CORESIGHT_PATH_ARMV9(dma_region_start, CONFIG_TRACE_ETM_BUFFER_SIZE);
