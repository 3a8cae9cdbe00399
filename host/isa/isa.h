/* Classifies Arm instructions, to find the waypoints: those that a trace unit reports. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum isa {
	ISA_A32,
	ISA_T32,
	ISA_A64,
	ISA_THUMBEE, /* followed as T32, plus its handler branches */
	ISA_JAZELLE, /* not followed */
};

/* What an instruction is. With neither DIRECT nor INDIRECT it is not a branch. */
enum instruction_flag {
	INSN_DIRECT = 1 << 0,
	INSN_INDIRECT = 1 << 1,
	INSN_LINK = 1 << 2,
	/* RET, BX LR, MOV PC, LR, and loads of the PC that pop the stack. */
	INSN_RETURN = 1 << 3,
	/* ERET, RFE, SUBS PC, LR and LDM with ^. On the M profile only the trace can tell. */
	INSN_EXCEPTION_RETURN = 1 << 4,
	/* By its own encoding, or in an IT block. */
	INSN_CONDITIONAL = 1 << 5,
	/* No branch, but traced like one: ISB, TSTART and, on some CPUs, WFI, WFE, DMB and DSB. */
	INSN_BARRIER = 1 << 6,
	/* There was no image to read it from. */
	INSN_UNKNOWN = 1 << 7,
};

#define INSN_BRANCH   (INSN_DIRECT | INSN_INDIRECT)
#define INSN_WAYPOINT (INSN_BRANCH | INSN_BARRIER)

/* What counts as a waypoint differs between CPU models. */
enum isa_option {
	ISA_WAITS_ARE_WAYPOINTS = 1 << 0,    /* WFI, WFE, WFIT, WFET */
	ISA_BARRIERS_ARE_WAYPOINTS = 1 << 1, /* DMB, DSB */
};

struct instruction {
	uint64_t target; /* of a direct branch */
	uint8_t target_isa;
	uint8_t size;
	uint8_t flags;
	uint8_t it_length; /* of an IT instruction: how many that follow are conditional */
};

/* Reads little-endian code. False if the instruction is longer than `available`. */
bool isa_classify(enum isa isa, unsigned int options, uint64_t address, const uint8_t *code,
		  size_t available, struct instruction *instruction);

/* "A32", "T32" and so on. */
const char *isa_name(enum isa isa);

/* The size of the instruction that starts with these two bytes. */
static inline unsigned int isa_instruction_size(enum isa isa, const uint8_t *code)
{
	return (isa == ISA_T32 || isa == ISA_THUMBEE) && code[1] < 0xe8 ? 2 : 4;
}
