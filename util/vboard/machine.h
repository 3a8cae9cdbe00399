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
	MACHINE_STUCK,  /* the limit has been reached, or never can be left behind */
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
	struct executed executed;
	struct coresight coresight;
	struct serial_console console;
	struct device *devices[DEVICES_MAX];
	unsigned int device_count;
	ARRAY(struct register_value) registers; /* those that no model claims */
	struct interrupts interrupts;
	uint64_t entry;
	/* The time of the next timer event, and the cycle at which to call machine_update(). */
	uint64_t next_event, update_at;
	uint64_t flushes;
};

/* `board` and `diag` must be set. */
int machine_build(struct machine *machine, uint32_t trace_ram_size);
/* A warm reset: only memory is kept. */
void machine_reset(struct machine *machine);
void machine_free(struct machine *machine);

/* Brings timers and interrupt lines up to date, and checks the limit. */
void machine_update(struct machine *machine);
/* Lets time pass until an interrupt is pending. False if none ever will be. */
bool machine_sleep(struct machine *machine);
/* Safe in a signal handler. */
void machine_cancel(void);

struct device *machine_find_device(const struct machine *machine, const struct device_type *type);

uint32_t bus_read(struct machine *machine, uint64_t address, unsigned int size);
void bus_write(struct machine *machine, uint64_t address, unsigned int size, uint32_t value);
/* A clock or pin register, for struct coresight. `ctx` is the machine. */
uint32_t bus_read_board(void *ctx, uint64_t address);
