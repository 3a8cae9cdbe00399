#include "decode/records/call_site.h"

#include <elf.h>

#include "base/util.h"
#include "isa/isa.h"

#define RISCV_MRET    0x30200073
#define RISCV_SRET    0x10200073
#define A32_MOV_LR_PC 0xe1a0e00f
#define X86_IRET      0xcf

/* The `size` bytes before an address, or NULL. */
static const uint8_t *code_before(const struct image *image, uint64_t address, size_t size)
{
	size_t available;
	const uint8_t *code = image_code(image, address - size, &available);

	return code && available >= size ? code : NULL;
}

/* With `jumps` these accept a jump too, as code may set the return address itself and then jump. */

static bool arm_branches(const struct image *image, enum isa isa, uint64_t address, size_t size,
			 bool jumps)
{
	const uint8_t *code = code_before(image, address, size);
	struct instruction instruction;

	return code && address % (isa == ISA_T32 ? 2 : 4) == 0 &&
	       isa_classify(isa, 0, address - size, code, size, &instruction) &&
	       instruction.size == size &&
	       ((instruction.flags & INSN_LINK) ||
		(jumps && (instruction.flags & INSN_BRANCH) && !(instruction.flags & INSN_RETURN) &&
		 (instruction.flags & (INSN_DIRECT | INSN_CONDITIONAL)) !=
			 (INSN_DIRECT | INSN_CONDITIONAL)));
}

static bool riscv_branches(const struct image *image, uint64_t address, bool jumps)
{
	const uint8_t *wide = code_before(image, address, 4),
		      *narrow = code_before(image, address, 2);
	unsigned int half = narrow ? read_le16(narrow) : 0;

	/* JAL or JALR with a link register; C.JAL; C.JALR, which C.EBREAK resembles; CM.JALT. */
	if (!jumps)
		return (wide && (wide[0] & 0x77) == 0x67 && (read_le16(wide) & 0xf80)) ||
		       ((half & 0xe003) == 0x2001 && image->pointer_size == 4) ||
		       ((half & 0xf07f) == 0x9002 && half != 0x9002) || (half & 0xfc03) == 0xa002;
	return !(address & 1) && ((wide && (wide[0] & 0x77) == 0x67) || /* JAL, JALR */
				  (half & 0x6003) == 0x2001 ||          /* C.JAL, C.J */
				  (half & 0xe07f) == 0x8002 ||          /* C.JALR, C.JR */
				  (half & 0xfc03) == 0xa002);           /* CM.JALT */
}

/* The size of an instruction with a one-byte opcode and a ModRM byte. */
static size_t x86_size(const uint8_t *code, size_t available)
{
	unsigned int mode = code[1] >> 6, base = code[1] & 7;
	bool has_sib = mode != 3 && base == 4;

	if (has_sib && available > 2)
		base = code[2] & 7;
	return 2 + has_sib + (mode == 1 ? 1 : mode == 2 || (!mode && base == 5) ? 4 : 0);
}

static bool x86_branches(const struct image *image, uint64_t address, bool jumps)
{
	for (size_t size = 2; size <= 7; size++) {
		const uint8_t *code = code_before(image, address, size);

		if (!code)
			break;
		/* Relative, near or short; far; and through a register or memory. */
		if ((size == 5 && (code[0] == 0xe8 || (jumps && code[0] == 0xe9))) ||
		    (jumps && size == 2 && code[0] == 0xeb) || (size == 7 && code[0] == 0x9a) ||
		    (code[0] == 0xff && (code[1] >> 3 & 7) - 2u < (jumps ? 4 : 2) &&
		     x86_size(code, size) == size))
			return true;
	}
	return false;
}

static bool is_assembly(struct image *image, uint64_t address)
{
	const char *file = image_line_at(image, address).file;
	const char *suffix = file ? strrchr(file, '.') : NULL;

	return suffix && (!strcasecmp(suffix, ".s") || !strcasecmp(suffix, ".asm"));
}

