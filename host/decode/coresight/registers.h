/*
 * The register fields that change how trace is read.
 * ETMv3: Arm IHI 0014. PTM: IHI 0035. ETMv4: IHI 0064. ETE: DDI 0487.
 */
#pragma once

#define FIELD(value, high, low) (((value) >> (low)) & ((2u << ((high) - (low))) - 1))

#define ETMCR_DATA_VALUES        (1u << 2)
#define ETMCR_DATA_ADDRESSES     (1u << 3)
#define ETMCR_BRANCH_BROADCAST   (1u << 8)
#define ETMCR_CYCLE_ACCURATE     (1u << 12)
#define ETMCR_CONTEXT_ID_SIZE(r) FIELD(r, 15, 14)
#define ETMCR_DATA_ONLY          (1u << 20)
#define ETMCR_TIMESTAMPS         (1u << 28)
#define ETMCR_RETURN_STACK       (1u << 29)

#define ETMIDR_MINOR(r)           FIELD(r, 7, 4)
#define ETMIDR_THUMB32_AS_ONE     (1u << 18)
#define ETMIDR_ALTERNATIVE_BRANCH (1u << 20)

#define ETMCCER_RETURN_STACK      (1u << 23)
#define ETMCCER_BARRIER_WAYPOINTS (1u << 24)
#define ETMCCER_BINARY_TIMESTAMPS (1u << 28)
#define ETMCCER_TIMESTAMPS_64     (1u << 29)

#define TRCCONFIGR_INSTP0(r) FIELD(r, 2, 1)
#define TRCCONFIGR_CCI       (1u << 4)
#define TRCCONFIGR_COND(r)   FIELD(r, 10, 8)
#define TRCCONFIGR_TS        (1u << 11)
#define TRCCONFIGR_RS        (1u << 12)
#define TRCCONFIGR_DATA(r)   FIELD(r, 17, 16)

#define TRCIDR0_QSUPP(r)  FIELD(r, 16, 15)
#define TRCIDR0_COMMOPT   (1u << 29)
#define TRCIDR0_COMMTRANS (1u << 30)

#define TRCIDR1_TRCARCHMIN(r) FIELD(r, 7, 4)

#define TRCIDR2_CIDSIZE(r)  FIELD(r, 9, 5)
#define TRCIDR2_VMIDSIZE(r) FIELD(r, 14, 10)
#define TRCIDR2_WFXMODE     (1u << 31)
