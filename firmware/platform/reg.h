/* Device registers. */
#ifndef PLATFORM_REG_H
#define PLATFORM_REG_H

#include <stdbool.h>
#include <stdint.h>

#include "platform/compiler.h"

PLATFORM_BEGIN_C

PLATFORM_INLINE uint32_t reg_read32(uintptr_t address)
{
	return *(volatile uint32_t *)address;
}

PLATFORM_INLINE void reg_write32(uintptr_t address, uint32_t value)
{
	*(volatile uint32_t *)address = value;
}

/* One step of a register script: the bits in `mask` become `value`. */
struct reg_step {
	uintptr_t address;
	uint32_t mask;
	uint32_t value;
	bool wait; /* for the hardware to do that, with no write */
};

/* clang-format off */
#define REG_WRITE(address, value)        { address, UINT32_MAX, value, false }
#define REG_SET(address, bits)           { address, bits, bits, false }
#define REG_UPDATE(address, mask, value) { address, mask, value, false }
#define REG_WAIT(address, bits)          { address, bits, bits, true }
#define REG_END                          { 0, 0, 0, false }
/* clang-format on */

/* Runs the steps up to REG_END. REG_WRITE does not read its register. `script` may be NULL. */
void reg_run_script(const struct reg_step *script);

PLATFORM_END_C

#endif
