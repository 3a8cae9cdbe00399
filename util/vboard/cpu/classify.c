#include "vboard/cpu/classify.h"

#include "vboard/bits.h"

struct classifier *classifier_new(const struct memory *memory)
{
	struct classifier *classifier = calloc(1, sizeof(*classifier));

	if (!classifier)
		return NULL;
	classifier->memory = memory;
	if (cs_open(CS_ARCH_ARM, CS_MODE_ARM, &classifier->capstone[ISA_A32]) ||
	    cs_open(CS_ARCH_ARM, CS_MODE_THUMB, &classifier->capstone[ISA_T32]) ||
	    cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &classifier->capstone[ISA_A64])) {
		classifier_free(classifier);
		return NULL;
	}
	for (int isa = ISA_A32; isa <= ISA_A64; isa++)
		cs_option(classifier->capstone[isa], CS_OPT_DETAIL, CS_OPT_ON);
	return classifier;
}

void classifier_free(struct classifier *classifier)
{
	for (int isa = ISA_A32; classifier && isa <= ISA_A64; isa++)
		if (classifier->capstone[isa])
			cs_close(&classifier->capstone[isa]);
	free(classifier);
}

static void classify_a64(const cs_insn *instruction, struct instruction_info *result)
{
	const cs_arm64 *detail = &instruction->detail->arm64;

	switch (instruction->id) {
	case ARM64_INS_B:
		result->kind = KIND_DIRECT;
		result->taken_shown_by_next_pc =
			detail->cc != ARM64_CC_INVALID && detail->cc < ARM64_CC_AL;
		if (!result->taken_shown_by_next_pc &&
		    (uint64_t)detail->operands[0].imm == instruction->address)
			result->special = SPECIAL_SELF_BRANCH;
		break;
	case ARM64_INS_CBZ:
	case ARM64_INS_CBNZ:
	case ARM64_INS_TBZ:
	case ARM64_INS_TBNZ:
		result->kind = KIND_DIRECT;
		result->taken_shown_by_next_pc = true;
		break;
	case ARM64_INS_BL:
		result->kind = KIND_DIRECT;
		result->is_call = true;
		break;
	case ARM64_INS_BLR:
	case ARM64_INS_BR:
	case ARM64_INS_RET:
	case ARM64_INS_ERET:
		result->kind = KIND_INDIRECT;
		result->is_call = instruction->id == ARM64_INS_BLR;
		result->returns_from_exception = instruction->id == ARM64_INS_ERET;
		break;
	case ARM64_INS_ISB:
		result->kind = KIND_ISB;
		break;
	case ARM64_INS_WFI:
	case ARM64_INS_WFE:
		result->kind = KIND_WAIT;
		result->special = instruction->id == ARM64_INS_WFI ? SPECIAL_WFI : SPECIAL_SKIP;
		break;
	case ARM64_INS_YIELD:
		result->special = SPECIAL_SKIP;
		break;
	case ARM64_INS_MRS:
	case ARM64_INS_MSR:
	case ARM64_INS_HVC:
	case ARM64_INS_SMC:
	case ARM64_INS_HINT:
		result->special = SPECIAL_SYSTEM;
		break;
	default:
		break;
	}
}

static bool is_pc(const cs_arm_op *operand)
{
	return operand->type == ARM_OP_REG && operand->reg == ARM_REG_PC;
}

/* Branches aside, only loads and data processing can write the PC. */
static bool writes_pc(const cs_insn *instruction)
{
	const cs_arm *detail = &instruction->detail->arm;

	switch (instruction->id) {
	case ARM_INS_POP:
	case ARM_INS_LDM:
	case ARM_INS_LDMDA:
	case ARM_INS_LDMDB:
	case ARM_INS_LDMIB:
		return detail->op_count && is_pc(&detail->operands[detail->op_count - 1]);
	case ARM_INS_LDR:
	case ARM_INS_ADC:
	case ARM_INS_ADD:
	case ARM_INS_ADR:
	case ARM_INS_AND:
	case ARM_INS_ASR:
	case ARM_INS_BIC:
	case ARM_INS_EOR:
	case ARM_INS_LSL:
	case ARM_INS_LSR:
	case ARM_INS_MOV:
	case ARM_INS_MVN:
	case ARM_INS_ORR:
	case ARM_INS_ROR:
	case ARM_INS_RRX:
	case ARM_INS_RSB:
	case ARM_INS_RSC:
	case ARM_INS_SBC:
	case ARM_INS_SUB:
		return detail->op_count && is_pc(&detail->operands[0]);
	default:
		return false;
	}
}

