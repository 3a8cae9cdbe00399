/* T32 waypoints (Arm DDI 0406, chapters A6 and A9; DDI 0553 for the M profile). */
#include "isa/classify.h"

static void branch(struct instruction *instruction, uint8_t flags, uint32_t address, int64_t offset)
{
	instruction->flags = INSN_DIRECT | flags;
	instruction->target = (uint32_t)(address + 4 + offset);
}

static uint8_t classify_narrow_indirect(uint16_t half, enum isa isa)
{
	uint8_t returns = bits(half, 6, 3) == LR ? INSN_RETURN : 0;

	if (matches(half, 0xff80, 0x4700) || /* BX, BXNS */
	    matches(half, 0xff87, 0x4687))   /* MOV PC */
		return INSN_INDIRECT | returns;
	if (matches(half, 0xff80, 0x4780)) /* BLX, BLXNS */
		return INSN_INDIRECT | INSN_LINK;
	if (matches(half, 0xff87, 0x4487)) /* ADD PC */
		return INSN_INDIRECT;
	if (matches(half, 0xff00, 0xbd00)) /* POP */
		return INSN_INDIRECT | INSN_RETURN;
	if (isa == ISA_THUMBEE && matches(half, 0xf800, 0xc000)) /* HBP, HB, HBL, HBLP */
		return INSN_INDIRECT | (half >= 0xc300 ? INSN_LINK : 0);
	return 0;
}

void t32_classify_narrow(uint16_t half, unsigned int options, uint32_t address,
			 struct instruction *instruction)
{
	if (matches(half, 0xf000, 0xd000) && half < 0xde00) /* B<cond> */
		branch(instruction, INSN_CONDITIONAL, address,
		       sign_extend(bits(half, 7, 0), 8) * 2);
	else if (matches(half, 0xf800, 0xe000)) /* B */
		branch(instruction, 0, address, sign_extend(bits(half, 10, 0), 11) * 2);
	else if (matches(half, 0xf500, 0xb100)) /* CBZ, CBNZ */
		branch(instruction, INSN_CONDITIONAL, address,
		       bits(half, 9, 9) << 6 | bits(half, 7, 3) << 1);
	else if (matches(half, 0xff00, 0xbf00) && bits(half, 3, 0)) /* IT */
		instruction->it_length = 4 - __builtin_ctz(half);
	else if (matches(half, 0xffef, 0xbf20)) /* WFE, WFI */
		instruction->flags = barrier_if(options & ISA_WAITS_ARE_WAYPOINTS);
	else
		instruction->flags = classify_narrow_indirect(half, instruction->target_isa);
}

static int64_t long_offset(uint32_t word)
{
	uint32_t sign = bits(word, 26, 26);
	uint32_t i1 = bits(word, 13, 13) == sign, i2 = bits(word, 11, 11) == sign;

	return sign_extend(sign << 24 | i1 << 23 | i2 << 22 | bits(word, 25, 16) << 12 |
				   bits(word, 10, 0) << 1,
			   25);
}

static int64_t conditional_offset(uint32_t word)
{
	return sign_extend(bits(word, 26, 26) << 20 | bits(word, 11, 11) << 19 |
				   bits(word, 13, 13) << 18 | bits(word, 21, 16) << 12 |
				   bits(word, 10, 0) << 1,
			   21);
}

/* Armv8.1-M. DLS and the branch future instructions, which share this space, do not branch. */
static void classify_loop(uint32_t word, uint32_t address, struct instruction *instruction)
{
	int64_t distance = bits(word, 10, 1) << 2 | bits(word, 11, 11) << 1;

	if (!matches(word, 0xff80f001, 0xf000c001))
		return;
	if (bits(word, 19, 16) != PC) /* WLS, WLSTP */
		branch(instruction, INSN_CONDITIONAL, address, distance);
	else /* LE, LETP; without a counter, LE loops for ever */
		branch(instruction, bits(word, 21, 21) ? 0 : INSN_CONDITIONAL, address, -distance);
}

static void classify_control(uint32_t word, unsigned int options, uint32_t address,
			     struct instruction *instruction)
{
	if (matches(word, 0xfff000f0, 0xf3b00060)) { /* ISB */
		instruction->flags = INSN_BARRIER;
	} else if (matches(word, 0xfff000e0, 0xf3b00040)) { /* DSB, DMB */
		instruction->flags = barrier_if(options & ISA_BARRIERS_ARE_WAYPOINTS);
	} else if (matches(word, 0xfff007fe, 0xf3a00002)) { /* WFE, WFI */
		instruction->flags = barrier_if(options & ISA_WAITS_ARE_WAYPOINTS);
	} else if (matches(word, 0xfff00000, 0xf3c00000)) { /* BXJ */
		instruction->flags = INSN_INDIRECT;
	} else if (matches(word, 0xfff00000, 0xf3d00000)) { /* SUBS PC, LR; ERET */
		instruction->flags = INSN_INDIRECT | INSN_EXCEPTION_RETURN;
	} else if (matches(word, 0xfff000e0, 0xf3b00000)) { /* LEAVEX, ENTERX */
		branch(instruction, 0, address, 0);
		instruction->target_isa = bits(word, 4, 4) ? ISA_THUMBEE : ISA_T32;
	}
}

static void classify_branch_group(uint32_t word, unsigned int options, uint32_t address,
				  struct instruction *instruction)
{
	bool link = bits(word, 14, 14);

	if (bits(word, 12, 12)) { /* B, BL */
		branch(instruction, link ? INSN_LINK : 0, address, long_offset(word));
	} else if (link && bits(word, 0, 0)) {
		classify_loop(word, address, instruction);
	} else if (link) { /* BLX */
		branch(instruction, INSN_LINK, address & ~3u, long_offset(word));
		instruction->target_isa = ISA_A32;
	} else if (bits(word, 25, 23) != 7) { /* B<cond> */
		branch(instruction, INSN_CONDITIONAL, address, conditional_offset(word));
	} else {
		classify_control(word, options, address, instruction);
	}
}

static uint8_t classify_wide_indirect(uint32_t word)
{
	unsigned int base = bits(word, 19, 16);

	if (matches(word, 0xfff000e0, 0xe8d00000)) /* TBB, TBH */
		return INSN_INDIRECT;
	if (matches(word, 0xffd00000, 0xe8100000) ||
	    matches(word, 0xffd00000, 0xe9900000)) /* RFE */
		return INSN_INDIRECT | INSN_EXCEPTION_RETURN;
	if (matches(word, 0xfe508000, 0xe8108000) && base != PC) /* LDM, which with PC is CLRM */
		return INSN_INDIRECT | (base == SP ? INSN_RETURN : 0);
	if (matches(word, 0xff70f000, 0xf850f000)) /* LDR */
		return INSN_INDIRECT | (matches(word, 0xffffff00, 0xf85dfb00) ? INSN_RETURN : 0);
	if (matches(word, 0xfff00ff0, 0xfb500f10) && bits(word, 15, 12) != PC) /* BXAUT */
		return INSN_INDIRECT | (base == LR ? INSN_RETURN : 0);
	return 0;
}

void t32_classify_wide(uint32_t word, unsigned int options, uint32_t address,
		       struct instruction *instruction)
{
	if (matches(word, 0xf8008000, 0xf0008000))
		classify_branch_group(word, options, address, instruction);
	else if (word >> 24 == 0xee)
		instruction->flags = classify_cp15(word, options);
	else
		instruction->flags = classify_wide_indirect(word);
}