/* Before Armv5 a call through a register is two instructions. */
static bool sets_link_register(const struct image *image, uint64_t address)
{
	const uint8_t *code = code_before(image, address, 8);

	return code && read_le32(code) == A32_MOV_LR_PC;
}

static uint64_t without_thumb_bit(const struct image *image, uint64_t address)
{
	return image->machine == EM_ARM ? address & ~(uint64_t)1 : address;
}

static enum call_site branch_before(const struct image *image, uint64_t address, bool may_be_a32,
				    bool jumps)
{
	bool found;

	if (!code_before(image, address, 1) || image->big_endian)
		return CALL_SITE_UNKNOWN;
	if (image->machine == EM_ARM)
		found = arm_branches(image, ISA_T32, address, 4, jumps) ||
			arm_branches(image, ISA_T32, address, 2, jumps) ||
			(may_be_a32 && arm_branches(image, ISA_A32, address, 4,
						    jumps || sets_link_register(image, address)));
	else if (image->machine == EM_AARCH64)
		found = arm_branches(image, ISA_A64, address, 4, jumps);
	else if (image->machine == EM_RISCV)
		found = riscv_branches(image, address, jumps);
	else if (image->machine == EM_386 || image->machine == EM_X86_64)
		found = x86_branches(image, address, jumps);
	else
		return CALL_SITE_UNKNOWN;
	return found ? CALL_SITE_YES : CALL_SITE_NO;
}

enum call_site call_ends_at(const struct image *image, uint64_t return_address)
{
	uint64_t address = without_thumb_bit(image, return_address);
	const struct symbol *function = image_function_at(image, address - 1);

	return branch_before(image, address, !function || !function->thumb, false);
}

enum call_site call_site_before(struct image *image, uint64_t return_address)
{
	uint64_t address = without_thumb_bit(image, return_address);
	const struct symbol *function = image_function_at(image, address - 1);
	enum call_site site = function ? branch_before(image, address, !function->thumb, true) :
					 CALL_SITE_UNKNOWN;

	if (site != CALL_SITE_NO)
		return site;

	/* A kernel makes a new task "return" to a function's start, and assembly code to any label.
	 */
	const struct symbol *next = image_function_at(image, address);

	if ((next && next->start == address) || is_assembly(image, address - 1))
		return CALL_SITE_UNKNOWN;
	return CALL_SITE_NO;
}

static bool may_be_arm_handler(enum isa isa, const struct symbol *function, const uint8_t *code,
			       size_t size)
{
	struct instruction instruction;
	bool returns = false;

	for (size_t at = 0;
	     isa_classify(isa, 0, function->start + at, code + at, size - at, &instruction);
	     at += instruction.size) {
		bool leaves = (instruction.flags & INSN_INDIRECT) ||
			      ((instruction.flags & INSN_DIRECT) &&
			       instruction.target - function->start >= size);

		if (instruction.flags & INSN_EXCEPTION_RETURN)
			return true;
		returns |= leaves && !(instruction.flags & INSN_LINK);
	}
	return !returns;
}

static bool may_be_riscv_handler(const uint8_t *code, size_t size)
{
	for (size_t at = 0; at + 4 <= size; at += 2)
		if (read_le32(code + at) == RISCV_MRET || read_le32(code + at) == RISCV_SRET)
			return true;
	return false;
}

bool may_be_handler(const struct image *image, const struct symbol *function)
{
	size_t size;
	const uint8_t *code = image_code(image, function->start, &size);

	if (!code)
		return true;
	size = MIN(size, function->end - function->start);
	if (image->machine == EM_ARM)
		return may_be_arm_handler(function->thumb ? ISA_T32 : ISA_A32, function, code,
					  size);
	if (image->machine == EM_AARCH64)
		return may_be_arm_handler(ISA_A64, function, code, size);
	/* An x86 instruction's start is not known, so this errs towards a handler. */
	return image->machine == EM_RISCV ? may_be_riscv_handler(code, size) :
					    memchr(code, X86_IRET, size) != NULL;
}
