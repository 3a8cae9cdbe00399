/* What the drivers share. Registers are those of Arm IHI 0029, the CoreSight architecture. */
#pragma once

#include "coresight.h"
#include "coresight_cpu.h"

#define CS_CLAIMSET        0xfa0
#define CS_CLAIMCLR        0xfa4
#define CS_CLAIM_SOFTWARE  (1u << 1)
#define CS_LAR             0xfb0
#define CS_LAR_KEY         0xc5acce55u
#define CS_LSR             0xfb4
#define CS_LSR_LOCKED      (1u << 1)
#define CS_AUTHSTATUS      0xfb8
#define CS_AUTH_INVASIVE   0 /* bit offsets of Non-secure fields; add 4 for Secure */
#define CS_AUTH_TRACE      2
#define CS_AUTH_DENIED     2u
#define CS_DEVARCH         0xfbc
#define CS_DEVARCH_MASK    0xfff0ffffu
#define CS_DEVARCH_ETM4    0x47704a13u
#define CS_DEVARCH_ETE     0x47705a13u
#define CS_DEVARCH_ROM     0x47700af7u
#define CS_DEVID           0xfc8
#define CS_DEVTYPE         0xfcc
#define CS_TYPE_PORT       0x11
#define CS_TYPE_BUFFER     0x21
#define CS_TYPE_FUNNEL     0x12
#define CS_TYPE_REPLICATOR 0x22
#define CS_TYPE_FIFO       0x32
#define CS_TYPE_CORE_TRACE 0x13
#define CS_TYPE_CTI        0x14
#define CS_PIDR0           0xfe0
#define CS_CIDR0           0xff0
#define CS_CIDR_MASK       0xffff0fffu
#define CS_CIDR_PREAMBLE   0xb105000du

#define CS_FIELD(value, shift, width) ((uint32_t)(value) >> (shift) & ((1u << (width)) - 1))

/* The most reads in one wait. At 50 ns each that is 5 ms, and a flush takes microseconds. */
#ifndef CORESIGHT_POLL_LIMIT
#define CORESIGHT_POLL_LIMIT 100000
#endif

/*
 * Every operation acts on cs->unit, which the caller has unlocked. The session keeps the first
 * failure and ignores later ones, so a driver returns early only if going on would do harm.
 */
struct coresight_driver {
	const char *name;
	uint8_t types[2]; /* the values of DEVTYPE that it drives */
	bool in_memory;   /* a sink that writes to the path's buffer */
	/* Powers the unit, claims it and reads its ID registers. If NULL, it is only claimed. */
	void (*open)(struct coresight *cs);
	void (*start)(struct coresight *cs);
	/* The rest may be NULL. */
	void (*stop)(struct coresight *cs);
	/* Undoes any open that succeeded. */
	void (*close)(struct coresight *cs);
	/* Sinks only: updates cs->capture from the hardware. */
	void (*measure)(struct coresight *cs);
	/* Sinks only: fails unless it will stop when full. Called once the source is running. */
	int (*armed)(struct coresight *cs);
	/* For system registers, in place of memory accesses. */
	uintptr_t (*read)(unsigned int offset);
	void (*write)(unsigned int offset, uintptr_t value);
};

uint32_t coresight_get(struct coresight *cs, unsigned int offset);
void coresight_put(struct coresight *cs, unsigned int offset, uintptr_t value);
void coresight_change(struct coresight *cs, unsigned int offset, uint32_t mask, uint32_t value);

/* These return the session's first error, or zero. */
int coresight_fail(struct coresight *cs, int error, const char *detail);
int coresight_wait_set(struct coresight *cs, unsigned int offset, uint32_t bits, int error);
int coresight_wait_clear(struct coresight *cs, unsigned int offset, uint32_t bits, int error);
int coresight_require(struct coresight *cs, const char *resource, uint32_t needed, uint32_t found);
int coresight_check_allowed(struct coresight *cs, unsigned int field);
int coresight_claim(struct coresight *cs);
int coresight_enable_clocks(struct coresight *cs);

/* The first makes a unit the current one, cs->unit, and unlocks it. The second locks it again. */
void coresight_enter(struct coresight *cs, const struct coresight_unit *unit);
void coresight_leave(struct coresight *cs);
/* Identifies, unlocks and claims a unit, and leaves it current. A failure leaves nothing open. */
int coresight_open(struct coresight *cs, const struct coresight_unit *unit);
int coresight_open_sink(struct coresight *cs);
void coresight_close(struct coresight *cs, const struct coresight_unit *unit);

/* The low bytes of four ID registers as one word. */
uint32_t coresight_read_id(uintptr_t address);
bool coresight_is_secure(const struct coresight *cs);
void coresight_flush_cache(struct coresight *cs, const void *memory, size_t size);

/* For sources: refuses options that cs->source cannot meet. */
int coresight_check_options(struct coresight *cs);
/* The base-2 logarithm of the sync period that suits the buffer, from 8 to `maximum`. */
unsigned int coresight_sync_order(const struct coresight *cs, unsigned int maximum);

/*
 * For sources: write the selected configuration at a start, and read its saved registers at a stop.
 * `has` says whether the unit has a register; NULL means that it has them all.
 */
typedef bool coresight_has_fn(const struct coresight *cs, unsigned int offset);
void coresight_config_apply(struct coresight *cs, coresight_has_fn *has);
void coresight_config_save(struct coresight *cs, coresight_has_fn *has);

FWTRACE_INLINE uint32_t coresight_trace_id(const struct coresight *cs)
{
	return cs->path->trace_id ? cs->path->trace_id : 0x10;
}

/* Begins a public call: clears the previous call's failure. */
FWTRACE_INLINE void coresight_begin(struct coresight *cs)
{
	cs->failure.error = 0;
	cs->unit = NULL;
}
