/* Steps from a stack frame to its caller's, by the rules in .debug_frame or .eh_frame. */
#pragma once

#include "image/image.h"

#define CFI_REGISTERS 32

/* By DWARF's numbers. */
struct cfi_registers {
	uint64_t values[CFI_REGISTERS];
	uint32_t known; /* a bit for each */
};

static inline bool cfi_get(const struct cfi_registers *registers, uint64_t number, uint64_t *value)
{
	if (number >= CFI_REGISTERS || !(registers->known >> number & 1))
		return false;
	*value = registers->values[number];
	return true;
}

/* A NULL `value` makes the register unknown. */
static inline void cfi_set(struct cfi_registers *registers, unsigned int number,
			   const uint64_t *value)
{
	if (number >= CFI_REGISTERS)
		return;
	registers->known = (registers->known & ~(1u << number)) | (uint32_t) !!value << number;
	registers->values[number] = value ? *value : 0;
}

/* Reads one pointer of the stack. False if its value is not known. */
typedef bool cfi_read_fn(const void *ctx, uint64_t address, uint64_t *value);

struct cfi_frame {
	struct cfi_registers registers;
	unsigned int sp; /* the stack pointer's number */
	cfi_read_fn *read;
	const void *ctx;
};

enum cfi_result {
	CFI_STEPPED,
	CFI_OUTERMOST, /* the rules say that there is no caller */
	CFI_NO_RULES,
	CFI_NO_DATA, /* the rules need a register or a word that is not known */
};

/* With CFI_STEPPED, the registers have become the caller's. `address` is a link-time one. */
enum cfi_result image_step_frame(struct image *image, uint64_t address, struct cfi_frame *frame,
				 uint64_t *return_address);

/* Whether an address is in the function where the ELF says that execution starts. */
bool image_is_in_entry_function(const struct image *image, uint64_t address);
