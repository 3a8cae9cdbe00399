#include "decode/records/branches.h"

#include <elf.h>

#include "base/util.h"
#include "isa/isa.h"

#define X86_CALL       0xe8
#define X86_JUMP       0xe9
#define X86_SHORT_JUMP 0xeb
#define X86_CALL_SIZE  5

#define RISCV_AUIPC 0x17
#define RISCV_JALR  0x67
#define RISCV_JAL   0x6f
/* A compressed instruction's opcode and funct3. C.JAL exists only on RV32. */
#define RISCV_C_MASK 0xe003
#define RISCV_C_JAL  0x2001
#define RISCV_C_J    0xa001

struct direct {
	uint64_t target;
	unsigned int size; /* 0 if this is no direct branch */
	bool links;
};

static bool is_x86(const struct image *image)
{
	return image->machine == EM_386 || image->machine == EM_X86_64;
}

static struct direct read_x86(uint64_t address, const uint8_t *code, size_t available)
{
	if (available >= X86_CALL_SIZE && (code[0] == X86_CALL || code[0] == X86_JUMP))
		return (struct direct){ address + X86_CALL_SIZE + (int32_t)read_le32(code + 1),
					X86_CALL_SIZE, code[0] == X86_CALL };
	if (available >= 2 && code[0] == X86_SHORT_JUMP)
		return (struct direct){ address + 2 + (int8_t)code[1], 2, false };
	return (struct direct){ 0 };
}

/* `width` bits of an instruction, moved from bit `from` to bit `to`. */
static uint64_t field(uint32_t word, unsigned int from, unsigned int width, unsigned int to)
{
	return (uint64_t)(word >> from & ((1u << width) - 1)) << to;
}

static struct direct read_riscv(bool rv32, uint64_t address, const uint8_t *code, size_t available)
{
	uint32_t word = available >= 4 ? read_le32(code) : available >= 2 ? read_le16(code) : 0;
	uint32_t next = available >= 8 ? read_le32(code + 4) : 0;
	bool compressed_call = rv32 && (word & RISCV_C_MASK) == RISCV_C_JAL;

	if (compressed_call || (word & RISCV_C_MASK) == RISCV_C_J) {
		uint64_t offset = field(word, 3, 3, 1) | field(word, 11, 1, 4) |
				  field(word, 2, 1, 5) | field(word, 7, 1, 6) |
				  field(word, 6, 1, 7) | field(word, 9, 2, 8) |
				  field(word, 8, 1, 10);

		return (struct direct){ address + offset - field(word, 12, 1, 11), 2,
					compressed_call };
	}
	if (available >= 4 && (word & 0x7f) == RISCV_JAL) {
		uint64_t offset =
			field(word, 21, 10, 1) | field(word, 20, 1, 11) | field(word, 12, 8, 12);

		return (struct direct){ address + offset - field(word, 31, 1, 20), 4,
					field(word, 7, 5, 0) != 0 };
	}
	if ((word & 0x7f) == RISCV_AUIPC && (next & 0x707f) == RISCV_JALR &&
	    field(word, 7, 5, 0) == field(next, 15, 5, 0)) {
		uint64_t offset = field(word, 12, 19, 12) - field(word, 31, 1, 31) +
				  field(next, 20, 11, 0) - field(next, 31, 1, 11);

		return (struct direct){ address + offset, 8, field(next, 7, 5, 0) != 0 };
	}
	return (struct direct){ 0 };
}

static struct direct read_arm(enum isa isa, uint64_t address, const uint8_t *code, size_t available)
{
	struct instruction instruction;

	if (!isa_classify(isa, 0, address, code, available, &instruction) ||
	    !(instruction.flags & INSN_DIRECT))
		return (struct direct){ 0 };
	return (struct direct){ instruction.target, instruction.size,
				instruction.flags & INSN_LINK };
}

static struct direct read_direct(const struct image *image, bool thumb, uint64_t address)
{
	size_t available;
	const uint8_t *code = image_code(image, address, &available);
	struct direct direct = { 0 };

	if (!code)
		return direct;
	if (is_x86(image))
		direct = read_x86(address, code, available);
	else if (image->machine == EM_RISCV)
		direct = read_riscv(image->pointer_size == 4, address, code, available);
	else if (image->machine == EM_ARM)
		direct = read_arm(thumb ? ISA_T32 : ISA_A32, address, code, available);
	else if (image->machine == EM_AARCH64)
		direct = read_arm(ISA_A64, address, code, available);
	if (image->pointer_size == 4)
		direct.target &= UINT32_MAX;
	return direct;
}

bool direct_call_target(const struct image *image, uint64_t return_address, uint64_t *target)
{
	static const unsigned int sizes[] = { 8, X86_CALL_SIZE, 4, 2 };
	bool thumb = image->machine == EM_ARM && (return_address & 1);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct direct direct = read_direct(image, thumb, return_address - thumb - sizes[i]);

		/* On x86, the end of another instruction can look like a call. */
		if (direct.size == sizes[i] && direct.links &&
		    (!is_x86(image) || image_function_at(image, direct.target))) {
			*target = direct.target;
			return true;
		}
	}
	return false;
}

bool next_branch(const struct image *image, const struct symbol *function, struct branch *branch)
{
	unsigned int step = is_x86(image)                                 ? 1 :
			    function->thumb || image->machine == EM_RISCV ? 2 :
									    4;
	uint64_t address = branch->callee ? branch->address + step : function->start;
	size_t available;

	for (; address < function->end && image_code(image, address, &available); address += step) {
		struct direct direct = read_direct(image, function->thumb, address);
		const struct symbol *callee =
			direct.size ? image_function_at(image, direct.target) : NULL;

		if (callee && callee->start == direct.target) {
			*branch = (struct branch){ address, callee, direct.links };
			return true;
		}
	}
	return false;
}
