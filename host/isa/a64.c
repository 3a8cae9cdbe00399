/* A64 waypoints (Arm DDI 0487, "Branches, Exception Generating and System instructions"). */
#include "isa/classify.h"

static uint8_t classify_register_branch(uint32_t word)
{
	switch (bits(word, 24, 21)) {
	case 0: /* BR, BRAAZ */
	case 8: /* BRAA */
		return INSN_INDIRECT;
	case 1: /* BLR, BLRAAZ */
	case 9: /* BLRAA */
		return INSN_INDIRECT | INSN_LINK;
	case 2: /* RET, RETAA, RETAASPPCR */
		return INSN_INDIRECT | INSN_RETURN;
	case 4: /* ERET, ERETAA */
	case 7: /* TEXIT */
		return INSN_INDIRECT | INSN_EXCEPTION_RETURN;
	default:
		return 0;
	}
}

static uint8_t classify_system(uint32_t word, unsigned int options)
{
	if (matches(word, 0xfffff0ff, 0xd50330df) || /* ISB */
	    matches(word, 0xffffffe0, 0xd5233060))   /* TSTART */
		return INSN_BARRIER;
	if (matches(word, 0xffffffdf, 0xd503205f) || /* WFE, WFI */
	    matches(word, 0xffffffc0, 0xd5031000))   /* WFET, WFIT */
		return barrier_if(options & ISA_WAITS_ARE_WAYPOINTS);
	return 0;
}

static void branch(struct instruction *instruction, uint8_t flags, uint64_t address, uint32_t word,
		   unsigned int high, unsigned int low)
{
	instruction->flags = INSN_DIRECT | flags;
	instruction->target = address + sign_extend(bits(word, high, low), high - low + 1) * 4;
}

void a64_classify(uint32_t word, unsigned int options, uint64_t address,
		  struct instruction *instruction)
{
	if (!matches(word, 0x1c000000, 0x14000000))
		return;

	if (matches(word, 0x7c000000, 0x14000000)) /* B, BL */
		branch(instruction, word >> 31 ? INSN_LINK : 0, address, word, 25, 0);
	else if (matches(word, 0xff000000, 0x54000000)) /* B.cond, BC.cond */
		branch(instruction, bits(word, 3, 0) < 14 ? INSN_CONDITIONAL : 0, address, word, 23,
		       5);
	else if (matches(word, 0x7e000000, 0x34000000)) /* CBZ, CBNZ */
		branch(instruction, INSN_CONDITIONAL, address, word, 23, 5);
	else if (matches(word, 0x7e000000, 0x36000000)) /* TBZ, TBNZ */
		branch(instruction, INSN_CONDITIONAL, address, word, 18, 5);
	else if (matches(word, 0x7e000000, 0x74000000)) /* CB<cc>, CBB<cc>, CBH<cc> */
		branch(instruction, INSN_CONDITIONAL, address, word, 13, 5);
	else if (matches(word, 0xfe1f0000, 0xd61f0000))
		instruction->flags = classify_register_branch(word);
	else if (matches(word, 0xffc0001f, 0x5500001f)) /* RETAASPPC, RETABSPPC */
		instruction->flags = INSN_INDIRECT | INSN_RETURN;
	else
		instruction->flags = classify_system(word, options);
}
