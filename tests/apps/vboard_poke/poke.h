#pragma once

#include <stdint.h>

/* Runs once through the kinds of branch that a compiler seldom makes. */
void rare_branches(void);

/* AArch64: for each system register from FIRST_SYSREG on, MRS x0, RET, MSR x0, RET. */
extern const uint32_t sysreg_stubs[][4];
#define FIRST_SYSREG 0x8000
