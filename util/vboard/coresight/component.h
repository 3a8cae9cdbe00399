/* What all CoreSight components have: identity, lock, claim tags, clock, faults and wiring. */
#pragma once

#include "base/diag.h"
#include "base/util.h"
#include "vboard/bits.h"
#include "vboard/execution.h"

#define COMPONENT_SIZE 0x1000
/* How long a status bit takes to follow its control bit, so that a missing poll fails. */
#define STATUS_DELAY_CYCLES 12

#define CS_ITCTRL     0xf00
#define CS_CLAIMSET   0xfa0
#define CS_CLAIMCLR   0xfa4
#define CS_LAR        0xfb0
#define CS_LSR        0xfb4
#define CS_AUTHSTATUS 0xfb8
#define CS_DEVARCH    0xfbc
#define CS_DEVID      0xfc8
#define CS_DEVTYPE    0xfcc
#define CS_PIDR4      0xfd0
#define CS_PIDR0      0xfe0
#define CS_CIDR0      0xff0
#define CS_KEY        0xc5acce55

enum fault {
	FAULT_ABSENT = BIT(0),
	FAULT_LOCKED = BIT(1),
	FAULT_UNCLOCKED = BIT(2),
	FAULT_POWERED_DOWN = BIT(3),
	FAULT_OS_LOCKED = BIT(4),
	FAULT_CLAIMED = BIT(5),
	FAULT_STALE_CLAIM = BIT(6),
	FAULT_DENIED = BIT(7),
	FAULT_NEVER_IDLE = BIT(8),
	FAULT_NEVER_DRAINS = BIT(9),
	FAULT_FLUSH_TIMEOUT = BIT(10),
	FAULT_MEMORY_ERROR = BIT(11),
	FAULT_OWNED = BIT(12),
	FAULT_NO_COUNTERS = BIT(13),
	FAULT_OVERFLOW = BIT(14),
	FAULT_SILENT = BIT(15),
	FAULT_CLOCK_STUCK = BIT(16),
	FAULT_IN_RESET = BIT(17),
	FAULT_TRAPPED = BIT(18),
};

enum component_role {
	ROLE_OTHER,
	ROLE_SOURCE,
	ROLE_FUNNEL,
	ROLE_SINK,
};

/* Bytes on the trace bus. */
struct transfer {
	unsigned int id;
	const uint8_t *bytes;
	size_t size;
};

struct component;

struct component_type {
	size_t size; /* of the model's struct, which starts with a struct component */
	enum component_role role;
	uint8_t devtype; /* 0 for a ROM table */
	void (*reset)(struct component *component);
	/* Offsets below CS_ITCTRL. */
	uint32_t (*read)(struct component *component, uint32_t offset);
	void (*write)(struct component *component, uint32_t offset, uint32_t value);
	/* Sees each write first, whatever its size and the lock. True if it was to a data port. */
	bool (*write_port)(struct component *component, uint32_t offset, unsigned int size,
			   uint32_t value);
	void (*receive)(struct component *component, unsigned int port,
			const struct transfer *data);
	void (*trigger)(struct component *component);
	/* Called when the run ends or the board resets. */
	void (*finish)(struct component *component);
};

extern const struct component_type etm3_type, etm4_type, funnel_type, replicator_type, tpiu_type,
	tpiu_capture_type, etb_type, tmc_type, trbe_type, cti_type, rom_table_type, no_source_type,
	dwt_type, itm_type, swo_type, swo_tpiu_type;

/* A component's clock is on while (the register at `address` & mask) == value. */
struct clock_gate {
	const char *name;
	uint64_t address;
	uint32_t mask, value;
};

struct named_value {
	const char *name;
	uint32_t value;
};

#define OUTPUTS_MAX 4

struct component_spec {
	const char *name;
	const struct component_type *type;
	uint64_t base; /* 0 if it is not on the memory bus */
	uint16_t part; /* the part number in PIDR */
	bool has_no_lock;
	uint32_t devarch, devid;
	uint32_t ram_size;
	const struct clock_gate *clock;
	const struct named_value *ids; /* a source's ID registers; ends with an empty entry */
	/* Where its trace goes; for a CTI, which trigger output (`port`) reaches which sink. */
	struct {
		const char *name;
		unsigned int port;
	} outputs[OUTPUTS_MAX];
	const char *listed_in; /* the name of the ROM table that lists it */
	const struct clock_gate *out_of_reset;
	const struct clock_gate *timestamps;  /* the generator of a source's timestamps */
	const char *trigger;                  /* the sink that a source's trigger is wired to */
	const struct clock_gate *sleep_clock; /* a DWT runs on in WFI only with this */
	const struct clock_gate *pin; /* all that the SWO pin needs; ends with an empty entry */
};

struct component {
	const struct component_spec *spec;
	struct coresight *system;
	struct component *outputs[OUTPUTS_MAX];
	unsigned int faults;
	uint8_t *ram;
	uint32_t ram_size;
	uint32_t claim;
	bool locked;
};

void component_reset(struct component *component);
/* True if `gate` is NULL. */
bool component_gate_is_open(const struct component *component, const struct clock_gate *gate);

/* Accesses from the memory bus, which the lock and the clock can block. */
uint32_t component_bus_read(struct component *component, uint32_t offset);
void component_bus_write(struct component *component, uint32_t offset, uint32_t value);
/* Accesses through system registers, which bypass the lock and the clock. */
uint32_t component_read(struct component *component, uint32_t offset);
void component_write(struct component *component, uint32_t offset, uint32_t value);

void component_send(struct component *component, unsigned int output, const struct transfer *data);

/* Reports a firmware mistake, once for each format. Silent on a part with an injected fault. */
__attribute__((format(printf, 2, 3))) void diagnose(struct component *component, const char *format,
						    ...);
/* Like diagnose(), for a rule that is unverified on silicon. It does not count as a diagnosis. */
__attribute__((format(printf, 2, 3))) void advise(struct component *component, const char *format,
						  ...);
