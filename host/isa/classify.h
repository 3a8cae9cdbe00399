/* The classifier of each instruction set. They get `instruction` with only its size and ISA set. */
#pragma once

#include "isa/isa.h"

/* Registers of A32 and T32. */
#define SP 13
#define LR 14
#define PC 15

void a32_classify(uint32_t word, unsigned int options, uint32_t address,
		  struct instruction *instruction);
void a64_classify(uint32_t word, unsigned int options, uint64_t address,
		  struct instruction *instruction);
void t32_classify_narrow(uint16_t half, unsigned int options, uint32_t address,
			 struct instruction *instruction);
/* The first halfword is the upper half of `word`. */
void t32_classify_wide(uint32_t word, unsigned int options, uint32_t address,
		       struct instruction *instruction);

static inline bool matches(uint32_t word, uint32_t mask, uint32_t pattern)
{
	return (word & mask) == pattern;
}

static inline uint32_t bits(uint32_t word, unsigned int high, unsigned int low)
{
	return (word >> low) & ((2u << (high - low)) - 1);
}

static inline int64_t sign_extend(uint32_t value, unsigned int width)
{
	int64_t sign = INT64_C(1) << (width - 1);

	return (value ^ sign) - sign;
}

static inline uint8_t barrier_if(unsigned int condition)
{
	return condition ? INSN_BARRIER : 0;
}

/* The barriers of ARMv6, written as MCR p15. A32 and T32 share the low 28 bits. */
static inline uint8_t classify_cp15(uint32_t word, unsigned int options)
{
	if (matches(word, 0x0fff0fff, 0x0e070f95)) /* ISB */
		return INSN_BARRIER;
	if (matches(word, 0x0fff0fdf, 0x0e070f9a)) /* DSB, DMB */
		return barrier_if(options & ISA_BARRIERS_ARE_WAYPOINTS);
	return 0;
}