static void classify_aarch32_branch(const cs_insn *instruction, struct instruction_info *result)
{
	const cs_arm *detail = &instruction->detail->arm;
	const cs_arm_op *first = &detail->operands[0];

	switch (instruction->id) {
	case ARM_INS_B:
		result->kind = KIND_DIRECT;
		if (detail->cc != ARM_CC_INVALID)
			result->condition = detail->cc - ARM_CC_EQ;
		if (result->condition == CONDITION_ALWAYS &&
		    (uint32_t)first->imm == instruction->address)
			result->special = SPECIAL_SELF_BRANCH;
		break;
	case ARM_INS_CBZ:
	case ARM_INS_CBNZ:
		result->kind = KIND_DIRECT;
		result->taken_shown_by_next_pc = true;
		break;
	case ARM_INS_BL:
	case ARM_INS_BLX:
		result->kind = first->type == ARM_OP_IMM ? KIND_DIRECT : KIND_INDIRECT;
		result->is_call = true;
		break;
	case ARM_INS_BX:
	case ARM_INS_BXJ:
	case ARM_INS_TBB:
	case ARM_INS_TBH:
		result->kind = KIND_INDIRECT;
		break;
	case ARM_INS_ERET:
	case ARM_INS_RFEDA:
	case ARM_INS_RFEDB:
	case ARM_INS_RFEIA:
	case ARM_INS_RFEIB:
		result->kind = KIND_INDIRECT;
		result->returns_from_exception = true;
		break;
	default:
		if (!writes_pc(instruction))
			break;
		result->kind = KIND_INDIRECT;
		result->returns_from_exception = detail->usermode || detail->update_flags;
	}
}

static void classify_aarch32(const cs_insn *instruction, struct instruction_info *result)
{
	switch (instruction->id) {
	case ARM_INS_ISB:
		result->kind = KIND_ISB;
		break;
	case ARM_INS_DMB:
	case ARM_INS_DSB:
		result->kind = KIND_DATA_BARRIER;
		break;
	case ARM_INS_WFI:
	case ARM_INS_WFE:
		result->kind = KIND_WAIT;
		result->special = instruction->id == ARM_INS_WFI ? SPECIAL_WFI : SPECIAL_SKIP;
		break;
	case ARM_INS_YIELD:
		result->special = SPECIAL_SKIP;
		break;
	case ARM_INS_MCR:
	case ARM_INS_MRC:
		result->special = SPECIAL_SYSTEM;
		break;
	default:
		classify_aarch32_branch(instruction, result);
	}
}

static void split_thumb(struct instruction_info *slot)
{
	uint32_t first = field(slot->word, 15, 0);

	slot->size = first >= 0xe800 ? 4 : 2;
	slot->opcode = slot->size == 4 ? first << 16 | slot->word >> 16 : first;
	if (first >> 8 == 0xbf && first & 0xf)
		slot->special = SPECIAL_IT;
}

void classify_uncached(struct classifier *classifier, struct pc_state pc,
		       struct instruction_info *slot)
{
	static const uint8_t zeros[4];
	const uint8_t *bytes = memory_at(classifier->memory, pc.address, 2);
	cs_insn *instruction;

	*slot = (struct instruction_info){
		.key = classifier_key(pc),
		.bytes = bytes ? bytes : zeros,
		.size = 4,
		.condition = CONDITION_ALWAYS,
	};
	slot->opcode = slot->word = read_le32(slot->bytes);
	if (pc.isa == ISA_T32)
		split_thumb(slot);
	else if (pc.isa == ISA_A32)
		slot->condition = MIN(slot->opcode >> 28, CONDITION_ALWAYS);
	/* Capstone would apply an IT's conditions to whatever it is given next. */
	if (slot->special == SPECIAL_IT || !cs_disasm(classifier->capstone[pc.isa], slot->bytes,
						      slot->size, pc.address, 1, &instruction))
		return;
	if (pc.isa == ISA_A64)
		classify_a64(instruction, slot);
	else
		classify_aarch32(instruction, slot);
	cs_free(instruction, 1);
}
