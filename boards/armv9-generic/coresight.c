/* ETE and TRBE are part of the core, and need no addresses and no clocks. */
#include "coresight_port/etm.h"
#include "platform/memory.h"

const struct coresight_path board_trace_path = {
	.source = { .driver = &coresight_ete },
	.sink = { .driver = &coresight_trbe },
	.buffer = dma_region_start,
	.buffer_size = CONFIG_TRACE_ETM_BUFFER_SIZE,
};
