#include "isa/disassembler.h"

#include <capstone/capstone.h>
#include <stdio.h>

#include "base/util.h"

#define IT_HIGH_BYTE 0xbf
#define IT_MASK      0x0f
#define IT_MASK_ONE  0x08
#define IT_CONDITION 0xf0

static bool is_thumb(enum isa isa)
{
	return isa == ISA_T32 || isa == ISA_THUMBEE;
}

uint8_t it_state_after(const struct machine_instruction *instruction)
{
	uint8_t state = instruction->it_state;

	if (!is_thumb(instruction->isa))
		return 0;
	if (instruction->code[1] == IT_HIGH_BYTE && (instruction->code[0] & IT_MASK))
		return instruction->code[0];
	return state & 0x07 ? (state & 0xe0) | (state << 1 & 0x1f) : 0;
}

const char *opcode_text(const struct machine_instruction *instruction, char text[OPCODE_TEXT_MAX])
{
	const uint8_t *code = instruction->code;

	if (!is_thumb(instruction->isa))
		sprintf(text, "%08x", read_le32(code));
	else if (isa_instruction_size(instruction->isa, code) == 2)
		sprintf(text, "%04x", read_le16(code));
	else
		sprintf(text, "%04x%04x", read_le16(code), read_le16(code + 2));
	return text;
}

static csh handle_for(struct disassembler *disassembler,
		      const struct machine_instruction *instruction)
{
	static const struct {
		cs_arch arch;
		cs_mode mode;
	} kinds[ARRAY_SIZE(disassembler->handles)] = {
		{ CS_ARCH_ARM64, CS_MODE_ARM },
		{ CS_ARCH_ARM, CS_MODE_ARM },
		{ CS_ARCH_ARM, CS_MODE_THUMB },
		{ CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS },
	};
	size_t kind = is_thumb(instruction->isa) ? 2 + instruction->m_profile :
						   instruction->isa != ISA_A64;
	csh *handle = &disassembler->handles[kind];

	if (!*handle && cs_open(kinds[kind].arch, kinds[kind].mode, handle) != CS_ERR_OK)
		*handle = 0;
	return *handle;
}

const char *disassemble(struct disassembler *disassembler,
			const struct machine_instruction *instruction,
			char text[DISASSEMBLY_TEXT_MAX])
{
	/* Capstone learns a condition only from an IT instruction, so one is put in front. */
	uint8_t code[6] = { (instruction->it_state & IT_CONDITION) | IT_MASK_ONE, IT_HIGH_BYTE };
	size_t size = isa_instruction_size(instruction->isa, instruction->code);
	size_t lead = instruction->it_state ? 2 : 0, wanted = 1 + lead / 2, count = 0;
	csh handle = handle_for(disassembler, instruction);
	char opcode[OPCODE_TEXT_MAX];
	cs_insn *decoded = NULL;

	memcpy(code + lead, instruction->code, size);
	if (handle)
		count = cs_disasm(handle, code, lead + size, instruction->address - lead, wanted,
				  &decoded);
	if (count == wanted) {
		const cs_insn *last = &decoded[count - 1];

		snprintf(text, DISASSEMBLY_TEXT_MAX, "%s%s%s", last->mnemonic,
			 last->op_str[0] ? " " : "", last->op_str);
	} else {
		sprintf(text, ".inst 0x%s", opcode_text(instruction, opcode));
	}
	if (count)
		cs_free(decoded, count);
	return text;
}

void disassembler_free(struct disassembler *disassembler)
{
	for (size_t i = 0; i < ARRAY_SIZE(disassembler->handles); i++)
		if (disassembler->handles[i])
			cs_close(&disassembler->handles[i]);
}
