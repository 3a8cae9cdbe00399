/* Totals for each instruction and each taken branch, beside those for functions and calls. */
#pragma once

#include "analysis/profile/lines/range_counts.h"
#include "analysis/profile/profile.h"

struct instruction_count {
	struct program *program;
	uint64_t address;
	/* An instruction that failed its condition ran too. `taken` is known only for branches. */
	uint64_t runs, taken;
	uint64_t cost; /* in the profile's unit; a range's cost is shared out evenly */
	uint8_t isa, size, flags;
};

static inline bool is_conditional_branch(const struct instruction_count *instruction)
{
	return (instruction->flags & INSN_BRANCH) && (instruction->flags & INSN_CONDITIONAL);
}

/* A taken branch, or a range from its first instruction to its last. */
struct pair_count {
	struct program *program;
	uint64_t from, to;
	uint64_t count;
};

struct pair_counts {
	ARRAY(struct pair_count) list;
};

/* The caller sets `range_counts.diag`, and zeroes the rest. */
struct code_profile {
	struct profile calls; /* empty unless code_profile_sink() was given `with_calls` */
	struct range_counts range_counts;

	/* Set by code_profile_finish(). The arrays are by program, then address. */
	struct catalog *catalog;
	bool real_frames_only, calls_were_hidden;
	ARRAY(struct instruction_count) instructions; /* none from function records */
	struct pair_counts ranges, branches;          /* without branches between programs */
	uint64_t all_instructions, all_cost, gaps;
};

/* Without calls, instruction trace is read several times faster. */
struct event_sink code_profile_sink(struct code_profile *profile, bool with_calls);
/* Call it after the last capture. */
int code_profile_finish(struct code_profile *profile, const struct events *events,
			bool real_frames_only);
void code_profile_free(struct code_profile *profile);

/* The index of the first executed instruction at or after this address. */
size_t code_profile_seek(const struct code_profile *profile, const struct program *program,
			 uint64_t address);
/* The instruction at this address, if it ran; or NULL. */
const struct instruction_count *code_profile_at(const struct code_profile *profile,
						const struct program *program, uint64_t address);

/* The function, maybe an inlined one, that an instruction's cost belongs to. */
int code_profile_function(const struct code_profile *profile, struct program *program,
			  uint64_t address, struct function **function);
/* All zero for a function that was added to the catalog after code_profile_finish(). */
const struct function_cost *code_profile_cost(const struct code_profile *profile,
					      const struct function *function);

/* `target` is the destination, if it is a direct branch. A negative result stops the walk. */
typedef int code_visitor(void *ctx, const struct instruction_count *instruction, uint64_t target);

/*
 * Visits each instruction from `start` up to `end`, whether it ran or not. Literal pools and tables
 * are left out. In an image that is not for Arm, each byte stands for an instruction. The program
 * must have an image.
 */
int code_walk(const struct code_profile *profile, struct program *program, uint64_t start,
	      uint64_t end, code_visitor *visit, void *ctx);

/* The same for all the code that has source lines, in all the catalog's programs. */
int code_walk_lines(const struct code_profile *profile, code_visitor *visit, void *ctx);
