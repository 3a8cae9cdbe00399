/* A32 waypoints (Arm DDI 0406, chapter A5). */
#include "isa/classify.h"

static uint32_t branch_target(uint32_t word, uint32_t address)
{
	return address + 8 + sign_extend(bits(word, 23, 0), 24) * 4;
}

static void classify_unconditional(uint32_t word, unsigned int options, uint32_t address,
				   struct instruction *instruction)
{
	if (matches(word, 0x0e000000, 0x0a000000)) { /* BLX */
		instruction->flags = INSN_DIRECT | INSN_LINK;
		instruction->target = branch_target(word, address) + bits(word, 24, 24) * 2;
		instruction->target_isa = ISA_T32;
	} else if (matches(word, 0x0e500000, 0x08100000)) { /* RFE */
		instruction->flags = INSN_INDIRECT | INSN_EXCEPTION_RETURN;
	} else if (matches(word, 0x0ff000f0, 0x05700060)) { /* ISB */
		instruction->flags = INSN_BARRIER;
	} else if (matches(word, 0x0ff000e0, 0x05700040)) { /* DSB, DMB */
		instruction->flags = barrier_if(options & ISA_BARRIERS_ARE_WAYPOINTS);
	}
}

/* The encodings that would be TST, TEQ, CMP and CMN if they set the flags. */
static uint8_t classify_miscellaneous(uint32_t word, unsigned int options)
{
	if (matches(word, 0x0ff000f0, 0x01200010)) /* BX */
		return INSN_INDIRECT | (bits(word, 3, 0) == LR ? INSN_RETURN : 0);
	if (matches(word, 0x0ff000f0, 0x01200020)) /* BXJ */
		return INSN_INDIRECT;
	if (matches(word, 0x0ff000f0, 0x01200030)) /* BLX */
		return INSN_INDIRECT | INSN_LINK;
	if (matches(word, 0x0ff000f0, 0x01600060)) /* ERET */
		return INSN_INDIRECT | INSN_EXCEPTION_RETURN;
	if (matches(word, 0x0fff00fe, 0x03200002)) /* WFE, WFI */
		return barrier_if(options & ISA_WAITS_ARE_WAYPOINTS);
	return 0;
}

static uint8_t classify_data_processing(uint32_t word, unsigned int options)
{
	if (matches(word, 0x02000090, 0x00000090)) /* multiplies, and the rarer loads and stores */
		return 0;
	if (matches(word, 0x01800000, 0x01000000))
		return classify_miscellaneous(word, options);
	if (bits(word, 15, 12) != PC)
		return 0;
	if (bits(word, 20, 20)) /* SUBS PC, LR and its relatives */
		return INSN_INDIRECT | INSN_EXCEPTION_RETURN;
	return INSN_INDIRECT | (matches(word, 0x0fffffff, 0x01a0f00e) ? INSN_RETURN : 0);
}

static uint8_t classify_load(uint32_t word)
{
	bool media = matches(word, 0x02000010, 0x02000010);

	if (media || !matches(word, 0x0050f000, 0x0010f000))
		return 0;
	return INSN_INDIRECT | (matches(word, 0x0fef0000, 0x048d0000) ? INSN_RETURN : 0);
}

static uint8_t classify_load_multiple(uint32_t word)
{
	if (!matches(word, 0x00108000, 0x00108000))
		return 0;
	if (bits(word, 22, 22))
		return INSN_INDIRECT | INSN_EXCEPTION_RETURN;
	/* A function with an APCS stack frame returns by loading SP and PC together. */
	return INSN_INDIRECT | (bits(word, 19, 16) == SP || bits(word, SP, SP) ? INSN_RETURN : 0);
}

void a32_classify(uint32_t word, unsigned int options, uint32_t address,
		  struct instruction *instruction)
{
	unsigned int condition = word >> 28;

	if (condition == 15) {
		classify_unconditional(word, options, address, instruction);
		return;
	}
	switch (bits(word, 27, 25)) {
	case 0:
	case 1:
		instruction->flags = classify_data_processing(word, options);
		break;
	case 2:
	case 3:
		instruction->flags = classify_load(word);
		break;
	case 4:
		instruction->flags = classify_load_multiple(word);
		break;
	case 5: /* B, BL */
		instruction->flags = INSN_DIRECT | (bits(word, 24, 24) ? INSN_LINK : 0);
		instruction->target = branch_target(word, address);
		break;
	default:
		instruction->flags = classify_cp15(word, options);
	}
	if (condition != 14)
		instruction->flags |= INSN_CONDITIONAL;
}
