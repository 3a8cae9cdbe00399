/* The trace path. docs/boards/zynqmp.md lists the values that are unverified. */
#include "coresight_chips.h"
#include "coresight_port/etm.h"
#include "platform/memory.h"

#ifdef CONFIG_TRACE_ETM_USE_ETF
const struct coresight_path board_trace_path = CORESIGHT_PATH_ZYNQMP_ETF;
#else
const struct coresight_path board_trace_path =
	CORESIGHT_PATH_ZYNQMP(dma_region_start, CONFIG_TRACE_ETM_BUFFER_SIZE);
#endif
