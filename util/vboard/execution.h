/* What a core tells its trace unit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum instruction_set {
	SET_A32,
	SET_T32,
	SET_A64,
};

struct place {
	uint64_t address;
	enum instruction_set set;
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
struct retired {
	struct place at, next;
	uint64_t cycle; /* its first */
	unsigned int cycles, size;
	enum instruction_kind kind;
	bool passed; /* for a branch: taken */
	bool links, returns_from_exception;
	bool chains; /* an M-profile return that goes straight to another handler */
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
	unsigned int number; /* M profile only: the vector */
	struct place resume; /* the first instruction that has not completed */
	struct place handler;
	bool chained;
};

struct core_state {
	uint64_t cycle; /* stands still while the core sleeps */
	uint64_t slept;
	uint32_t context_id;
	unsigned int level;
	bool secure;
};

/* What timers and timestamps count. */
static inline uint64_t core_time(const struct core_state *core)
{
	return core->cycle + core->slept;
}

static inline bool is_taken_branch(const struct retired *instruction)
{
	return instruction->passed &&
	       (instruction->kind == KIND_DIRECT || instruction->kind == KIND_INDIRECT);
}
