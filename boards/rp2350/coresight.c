/* The trace path. docs/boards/rp2350.md lists the values that are unverified. */
#include "coresight_chips.h"
#include "coresight_port/etm.h"
#include "platform/memory.h"

#define TRACE_DMA_CHANNEL 15

_Static_assert(!(CONFIG_TRACE_ETM_BUFFER_SIZE & (CONFIG_TRACE_ETM_BUFFER_SIZE - 1)),
	       "on rp2350, CONFIG_TRACE_ETM_BUFFER_SIZE is a power of two");

const struct coresight_path board_trace_path =
	CORESIGHT_PATH_RP2350(dma_region_start, CONFIG_TRACE_ETM_BUFFER_SIZE, TRACE_DMA_CHANNEL);
