/* What a core tells its trace unit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum isa {
	ISA_A32,
	ISA_T32,
	ISA_A64,
};

/* A program counter, and the instruction set that runs there. */
struct pc_state {
	uint64_t address;
	enum isa isa;
};

enum instruction_kind {
	KIND_PLAIN,
	KIND_DIRECT,   /* a branch whose target is in the opcode */
	KIND_INDIRECT, /* any other write to the PC */
	KIND_ISB,
	KIND_DATA_BARRIER,
	KIND_WAIT, /* WFI and WFE */
};

/* An instruction that has completed, whether or not it passed its condition. */
struct retired_instruction {
	struct pc_state at, next;
	uint64_t cycle; /* in which it started */
	unsigned int cycles, size;
	enum instruction_kind kind;
	bool passed; /* it passed its condition; for a branch, it was taken */
	bool is_call, returns_from_exception;
	bool tail_chains; /* an M-profile exception return that enters another handler at once */
};

enum exception_kind {
	EXCEPTION_IRQ,
	EXCEPTION_CALL,
	EXCEPTION_UNDEFINED,
	EXCEPTION_BREAKPOINT,
	EXCEPTION_FETCH_ABORT,
	EXCEPTION_DATA_ABORT,
	EXCEPTION_ALIGNMENT,
};

struct exception {
	enum exception_kind kind;
	unsigned int number;    /* M profile only: the vector */
	struct pc_state resume; /* the first instruction that has not completed */
	struct pc_state handler;
	bool tail_chained;
};

struct core_state {
	uint64_t cycle; /* does not advance while the core sleeps in WFI */
	uint64_t sleep_cycles;
	uint64_t last_pc; /* the address of the instruction that retired last */
	uint32_t context_id;
	unsigned int level; /* the exception level; 0 on AArch32 */
	bool secure;
};

/* The clock of timers and timestamps: all cycles, including those spent asleep. */
static inline uint64_t core_time(const struct core_state *core)
{
	return core->cycle + core->sleep_cycles;
}

static inline bool is_taken_branch(const struct retired_instruction *instruction)
{
	return instruction->passed &&
	       (instruction->kind == KIND_DIRECT || instruction->kind == KIND_INDIRECT);
}
