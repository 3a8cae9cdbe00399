/* The registers and resources of an ETMv3 (Arm IHI 0014) or a PTM (Arm IHI 0035). */
#pragma once

#include "base/util.h"
#include "vboard/bits.h"
#include "vboard/execution.h"

/* Each register is named by its index in an array of words. */
#define ETM3_REGISTERS (0x320 / 4)

#define ETMCR              (0x000 / 4)
#define ETMCR_POWER_DOWN   BIT(0)
#define ETMCR_BROADCAST    BIT(8)
#define ETMCR_PROGRAMMING  BIT(10)
#define ETMCR_ETMEN        BIT(11)
#define ETMCR_CYCLES       BIT(12)
#define ETMCR_TIMESTAMPS   BIT(28)
#define ETMCR_RETURN_STACK BIT(29)
#define ETMCCR             (0x004 / 4)
#define ETMTRIGGER         (0x008 / 4)
#define ETMSR              (0x010 / 4)
#define ETMSR_PROGRAMMING  BIT(1)
#define ETMSR_STARTED      BIT(2)
#define ETMSR_TRIGGERED    BIT(3)
#define ETMSCR             (0x014 / 4)
#define ETMTSSCR           (0x018 / 4)
#define ETMTECR2           (0x01c / 4)
#define ETMTEEVR           (0x020 / 4)
#define ETMTECR1           (0x024 / 4)
#define TECR1_EXCLUDE      BIT(24)
#define TECR1_START_STOP   BIT(25)
#define ETMACVR(n)         (0x040 / 4 + (n))
#define ETMACTR(n)         (0x080 / 4 + (n))
#define ETMCNTRLDVR(n)     (0x140 / 4 + (n))
#define ETMCNTENR(n)       (0x150 / 4 + (n))
#define ETMCNTRLDEVR(n)    (0x160 / 4 + (n))
#define ETMCNTVR(n)        (0x170 / 4 + (n))
#define ETMSQEVR(n)        (0x180 / 4 + (n))
#define ETMSQR             (0x19c / 4)
#define ETMCIDCVR(n)       (0x1b0 / 4 + (n))
#define ETMCIDCMR          (0x1bc / 4)
#define ETMSYNCFR          (0x1e0 / 4)
#define ETMIDR             (0x1e4 / 4)
#define ETMCCER            (0x1e8 / 4)
#define ETMTSEVR           (0x1f8 / 4)
#define ETMTRACEIDR        (0x200 / 4)
#define ETMOSLAR           (0x300 / 4)
#define ETMOSLSR           (0x304 / 4)
#define ETMPDCR            (0x310 / 4)
#define ETMPDSR            (0x314 / 4)

#define ETM3_NEVER 0x406f

struct etm3_events {
	bool enabled; /* the TraceEnable event and the start/stop block, without the ranges */
	bool trigger, timestamp;
};

struct etm3_resources {
	uint32_t regs[ETM3_REGISTERS]; /* also the counters' and the sequencer's state */
	const struct core_state *core;
	uint32_t address; /* of the instruction that is being compared */
	/* The last run changed no state and used no comparator, so `events` can be reused. */
	bool events_repeat;
	struct etm3_events events;
};

static inline bool etm3_is_ptm(const struct etm3_resources *resources)
{
	return field(resources->regs[ETMIDR], 11, 8) == 3;
}

static inline unsigned int etm3_address_pairs(const struct etm3_resources *resources)
{
	return MIN(field(resources->regs[ETMCCR], 3, 0), 8);
}

static inline unsigned int etm3_counters(const struct etm3_resources *resources)
{
	return MIN(field(resources->regs[ETMCCR], 15, 13), 4);
}

/* Advances the resources by the cycles of the instruction at `address`. */
struct etm3_events etm3_resources_run(struct etm3_resources *resources, uint32_t address,
				      unsigned int cycles);
/* Whether include/exclude control keeps the instructions from `first` to `last`. */
bool etm3_resources_keep(const struct etm3_resources *resources, uint32_t first, uint32_t last);
