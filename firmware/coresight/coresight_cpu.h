/*
 * All of the drivers' access to the hardware. To replace it, as the tests do, define
 * CORESIGHT_CPU_HEADER as the name of another header.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "fwtrace_compiler.h"

#ifdef CORESIGHT_CPU_HEADER
#include CORESIGHT_CPU_HEADER
#else

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define CORESIGHT_PROFILE "M"
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'R'
#define CORESIGHT_PROFILE "R"
#else
#define CORESIGHT_PROFILE "A"
#endif

#ifdef __aarch64__
#define CORESIGHT_SYSTEM_REGISTERS 1

#define CORESIGHT_MRS(name)                                       \
	__extension__({                                           \
		uint64_t value_;                                  \
		__asm__ volatile("mrs %0, " name : "=r"(value_)); \
		value_;                                           \
	})
#define CORESIGHT_MSR(name, value) \
	__asm__ volatile("msr " name ", %0" : : "r"((uint64_t)(value)) : "memory")

FWTRACE_INLINE unsigned int coresight_exception_level(void)
{
	return CORESIGHT_MRS("CurrentEL") >> 2 & 3;
}

/* TSB CSYNC, which older CPUs execute as a NOP. */
FWTRACE_INLINE void coresight_trace_barrier(void)
{
	__asm__ volatile("hint #18" : : : "memory");
}
#endif

FWTRACE_INLINE uint32_t coresight_mmio_read32(uintptr_t address)
{
	return *(volatile uint32_t *)address;
}

FWTRACE_INLINE void coresight_mmio_write32(uintptr_t address, uint32_t value)
{
	*(volatile uint32_t *)address = value;
}

FWTRACE_INLINE void coresight_barrier(void)
{
	__asm__ volatile("dsb sy\n\tisb" : : : "memory");
}

/* The size of the smallest data cache line. */
FWTRACE_INLINE size_t coresight_cache_line(void)
{
#if defined(__aarch64__)
	return (size_t)4 << (CORESIGHT_MRS("ctr_el0") >> 16 & 0xf);
#else
	return 32;
#endif
}

/* Cleans and invalidates to the point of coherency. */
FWTRACE_INLINE void coresight_flush_line(uintptr_t address)
{
#if defined(__aarch64__)
	__asm__ volatile("dc civac, %0" : : "r"(address) : "memory");
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
	coresight_mmio_write32(0xe000ef70, address); /* DCCIMVAC */
#else
	__asm__ volatile("mcr p15, 0, %0, c7, c14, 1" : : "r"(address) : "memory");
#endif
}

#endif
