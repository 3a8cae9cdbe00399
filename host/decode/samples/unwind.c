#include "decode/samples/unwind.h"

#include <elf.h>

#include "decode/records/attribution.h"
#include "decode/records/call_site.h"
#include "decode/samples/bad_call.h"
#include "decode/samples/bare_leaf.h"
#include "decode/samples/thumb_epilogue.h"

#define NO_REGISTER  CFI_REGISTERS
#define SAMPLED_LINK 0 /* the link register's place among a sample's */
#define ARM_SP       13
#define ARM_LR       14

/* Armv7-M Architecture Reference Manual, B1.5.7 and B1.5.8; the last three are Armv8-M's. */
#define EXC_RETURN_MIN           0xff000000u
#define EXC_RETURN_PROCESS_STACK (1u << 2)
#define EXC_RETURN_THREAD        (1u << 3)
#define EXC_RETURN_NO_FP         (1u << 4)
#define EXC_RETURN_SECURE_TAKEN  (1u << 0)
#define EXC_RETURN_NO_CALLEE     (1u << 5)
#define EXC_RETURN_SECURE_STACK  (1u << 6)

#define FRAME_LR_AT       20
#define FRAME_PC_AT       24
#define FRAME_XPSR_AT     28
#define FRAME_SIZE        32
#define FRAME_FP_SIZE     72
#define FRAME_CALLEE_SIZE 40
#define XPSR_EXCEPTION    0x1ffu
#define XPSR_REALIGNED    (1u << 9)
#define XPSR_THUMB        (1u << 24)

/* DWARF's numbers for the stack pointer, and for a sample's registers. */
static const struct register_numbers {
	unsigned int machine, sp, sampled[FWTRACE_WIRE_SAMPLE_REGISTERS];
} machines[] = {
	{ EM_ARM, ARM_SP, { ARM_LR, 7, 11 } },
	{ EM_AARCH64, 31, { 30, 29, NO_REGISTER } },
	{ EM_RISCV, 2, { 1, 8, 5 } },
	{ EM_X86_64, 7, { NO_REGISTER, 6, NO_REGISTER } },
	{ EM_386, 4, { NO_REGISTER, 5, NO_REGISTER } },
};

struct unwinder {
	const struct sampled_stack *sample;
	const struct address_map *images;
	struct catalog *catalog;
	struct cfi_frame frame;
	uint64_t pc;
	bool is_exact; /* `pc` was interrupted, and is no return address */
	bool is_in_handler;
	unsigned int link_register;
};

/* What a step returns, besides errors. */
enum {
	STEP_GOES_ON,
	STEP_FINISHED,
	STEP_CUT
};

static bool read_word(const void *ctx, uint64_t address, uint64_t *value)
{
	const struct sampled_stack *sample = ctx;

	for (size_t i = 0; i < sample->word_count; i++)
		if (sample->words[i].address == address) {
			*value = sample->words[i].value;
			return true;
		}
	return false;
}

static bool load_registers(struct unwinder *unwinder, const struct image *image)
{
	const struct sampled_stack *sample = unwinder->sample;
	struct cfi_frame *frame = &unwinder->frame;
	const struct register_numbers *numbers = machines;

	while (numbers->machine != image->machine)
		if (++numbers == machines + ARRAY_SIZE(machines))
			return false;
	*frame = (struct cfi_frame){ .sp = numbers->sp, .read = read_word, .ctx = sample };
	unwinder->link_register = numbers->sampled[SAMPLED_LINK];
	for (size_t i = 0; i < FWTRACE_WIRE_SAMPLE_REGISTERS; i++)
		if (sample->has_register[i])
			cfi_set(&frame->registers, numbers->sampled[i], &sample->registers[i]);
	if (sample->has_stack[FWTRACE_WIRE_STACK_CURRENT])
		cfi_set(&frame->registers, frame->sp,
			&sample->stack_pointers[FWTRACE_WIRE_STACK_CURRENT]);
	return true;
}

static int step_exception_frame(struct unwinder *unwinder, uint32_t exc_return)
{
	const struct sampled_stack *sample = unwinder->sample;
	struct cfi_registers *registers = &unwinder->frame.registers;
	uint64_t sp = sample->stack_pointers[FWTRACE_WIRE_STACK_PROCESS], lr, xpsr;

	if (!(exc_return & EXC_RETURN_SECURE_TAKEN) != !(exc_return & EXC_RETURN_SECURE_STACK) ||
	    !(exc_return & EXC_RETURN_PROCESS_STACK ?
		      sample->has_stack[FWTRACE_WIRE_STACK_PROCESS] :
		      cfi_get(registers, ARM_SP, &sp)))
		return STEP_CUT;
	if (!(exc_return & EXC_RETURN_NO_CALLEE))
		sp += FRAME_CALLEE_SIZE;
	unwinder->is_in_handler = !(exc_return & EXC_RETURN_THREAD);
	if (!read_word(sample, sp + FRAME_PC_AT, &unwinder->pc) ||
	    !read_word(sample, sp + FRAME_XPSR_AT, &xpsr) || !(xpsr & XPSR_THUMB) ||
	    !(xpsr & XPSR_EXCEPTION) == unwinder->is_in_handler)
		return STEP_CUT;
	cfi_set(registers, ARM_LR, read_word(sample, sp + FRAME_LR_AT, &lr) ? &lr : NULL);
	sp += FRAME_SIZE + (exc_return & EXC_RETURN_NO_FP ? 0 : FRAME_FP_SIZE) +
	      (xpsr & XPSR_REALIGNED ? 4 : 0);
	cfi_set(registers, ARM_SP, &sp);
	unwinder->is_exact = true;
	return STEP_GOES_ON;
}

