/* Caches the text that a listing prints for each instruction. */
#pragma once

#include "image/address_map.h"
#include "isa/disassembler.h"

/* Longer names are cut, so that a line fits a line_writer. */
#define INSTRUCTION_DETAILS_MAX 1024

struct instruction_text {
	struct machine_instruction instruction; /* `code` is NULL if no image has it */
	const struct address_map *images;
	uint64_t generation;

	char opcode[OPCODE_TEXT_MAX]; /* "X" without code */
	uint8_t opcode_size, next_it_state;
	/* "  main+0x12  main.c:7  adds r0, #1", or as much of that as is known. */
	char *details;
	size_t details_size;
};

/* Set `with_details`, and zero the rest. The cache is allocated on first use. */
struct instruction_texts {
	bool with_details;
	struct disassembler disassembler;
	struct instruction_text *cache;
	uint64_t generation;
};

/* Valid until the next call. NULL if memory ran out. */
const struct instruction_text *instruction_text_of(struct instruction_texts *texts,
						   const struct machine_instruction *instruction,
						   const struct address_map *images);
/* Call this when what an address map holds may have changed. */
void instruction_texts_invalidate(struct instruction_texts *texts);
void instruction_texts_free(struct instruction_texts *texts);
