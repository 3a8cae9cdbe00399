/* Arm instructions as text, using Capstone. */
#pragma once

#include "isa/isa.h"

#define OPCODE_TEXT_MAX      9
#define DISASSEMBLY_TEXT_MAX 200

struct machine_instruction {
	enum isa isa;
	bool m_profile;
	uint8_t it_state; /* 0 outside an IT block; see it_state_after() */
	uint64_t address;
	const uint8_t *code; /* isa_instruction_size() bytes */
};

/* Initialise it with { 0 }. Capstone's handles are opened on first use. */
struct disassembler {
	size_t handles[4];
};

void disassembler_free(struct disassembler *disassembler);

/* What Capstone does not know becomes ".inst 0x...". Returns `text`. */
const char *disassemble(struct disassembler *disassembler,
			const struct machine_instruction *instruction,
			char text[DISASSEMBLY_TEXT_MAX]);

/* The encoding as the manuals print it: 8 hex digits, or 4. Returns `text`. */
const char *opcode_text(const struct machine_instruction *instruction, char text[OPCODE_TEXT_MAX]);

/* Thumb's ITSTATE for the next instruction, which holds its condition. */
uint8_t it_state_after(const struct machine_instruction *instruction);
