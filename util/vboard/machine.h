/* A board while it runs: its memory, its bus and its time. */
#pragma once

#include "vboard/board.h"
#include "vboard/console.h"
#include "vboard/coresight/system.h"

#define DEVICES_MAX 8

enum machine_state {
	MACHINE_RUNNING,
	MACHINE_RESETTING,
	MACHINE_HALTED, /* the core waits for an interrupt that cannot come, or cannot be taken */
	MACHINE_STUCK,  /* stopped by the instruction limit, a signal or a branch to itself */
	MACHINE_FAILED, /* the firmware needs something that is not modelled */
};

struct register_value {
	uint64_t address;
	uint32_t value;
};

struct machine {
	const struct board *board;
	struct diag *diag;
	uint64_t limit; /* in instructions */
	unsigned int branch_cycles;
	ARRAY(struct register_value) forced_reads;

	enum machine_state state;
	struct core_state core;
	struct memory memory;
	struct executed_list executed;
	struct coresight coresight;
	struct serial_console console;
	struct debugger *debugger; /* NULL without --jtag */
	struct device *devices[DEVICES_MAX];
	unsigned int device_count;
	/* Plain storage for addresses outside every device and component. */
	ARRAY(struct register_value) registers;
	struct interrupts interrupts;
	uint64_t entry;
	/* The time of the next timer event, and the cycle at which to call machine_update(). */
	uint64_t next_event, update_at;
	uint64_t last_flush_interval;
};

/* Creates the memory, devices and CoreSight components. Set `board` and `diag` first. */
int machine_build(struct machine *machine, uint32_t trace_ram_size);
/* A warm reset: only memory is kept. */
void machine_reset(struct machine *machine);
void machine_free(struct machine *machine);

/* Brings timers and interrupt lines up to date, and checks the limit. */
void machine_update(struct machine *machine);
/* Advances time until an interrupt is pending. Returns false if none ever will be. */
bool machine_sleep(struct machine *machine);
/* Ends the run at the next machine_update(). Safe in a signal handler. */
void machine_cancel(void);
bool machine_is_cancelled(void);

struct device *machine_find_device(const struct machine *machine, const struct device_type *type);

uint32_t bus_read(struct machine *machine, uint64_t address, unsigned int size);
void bus_write(struct machine *machine, uint64_t address, unsigned int size, uint32_t value);
/* Reads a clock, pin or reset register. It is coresight.read_board, with the machine as `ctx`. */
uint32_t bus_read_board(void *ctx, uint64_t address);
