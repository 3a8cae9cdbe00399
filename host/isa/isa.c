#include "isa/isa.h"

#include "base/util.h"
#include "isa/classify.h"

bool isa_classify(enum isa isa, unsigned int options, uint64_t address, const uint8_t *code,
		  size_t available, struct instruction *instruction)
{
	if (isa == ISA_JAZELLE || available < 2 || available < isa_instruction_size(isa, code))
		return false;

	*instruction =
		(struct instruction){ .target_isa = isa, .size = isa_instruction_size(isa, code) };
	if (isa == ISA_A64)
		a64_classify(read_le32(code), options, address, instruction);
	else if (isa == ISA_A32)
		a32_classify(read_le32(code), options, address, instruction);
	else if (instruction->size == 2)
		t32_classify_narrow(read_le16(code), options, address, instruction);
	else
		t32_classify_wide((uint32_t)read_le16(code) << 16 | read_le16(code + 2), options,
				  address, instruction);
	return true;
}

const char *isa_name(enum isa isa)
{
	static const char *const names[] = { "A32", "T32", "A64", "ThumbEE", "Jazelle" };

	return names[isa];
}
