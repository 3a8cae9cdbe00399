/* ETMv4 (Arm IHI 0064) and ETE registers, as indexes into an array of words. */
#pragma once

#include "base/util.h"
#include "vboard/bits.h"

#define ETM4_REGISTERS (0x700 / 4)

#define TRCPRGCTLR      (0x004 / 4)
#define TRCSTATR        (0x00c / 4)
#define TRCCONFIGR      (0x010 / 4)
#define CONFIGR_BB      BIT(3)
#define CONFIGR_CCI     BIT(4)
#define CONFIGR_CID     BIT(6)
#define CONFIGR_VMID    BIT(7)
#define CONFIGR_TS      BIT(11)
#define CONFIGR_RS      BIT(12)
#define TRCAUXCTLR      (0x018 / 4)
#define TRCEVENTCTL0R   (0x020 / 4)
#define TRCEVENTCTL1R   (0x024 / 4)
#define TRCRSR          (0x028 / 4)
#define TRCSTALLCTLR    (0x02c / 4)
#define TRCTSCTLR       (0x030 / 4)
#define TRCSYNCPR       (0x034 / 4)
#define TRCCCCTLR       (0x038 / 4)
#define TRCBBCTLR       (0x03c / 4)
#define BBCTLR_INCLUDE  BIT(8)
#define TRCTRACEIDR     (0x040 / 4)
#define TRCVICTLR       (0x080 / 4)
#define VICTLR_STARTED  BIT(9)
#define TRCVIIECTLR     (0x084 / 4)
#define TRCVISSCTLR     (0x088 / 4)
#define TRCVIPCSSCTLR   (0x08c / 4)
#define TRCSEQEVR(n)    (0x100 / 4 + (n))
#define TRCSEQRSTEVR    (0x118 / 4)
#define TRCSEQSTR       (0x11c / 4)
#define TRCEXTINSELR(n) (0x120 / 4 + (n))
#define TRCCNTRLDVR(n)  (0x140 / 4 + (n))
#define TRCCNTCTLR(n)   (0x150 / 4 + (n))
#define CNTCTLR_SELF    BIT(16)
#define CNTCTLR_CHAIN   BIT(17)
#define TRCCNTVR(n)     (0x160 / 4 + (n))
#define TRCIDR8         (0x180 / 4)
#define TRCIDR(n)       (0x1e0 / 4 + (n))
#define TRCRSCTLR(n)    (0x200 / 4 + (n))
#define RSCTLR_INV      BIT(20)
#define RSCTLR_PAIRINV  BIT(21)
#define TRCSSCCR(n)     (0x280 / 4 + (n))
#define SSCCR_RST       BIT(24)
#define TRCSSCSR(n)     (0x2a0 / 4 + (n))
#define SSCSR_STATUS    BIT(31)
#define TRCSSPCICR(n)   (0x2c0 / 4 + (n))
#define TRCOSLAR        (0x300 / 4)
#define TRCOSLSR        (0x304 / 4)
#define TRCPDCR         (0x310 / 4)
#define TRCPDSR         (0x314 / 4)
#define TRCACVR(n)      (0x400 / 4 + 2 * (n))
#define TRCACATR(n)     (0x480 / 4 + 2 * (n))
#define TRCCIDCVR(n)    (0x600 / 4 + 2 * (n))
#define TRCVMIDCVR(n)   (0x640 / 4 + 2 * (n))
#define TRCCIDCCTLR(n)  (0x680 / 4 + (n))
#define TRCVMIDCCTLR(n) (0x688 / 4 + (n))

/* What the ID registers say that a unit has. */
struct etm4_sizes {
	unsigned int address_pairs, selectors, single_shots, context_ids, vmids;
	unsigned int counters, sequencer_states;
	bool reduced_counter;
};

static inline struct etm4_sizes etm4_sizes(const uint32_t *regs)
{
	uint32_t idr4 = regs[TRCIDR(4)], idr5 = regs[TRCIDR(5)];

	return (struct etm4_sizes){
		.address_pairs = MIN(field(idr4, 3, 0), 8),
		.selectors = 2 * (field(idr4, 19, 16) + 1),
		.single_shots = MIN(field(idr4, 23, 20), 8),
		.context_ids = MIN(field(idr4, 27, 24), 8),
		.vmids = MIN(field(idr4, 31, 28), 8),
		.counters = MIN(field(idr5, 30, 28), 4),
		.sequencer_states = field(idr5, 27, 25),
		.reduced_counter = field(idr5, 31, 31),
	};
}
