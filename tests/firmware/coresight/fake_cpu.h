/* Replaces the drivers' coresight_cpu.h on the host. fake_chip.c is behind it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CORESIGHT_PROFILE "A"

uint32_t coresight_mmio_read32(uintptr_t address);
void coresight_mmio_write32(uintptr_t address, uint32_t value);
void coresight_flush_line(uintptr_t address);

static inline void coresight_barrier(void)
{
}

static inline size_t coresight_cache_line(void)
{
	return 64;
}
