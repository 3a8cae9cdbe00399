/* An image's instructions, grouped by source line. */
#pragma once

#include "analysis/profile/lines/line_profile.h"
#include "isa/disassembler.h"

struct placed_instruction {
	struct source_line at;
	struct instruction_count counts;
	uint64_t target;
	uint8_t it_state;
};

/* All zero is an empty one. */
struct disassembly {
	ARRAY(struct placed_instruction) instructions; /* by line, then address */
	struct disassembler disassembler;
	bool has_a32;
	uint8_t it_state;
};

/* Returns 0 or ERR_MEMORY. */
int disassembly_build(struct disassembly *disassembly, const struct code_profile *code);
void disassembly_free(struct disassembly *disassembly);

/* Sets `instructions` to those of one line, and returns their number. */
size_t disassembly_of_line(const struct disassembly *disassembly, const struct source_line *at,
			   const struct placed_instruction **instructions);

/* Returns `text`. */
const char *disassembly_text(struct disassembly *disassembly,
			     const struct placed_instruction *instruction,
			     char text[DISASSEMBLY_TEXT_MAX]);
/* The function whose entry a direct branch goes to, or NULL. */
const struct symbol *disassembly_callee(const struct placed_instruction *instruction);
