/* ETMv3.x and PTM registers: Arm IHI 0014Q and IHI 0035B. */
#pragma once

#define ETMCR                 0x000
#define ETMCR_POWER_DOWN      (1u << 0)
#define ETMCR_BROADCAST       (1u << 8)
#define ETMCR_PROGRAMMING     (1u << 10)
#define ETMCR_ETMEN           (1u << 11)
#define ETMCR_CYCLE_ACCURATE  (1u << 12)
#define ETMCR_CONTEXT_SHIFT   14
#define ETMCR_TIMESTAMPS      (1u << 28)
#define ETMCR_RETURN_STACK    (1u << 29)
#define ETMCR_PORT_SIZE(code) (((code)&7u) << 4 | ((code)&8u) << 18)
#define ETMCR_PORT_MODE       (1u << 13 | 3u << 16)
#define ETMCCR                0x004
#define ETMCCR_SEQUENCER      (1u << 16)
#define ETMTRIGGER            0x008
#define ETMSR                 0x010
#define ETMSR_PROGRAMMING     (1u << 1)
#define ETMSCR                0x014
#define ETMSCR_PORT_SIZE_OK   (1u << 10)
#define ETMTSSCR              0x018
#define ETMTECR2              0x01c
#define ETMTEEVR              0x020
#define ETMTECR1              0x024
#define ETMTECR1_EXCLUDE      (1u << 24)
#define ETMACVR(n)            (0x040 + 4 * (n))
#define ETMACTR(n)            (0x080 + 4 * (n))
#define ETMACTR_EXECUTE       0x01u
#define ETMACTR_ANY_SIZE      0x18u
#define ETMCNTRLDVR(n)        (0x140 + 4 * (n))
#define ETMCNTENR(n)          (0x150 + 4 * (n))
#define ETMCNTENR_ONE         (1u << 17)
#define ETMCNTRLDEVR(n)       (0x160 + 4 * (n))
#define ETMCNTVR(n)           (0x170 + 4 * (n))
#define ETMSQEVR(n)           (0x180 + 4 * (n))
#define ETMSQR                0x19c
#define ETMEXTOUTEVR(n)       (0x1a0 + 4 * (n))
#define ETMCIDCVR(n)          (0x1b0 + 4 * (n))
#define ETMCIDCMR             0x1bc
#define ETMSYNCFR             0x1e0
#define ETMIDR                0x1e4
#define ETMIDR_MAJOR_ETM3     2
#define ETMIDR_MAJOR_PTM      3
#define ETMCCER               0x1e8
#define ETMCCER_TIMESTAMPS    (1u << 22)
#define ETMCCER_REDUCED       (1u << 27)
#define ETMTSEVR              0x1f8
#define ETMTRACEIDR           0x200
#define ETMOSLAR              0x300
#define ETMOSLSR              0x304
#define ETMOSLSR_LOCKED       (1u << 1)
#define ETMPDCR               0x310
#define ETMPDCR_POWER_UP      (1u << 3)
#define ETMPDSR               0x314

/* An unused event must be set to NEVER: a value of zero means "comparator 1 matches". */
#define ETM_EVENT_ALWAYS 0x006fu
#define ETM_EVENT_NEVER  0x406fu

/* Where struct coresight_source keeps the ID registers. */
enum {
	ETM_ID_CCR,
	ETM_ID_CCER
};