/* A kernel makes a new task's function "return" to the start of another, which never called it. */
static int judge_return(const struct unwinder *unwinder, struct image *callee_image,
			uint64_t in_callee)
{
	struct program_address returns_to;
	const struct mapping *mapping =
		address_map_find(unwinder->images, call_site_of(unwinder->pc), &returns_to.address);
	struct program *program;
	struct function *callee;
	int err;

	if (!mapping)
		return STEP_CUT;
	returns_to.address = mapping_link_address(mapping, unwinder->pc);
	if ((err = catalog_program(unwinder->catalog, mapping->image, NULL, &returns_to.program)) ||
	    (err = catalog_program(unwinder->catalog, callee_image, NULL, &program)) ||
	    (err = catalog_function_at(unwinder->catalog, program, in_callee, &callee)))
		return err;

	enum return_place place = return_place_of(returns_to, callee);

	if (place == RETURN_TO_ENTRY)
		return STEP_FINISHED;
	return place == RETURN_AFTER_CALL &&
			       call_ends_at(mapping->image, returns_to.address) != CALL_SITE_NO ?
		       STEP_GOES_ON :
		       STEP_CUT;
}

/* As in GDB, a backtrace ends at main(): start-up code seldom has call-frame information. */
static bool is_outermost(const struct image *image, uint64_t address)
{
	const struct symbol *function = image_function_at(image, address);

	return (function && !strcmp(function->name, "main")) ||
	       image_is_in_entry_function(image, address);
}

static int step(struct unwinder *unwinder, struct image *image, uint64_t address)
{
	struct cfi_frame *frame = &unwinder->frame;
	uint64_t sp, caller_sp;

	if (is_outermost(image, address))
		return STEP_FINISHED;
	if (!cfi_get(&frame->registers, frame->sp, &sp))
		return STEP_CUT;

	enum cfi_result result =
		unwinder->is_exact && thumb_step_epilogue(image, address, frame, &unwinder->pc) ?
			CFI_STEPPED :
			image_step_frame(image, address, frame, &unwinder->pc);

	if (result == CFI_NO_RULES && unwinder->is_exact && is_bare_leaf(image, address) &&
	    cfi_get(&frame->registers, unwinder->link_register, &unwinder->pc)) {
		cfi_set(&frame->registers, unwinder->link_register, NULL);
		result = CFI_STEPPED;
	}
	if (result == CFI_OUTERMOST && !unwinder->is_in_handler)
		return STEP_FINISHED;
	if (result != CFI_STEPPED || !cfi_get(&frame->registers, frame->sp, &caller_sp) ||
	    caller_sp < sp)
		return STEP_CUT;
	if (unwinder->is_in_handler && image->machine == EM_ARM && unwinder->pc >= EXC_RETURN_MIN)
		return step_exception_frame(unwinder, (uint32_t)unwinder->pc);
	unwinder->is_exact = false;
	return judge_return(unwinder, image, address);
}

/* Adds the frame at the unwinder's PC, and those outside it. */
static int add_frames(struct unwinder *unwinder, struct unwound_stack *stack)
{
	const size_t first = stack->count;
	int result = STEP_GOES_ON;

	while (result == STEP_GOES_ON && stack->count < UNWOUND_FRAMES_MAX) {
		uint64_t address = unwinder->is_exact ? unwinder->pc : call_site_of(unwinder->pc);
		uint64_t linked;
		const struct mapping *mapping =
			address_map_find(unwinder->images, address, &linked);

		/* x86 has instructions of one byte, and no Thumb bit. */
		if (mapping && !unwinder->is_exact && mapping->image->machine != EM_ARM) {
			address = unwinder->pc - 1;
			linked = mapping_link_address(mapping, address);
		}
		stack->frames[stack->count] =
			(struct unwound_frame){ address, stack->count && unwinder->is_exact };
		if (stack->count++ == first && mapping && !load_registers(unwinder, mapping->image))
			mapping = NULL;
		result = mapping ? step(unwinder, mapping->image, linked) : STEP_CUT;
	}
	stack->is_cut = result != STEP_FINISHED;
	return MIN(result, 0);
}

int unwind_stack(const struct sampled_stack *sample, const struct crash *crash,
		 const struct address_map *images, struct catalog *catalog,
		 struct unwound_stack *stack)
{
	struct unwinder unwinder = { sample,           images,           catalog,
				     .pc = sample->pc, .is_exact = true, sample->is_in_handler };
	uint64_t link = sample->registers[SAMPLED_LINK], tail_call;

	stack->count = 0;
	if (!crash || !sample->has_register[SAMPLED_LINK] ||
	    !find_bad_call(images, crash, sample->pc, link, &tail_call))
		return add_frames(&unwinder, stack);

	/* Nothing has been pushed since that call, so the stack is as its caller left it. */
	stack->frames[stack->count++] = (struct unwound_frame){ sample->pc, false };
	if (tail_call)
		stack->frames[stack->count++] = (struct unwound_frame){ tail_call, false };
	unwinder.pc = link;
	unwinder.is_exact = false;

	size_t caller = stack->count;
	int err = add_frames(&unwinder, stack);

	/* A register may hold 0 by chance. Then the caller has returned, and its frame has gone. */
	if (stack->is_cut && stack->count == caller + 1)
		stack->count = 1;
	return err;
}
