/* Finds a core's trace unit and its buffer, by walking ROM tables. */
#pragma once

#include "capture/probe/probe.h"

#define CS_DEVARCH 0xfbc

/* The registers that ETB10 (Arm DDI 0314) and the TMC (DDI 0461) share. */
#define BUF_SIZE            0x004 /* in words */
#define BUF_STS             0x00c
#define BUF_STS_FULL        (1u << 0)
#define BUF_RRD             0x010
#define BUF_RRP             0x014
#define BUF_RWP             0x018
#define BUF_CTL             0x020
#define BUF_CTL_CAPTURE     (1u << 0)
#define BUF_FFSR            0x300
#define BUF_FFSR_STOPPED    (1u << 1)
#define BUF_FFCR            0x304
#define BUF_FFCR_FORMAT     0x3u
#define BUF_FFCR_FLUSH      (1u << 6)
#define BUF_FFCR_STOP_FLUSH (1u << 12)
#define TMC_STS_EMPTY       (1u << 4)
#define TMC_MODE            0x028
#define TMC_MODE_CIRCULAR   0

/* An address is 0 if there is no such component. */
struct components {
	uint64_t source, sink;
	bool source_is_etm4, sink_is_tmc;
	bool sink_is_capturing;
};

/* Fails unless it finds both. It takes the first source, and a sink that is capturing if any is. */
int components_find(struct probe *probe, struct components *found);
