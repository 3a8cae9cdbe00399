#include "decode/samples/thumb_epilogue.h"

#include <elf.h>

#include "base/util.h"

#define SP 13
#define LR 14
#define PC 15

#define EPILOGUE_SIZE_MAX 32
#define IT_BLOCK_SIZE_MAX 14 /* from an IT instruction to the last one that it governs */

static bool may_be_conditional(const struct image *image, const struct symbol *function,
			       uint64_t address)
{
	for (uint64_t back = 2; back <= MIN(IT_BLOCK_SIZE_MAX, address - function->start);
	     back += 2) {
		size_t available;
		const uint8_t *code = image_code(image, address - back, &available);

		if (!code || available < 2 || (code[1] == 0xbf && (code[0] & 0xf)))
			return true;
	}
	return false;
}

static void pop(const struct cfi_frame *frame, struct cfi_registers *registers, unsigned int list)
{
	for (unsigned int number = 0; number <= PC; number++) {
		uint64_t value;

		if (!(list >> number & 1))
			continue;
		cfi_set(registers, number,
			frame->read(frame->ctx, registers->values[SP], &value) ? &value : NULL);
		registers->values[SP] += 4;
	}
}

/* Returns false for an instruction that is no part of an epilogue. */
static bool run(const struct cfi_frame *frame, struct cfi_registers *registers, unsigned int code,
		bool *has_returned)
{
	uint64_t value;
	const uint64_t *source = cfi_get(registers, code >> 3 & 0xf, &value) ? &value : NULL;
	unsigned int target = (code & 7) | (code >> 4 & 8);

	if ((code & 0xff80) == 0xb000) { /* ADD SP, #imm */
		registers->values[SP] += 4 * (uint64_t)(code & 0x7f);
	} else if ((code & 0xfe00) == 0xbc00) { /* POP */
		pop(frame, registers, (code & 0xff) | (code & 0x100) << 7);
		*has_returned = code & 0x100;
	} else if ((code & 0xff00) == 0x4600 && target < SP) { /* MOV */
		cfi_set(registers, target, source);
	} else if ((code & 0xff87) == 0x4700 && source) { /* BX */
		cfi_set(registers, PC, source);
		*has_returned = true;
	} else if (code < 0x4400 || (code >= 0x4800 && code < 0xa000) || code >> 8 == 0xb2) {
		/* Arithmetic, a load or a store. A store's source is forgotten too. */
		bool is_high_field = code >> 13 == 1 || code >> 11 == 9 || code >> 12 == 9;

		cfi_set(registers, (is_high_field ? code >> 8 : code) & 7, NULL);
	} else {
		return false;
	}
	return true;
}

bool thumb_step_epilogue(const struct image *image, uint64_t address, struct cfi_frame *frame,
			 uint64_t *return_address)
{
	const struct symbol *function = image_function_at(image, address);
	struct cfi_registers registers = frame->registers;
	size_t size;
	const uint8_t *code = image_code(image, address, &size);
	bool has_returned = false;

	if (image->machine != EM_ARM || image->big_endian || !function || !function->thumb ||
	    !code || may_be_conditional(image, function, address))
		return false;
	size = MIN(size, EPILOGUE_SIZE_MAX);
	for (size_t at = 0; !has_returned; at += 2)
		if (at + 2 > size || !run(frame, &registers, read_le16(code + at), &has_returned))
			return false;
	if (!cfi_get(&registers, PC, return_address))
		return false;
	cfi_set(&registers, LR, NULL);
	frame->registers = registers;
	return true;
}
