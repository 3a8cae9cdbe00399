#include "decode/samples/bare_leaf.h"

#include <elf.h>

#include "base/util.h"
#include "isa/isa.h"

#define LEAF_SIZE_MAX 4096

/* The first two are also false and true. */
enum effect {
	HARMLESS,
	MAY_CHANGE, /* the stack pointer or the link register */
	RETURNS,    /* through the link register */
};

static bool is_sp_or_lr(unsigned int field)
{
	return (field & 0xf) == 13 || (field & 0xf) == 14;
}

static enum effect thumb_effect(const uint8_t *code, size_t size)
{
	unsigned int first = read_le16(code), second = size == 4 ? read_le16(code + 2) : 0;

	if (first == 0x4770)
		return RETURNS;
	if (size == 2) /* SP adjustment, PUSH, POP, BLX, and operations on a high register */
		return first >> 8 == 0xb0 || (first & 0xf600) == 0xb400 || first >> 7 == 0x8f ||
		       (first >> 10 == 0x11 && (first & 0x80) && is_sp_or_lr(8 | (first & 7)));
	if (first >> 11 == 0x1e && second >> 15) /* a branch, which may link */
		return second >> 14 & 1;
	/* The base, either field of a target, and LR in the list of an LDM. */
	return is_sp_or_lr(first) || is_sp_or_lr(second >> 8) || is_sp_or_lr(second >> 12) ||
	       ((first & 0xfe40) == 0xe800 && second >> 14);
}

static enum effect a64_effect(uint32_t code)
{
	unsigned int target = code & 0x1f, base = code >> 5 & 0x1f, second = code >> 10 & 0x1f;

	if (code == 0xd65f03c0)
		return RETURNS;
	if ((code >> 26 & 7) == 5) /* branches and system instructions: BL, BLR and MRS */
		return code >> 26 == 0x25 || code >> 21 == 0x6b1 || code >> 21 == 0x6b9 ||
		       (code >> 22 == 0x354 && target == 30);
	if ((code & 0x0a000000) == 0x08000000) /* loads and stores */
		return base >= 30 || target == 30 || second == 30;
	/* Target 31 is SP unless the instruction sets flags, as a comparison does. */
	return target == 30 || (target == 31 && (!(code >> 29 & 1) || (code >> 23 & 0x3f) == 0x24));
}

static enum effect riscv_effect(const uint8_t *code, size_t size)
{
	unsigned int low = read_le16(code), target = low >> 7 & 0x1f, function = low >> 13;
	bool is_sp_or_ra = target == 1 || target == 2;

	if (size == 2 ? low == 0x8082 : read_le32(code) == 0x8067)
		return RETURNS;
	if (size == 4) /* stores and branches have no target; JAL and JALR may link through t0 */
		return (low & 0x77) == 0x67 ? target != 0 : (low & 0x3f) != 0x23 && is_sp_or_ra;
	if (low % 4 == 1) /* on RV32, function 1 is C.JAL */
		return function == 1 || (function < 4 && is_sp_or_ra);
	/* C.JALR, the pushes and pops of Zcmp, and those with a full register number. */
	return low % 4 == 2 &&
	       ((low & 0xf07f) == 0x9002 || function == 5 || (function < 5 && is_sp_or_ra));
}

bool is_bare_leaf(const struct image *image, uint64_t address)
{
	const struct symbol *function = image_function_at(image, address);
	bool is_thumb = image->machine == EM_ARM && function && function->thumb, returns = false;
	size_t available = 0, size;
	const uint8_t *code = function ? image_code(image, function->start, &available) : NULL;

	if (!code || image->big_endian ||
	    function->end - function->start > MIN(available, LEAF_SIZE_MAX) ||
	    !(is_thumb || image->machine == EM_AARCH64 || image->machine == EM_RISCV))
		return false;
	for (const uint8_t *end = code + (function->end - function->start); end - code >= 2;
	     code += size) {
		size = is_thumb ? isa_instruction_size(ISA_T32, code) :
		       image->machine == EM_RISCV && code[0] % 4 != 3 ? 2 :
									4;
		if ((size_t)(end - code) < size)
			return false;

		enum effect effect = is_thumb                   ? thumb_effect(code, size) :
				     image->machine == EM_RISCV ? riscv_effect(code, size) :
								  a64_effect(read_le32(code));

		if (effect == MAY_CHANGE)
			return false;
		returns |= effect == RETURNS;
	}
	return returns;
}
