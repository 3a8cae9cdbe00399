/* ETMv4 and ETE registers: Arm IHI 0064 and DDI 0608. */
#pragma once

#define TRCPRGCTLR          0x004
#define TRCPROCSELR         0x008
#define TRCSTATR            0x00c
#define TRCSTATR_IDLE       (1u << 0)
#define TRCSTATR_PMSTABLE   (1u << 1)
#define TRCCONFIGR          0x010
#define TRCCONFIGR_ONE      (1u << 0)
#define TRCCONFIGR_BB       (1u << 3)
#define TRCCONFIGR_CCI      (1u << 4)
#define TRCCONFIGR_CID      (1u << 6)
#define TRCCONFIGR_TS       (1u << 11)
#define TRCCONFIGR_RS       (1u << 12)
#define TRCAUXCTLR          0x018
#define TRCEVENTCTL0R       0x020
#define TRCEVENTCTL1R       0x024
#define TRCRSR              0x028
#define TRCRSR_TA           (1u << 12)
#define TRCSTALLCTLR        0x02c
#define TRCTSCTLR           0x030
#define TRCSYNCPR           0x034
#define TRCCCCTLR           0x038
#define TRCBBCTLR           0x03c
#define TRCTRACEIDR         0x040
#define TRCQCTLR            0x044
#define TRCVICTLR           0x080
#define TRCVICTLR_ALWAYS    0x01u
#define TRCVICTLR_STARTED   (1u << 9)
#define TRCVIIECTLR         0x084
#define TRCVISSCTLR         0x088
#define TRCVIPCSSCTLR       0x08c
#define TRCSEQEVR(n)        (0x100 + 4 * (n))
#define TRCSEQRSTEVR        0x118
#define TRCSEQSTR           0x11c
#define TRCEXTINSELR(n)     (0x120 + 4 * (n))
#define TRCCNTRLDVR(n)      (0x140 + 4 * (n))
#define TRCCNTCTLR(n)       (0x150 + 4 * (n))
#define TRCCNTVR(n)         (0x160 + 4 * (n))
#define TRCIDR(n)           ((n) < 8 ? 0x1e0 + 4 * (n) : 0x160 + 4 * (n))
#define TRCIDR0_TRCBB       (1u << 5)
#define TRCIDR0_TRCCCI      (1u << 7)
#define TRCIDR0_RETSTACK    (1u << 9)
#define TRCIDR0_QFILT       (1u << 14)
#define TRCIDR0_TSSIZE      (0x1fu << 24)
#define TRCIDR2_CIDSIZE     (0x1fu << 5)
#define TRCIDR3_SYNCPR      (1u << 25)
#define TRCIDR3_STALLCTL    (1u << 26)
#define TRCIDR3_NUMPROC     (7u << 28 | 3u << 12)
#define TRCRSCTLR(n)        (0x200 + 4 * (n))
#define TRCSSCCR(n)         (0x280 + 4 * (n))
#define TRCSSCSR(n)         (0x2a0 + 4 * (n))
#define TRCSSPCICR(n)       (0x2c0 + 4 * (n))
#define TRCOSLAR            0x300
#define TRCOSLSR            0x304
#define TRCOSLSR_LOCKED     (1u << 1)
#define TRCOSLSR_FOLLOWS_PE (1u << 4)
#define TRCPDCR             0x310
#define TRCPDCR_PU          (1u << 3)
#define TRCPDSR             0x314
#define TRCPDSR_POWER       (1u << 0)
#define TRCACVR(n)          (0x400 + 8 * (n))
#define TRCACATR(n)         (0x480 + 8 * (n))
#define TRCCIDCVR(n)        (0x600 + 8 * (n))
#define TRCVMIDCVR(n)       (0x640 + 8 * (n))
#define TRCCIDCCTLR(n)      (0x680 + 4 * (n))
#define TRCVMIDCCTLR(n)     (0x688 + 4 * (n))

struct coresight;

/* Shared by the ETMv4 driver, which is memory-mapped, and the ETE driver. */
void coresight_etm4_open(struct coresight *cs);
void coresight_etm4_start(struct coresight *cs);
void coresight_etm4_stop(struct coresight *cs);
void coresight_etm4_close(struct coresight *cs);
