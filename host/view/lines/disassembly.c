#include "view/lines/disassembly.h"

#include "analysis/profile/lines/code_profile.h"

/* False if the image lacks the code. */
static bool describe(const struct disassembly *disassembly, const struct placed_instruction *placed,
		     struct machine_instruction *instruction)
{
	const struct instruction_count *counts = &placed->counts;
	size_t available;

	*instruction = (struct machine_instruction){
		.isa = counts->isa,
		.m_profile = !disassembly->has_a32,
		.it_state = placed->it_state,
		.address = counts->address,
		.code = image_code(counts->program->image, counts->address, &available),
	};
	return instruction->code && available >= 2 &&
	       available >= isa_instruction_size(counts->isa, instruction->code);
}

static int visit(void *ctx, const struct instruction_count *counts, uint64_t target)
{
	struct disassembly *disassembly = ctx;
	const struct placed_instruction placed = { image_line_at(counts->program->image,
								 counts->address),
						   *counts, target, disassembly->it_state };
	struct machine_instruction instruction;

	if (!describe(disassembly, &placed, &instruction))
		return 0;
	disassembly->it_state = it_state_after(&instruction);
	disassembly->has_a32 |= counts->isa == ISA_A32;
	return !placed.at.file || array_push(&disassembly->instructions, placed) ? 0 : ERR_MEMORY;
}

static int by_line(const void *left, const void *right)
{
	const struct placed_instruction *a = left, *b = right;

	return source_line_compare(&a->at, &b->at)                           ?:
		       COMPARE(a->counts.program->id, b->counts.program->id) ?:
		       COMPARE(a->counts.address, b->counts.address);
}

int disassembly_build(struct disassembly *disassembly, const struct code_profile *code)
{
	int err = code_walk_lines(code, visit, disassembly);

	array_sort(&disassembly->instructions, by_line);
	return err;
}

void disassembly_free(struct disassembly *disassembly)
{
	free(disassembly->instructions.items);
	disassembler_free(&disassembly->disassembler);
}

size_t disassembly_of_line(const struct disassembly *disassembly, const struct source_line *at,
			   const struct placed_instruction **instructions)
{
	const struct placed_instruction *items = disassembly->instructions.items;
	size_t low = PARTITION_POINT(i, disassembly->instructions.count,
				     source_line_compare(&items[i].at, at) < 0);
	size_t high = low;

	while (high < disassembly->instructions.count && !source_line_compare(&items[high].at, at))
		high++;
	*instructions = high > low ? &items[low] : NULL;
	return high - low;
}

const char *disassembly_text(struct disassembly *disassembly,
			     const struct placed_instruction *instruction,
			     char text[DISASSEMBLY_TEXT_MAX])
{
	struct machine_instruction machine;

	describe(disassembly, instruction, &machine);
	return disassemble(&disassembly->disassembler, &machine, text);
}

const struct symbol *disassembly_callee(const struct placed_instruction *instruction)
{
	const struct symbol *symbol =
		image_function_at(instruction->counts.program->image, instruction->target);

	return (instruction->counts.flags & INSN_DIRECT) && symbol &&
			       symbol->start == instruction->target ?
		       symbol :
		       NULL;
}
