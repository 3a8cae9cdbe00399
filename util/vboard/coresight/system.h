/* A board's CoreSight components, wired together. */
#pragma once

#include "vboard/coresight/component.h"
#include "vboard/executed.h"
#include "vboard/memory.h"

#define COMPONENTS_MAX 16

/* A diagnosis or advice that has been printed, and is not to be repeated. */
struct report {
	const struct component *component;
	const char *format;
};

struct coresight {
	/* Set by the owner before coresight_build(). */
	struct diag *diag;
	const struct core_state *core;
	const struct memory *memory;
	struct executed_list *executed;
	uint32_t (*read_board)(void *board, uint64_t address);
	/* Gets each word that a TPIU sends to the chip itself. */
	void (*capture_word)(void *board, uint32_t word);
	void *board;
	FILE *stream;     /* gets every byte that the source sends; may be NULL */
	FILE *swo_file;   /* gets the bytes of the SWO pin; may be NULL */
	bool keep_buffer; /* whether to fill `buffer` */

	struct component *components[COMPONENTS_MAX];
	unsigned int count;
	struct source *source;
	struct component *dwt, *itm, *swo; /* NULL on a board without them */
	bool watches_changed; /* the core has yet to see a change to a DWT comparator */
	ARRAY(struct named_value) id_overrides;
	ARRAY(uint8_t) buffer; /* a copy of the sink that stopped last, oldest byte first */
	ARRAY(struct report) reports;
	unsigned int diagnoses;
};

/* `specs` end with an empty one. A `ram_size` other than 0 replaces that of each ETB and ETF. */
int coresight_build(struct coresight *system, const struct component_spec *specs,
		    uint32_t ram_size);
void coresight_reset(struct coresight *system);
/* Stops the source, as the end of a run or a reset does. */
void coresight_finish(struct coresight *system);
/* Call it after a write to a board register: a source whose clock has gone off stops. */
void coresight_check_clock(struct coresight *system);
void coresight_free(struct coresight *system);

struct component *coresight_find(const struct coresight *system, const char *name);

/* `fault` is "NAME[:COMPONENT]". Both of these take effect at the next reset. */
int coresight_inject(struct coresight *system, const char *fault);
int coresight_override_id(struct coresight *system, const char *name, uint32_t value);
/* A source's ID register, or 0 if it has none of that name. */
uint32_t coresight_id(const struct component *source, const char *name);

/* Copies `size` bytes of a circular buffer, from its oldest at `start`, to system->buffer. */
void coresight_keep_buffer(struct coresight *system, const uint8_t *ram, size_t ram_size,
			   size_t start, size_t size);

/* A system register's op0, op1, CRn, CRm and op2, packed as in MRS and MSR. */
#define SYSREG(op0, op1, crn, crm, op2) \
	((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

/* Reads or writes a trace system register. False if the board has no such register. */
bool coresight_system_register(struct coresight *system, unsigned int name, bool write,
			       uint64_t *value);
/* The trace fields of ID_AA64DFR0_EL1. */
uint64_t coresight_debug_features(const struct coresight *system);
