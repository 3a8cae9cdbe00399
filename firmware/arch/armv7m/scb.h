/* The System Control Block (Armv7-M Architecture Reference Manual, B3.2). */
#ifndef ARCH_ARMV7M_SCB_H
#define ARCH_ARMV7M_SCB_H

#define SCB_ICSR              0xe000ed04
#define SCB_ICSR_PENDSTCLR    (1u << 25)
#define SCB_ICSR_PENDSVSET    (1u << 28)
#define SCB_VTOR              0xe000ed08
#define SCB_AIRCR             0xe000ed0c
#define SCB_AIRCR_SYSRESETREQ (1u << 2)
#define SCB_AIRCR_VECTKEY     (0x05fau << 16)
#define SCB_CFSR              0xe000ed28
#define SCB_CFSR_IACCVIOL     (1u << 0)
#define SCB_CFSR_DACCVIOL     (1u << 1)
#define SCB_CFSR_MSTKERR      (1u << 4)
#define SCB_CFSR_MMARVALID    (1u << 7)
#define SCB_CFSR_IBUSERR      (1u << 8)
#define SCB_CFSR_PRECISERR    (1u << 9)
#define SCB_CFSR_IMPRECISERR  (1u << 10)
#define SCB_CFSR_STKERR       (1u << 12)
#define SCB_CFSR_BFARVALID    (1u << 15)
#define SCB_CFSR_UNDEFINSTR   (1u << 16)
#define SCB_CFSR_INVSTATE     (1u << 17)
#define SCB_CFSR_UNALIGNED    (1u << 24)
#define SCB_CFSR_DIVBYZERO    (1u << 25)
#define SCB_MMFAR             0xe000ed34
#define SCB_BFAR              0xe000ed38

#endif
