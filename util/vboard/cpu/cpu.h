/* A core: Unicorn runs the instructions, and exceptions are taken here. */
#pragma once

#include <unicorn/unicorn.h>

#include "vboard/coresight/dwt.h"
#include "vboard/cpu/classify.h"
#include "vboard/machine.h"

struct cpu;

/* A synchronous exception. */
struct trap {
	enum exception_kind kind;
	uint64_t address; /* of an abort */
	bool on_write;
	bool bad_state; /* an M-profile core left Thumb state */
};

/* What differs between the architectures: Armv7-M, Armv7-A and AArch64. */
struct cpu_type {
	uc_arch arch;
	uc_mode mode;
	unsigned int elf_machine;
	/* Sets cpu->pc. */
	void (*reset)(struct cpu *cpu);
	bool (*takes_interrupt)(struct cpu *cpu);
	/* Fills in the handler, and sets every register but the PC. `trap` is NULL for an IRQ. */
	void (*enter_exception)(struct cpu *cpu, struct exception *exception,
				const struct trap *trap);
	/* For SPECIAL_SYSTEM. True if it was emulated, and Unicorn must skip it. May be NULL. */
	bool (*emulate)(struct cpu *cpu, uint32_t opcode);
	/* If `pc` is an EXC_RETURN value, performs the return and gives true. May be NULL. */
	bool (*return_from_exception)(struct cpu *cpu, uint64_t pc);
	/*
	 * The size of the elements that the current instruction accesses, where Unicorn's access
	 * has `size` bytes. NULL if alignment is left to Unicorn.
	 */
	unsigned int (*element_size)(const struct cpu *cpu, unsigned int size);
};

extern const struct cpu_type aarch64_cpu, armv7a_cpu, armv7m_cpu;

enum stop_reason {
	STOP_NONE,
	STOP_MACHINE,
	STOP_INTERRUPT,
	STOP_WATCHES_CHANGED,
	STOP_WAIT,
	STOP_TRAP,
};

struct cpu {
	struct machine *machine;
	const struct cpu_type *type;
	uc_engine *uc;
	struct classifier *classifier;
	struct mmio_region {
		struct machine *machine;
		uint64_t base;
	} mmio_regions[MMIO_REGIONS_MAX];

	struct pc_state pc; /* where to resume, while Unicorn is stopped */
	enum stop_reason stop;
	struct trap trap;

	/* The instruction in progress. It retires when the next one's address is known. */
	struct retired_instruction current;
	bool has_current, taken_shown_by_next_pc;
	uint32_t opcode;
	unsigned int it_left; /* instructions of an IT block that have yet to start */
	/* The last WFI: the instruction count, which an exception zeroes, and the next address. */
	uint64_t wfi_instruction_count, wfi_next_address;
	unsigned int traps_in_a_row;

	uint32_t sctlr;         /* A profile */
	uint64_t checked_cycle; /* of the last instruction whose alignment was checked */
	uc_hook first_use_hook, watch_hook;
	struct {
		uint32_t vbar, dfsr, ifsr, dfar, ifar;
	} cp15;
};

/* Runs from a reset until the machine's state changes. */
int cpu_run(struct machine *machine);

/* Retires the current instruction, if there is one. */
void cpu_retire(struct cpu *cpu, struct pc_state next);
/* Takes an exception at cpu->pc. */
void cpu_take_exception(struct cpu *cpu, const struct trap *trap, bool tail_chained);
__attribute__((format(printf, 2, 3))) void cpu_fail(struct cpu *cpu, const char *format, ...);

/* Ends the current instruction with a synchronous exception. */
void cpu_raise_trap(struct cpu *cpu, struct trap trap);
/* Adds Unicorn's hooks for the rules of memory accesses that it does not know. */
uc_err cpu_check_accesses(struct cpu *cpu);
/* Follows a change to the DWT's comparators. Unicorn must be stopped. */
void cpu_update_watches(struct cpu *cpu);

/* Unicorn's code hook. */
void cpu_step(uc_engine *uc, uint64_t address, uint32_t size, void *ctx);
void cpu_stop(struct cpu *cpu, enum stop_reason reason);
/* The PC and the instruction set, as Unicorn has them. */
struct pc_state cpu_read_pc(struct cpu *cpu);

/* For registers of either width, on a little-endian host. */
static inline uint64_t cpu_read(struct cpu *cpu, int name)
{
	uint64_t value = 0;

	uc_reg_read(cpu->uc, name, &value);
	return value;
}

static inline void cpu_write(struct cpu *cpu, int name, uint64_t value)
{
	uc_reg_write(cpu->uc, name, &value);
}

/* The value for Unicorn's PC register, in which bit 0 selects Thumb. */
static inline uint64_t unicorn_pc(struct pc_state pc)
{
	return pc.address | (pc.isa == ISA_T32);
}
