/* What a decoder has to know about one trace unit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum trace_protocol {
	PROTOCOL_OTHER, /* ITM, STM and the like: their bytes are counted and skipped */
	PROTOCOL_ETM3,
	PROTOCOL_PTM,
	PROTOCOL_ETM4,
	PROTOCOL_ETE,
};

enum cpu_profile {
	PROFILE_A,
	PROFILE_R,
	PROFILE_M,
};

enum trace_register {
	/* ETMv3 and PTM */
	REG_ETMCR,
	REG_ETMIDR,
	REG_ETMCCER,
	REG_ETMTRACEIDR,
	/* ETMv4 and ETE */
	REG_TRCCONFIGR,
	REG_TRCTRACEIDR,
	REG_TRCIDR0,
	REG_TRCIDR1,
	REG_TRCIDR2,
	REG_TRCIDR8,
	REG_TRCIDR9,
	REG_TRCIDR10,
	REG_TRCIDR11,
	REG_TRCIDR12,
	REG_TRCIDR13,
	REG_TRCAUTHSTATUS,
	REG_TRCDEVARCH,
	TRACE_REGISTER_COUNT,
};

#define TRACE_ID_COUNT 128
/* The IDs that a source can have. The others are padding, or reserved. */
#define TRACE_ID_FIRST 0x01
#define TRACE_ID_LAST  0x6f
/* Stands for every source ID, 0x01 to 0x6f, that no other source of the buffer has. */
#define TRACE_ID_ANY 0xff

struct trace_source {
	char name[64];
	enum trace_protocol protocol;
	enum cpu_profile profile;
	uint8_t id;
	uint32_t registers[TRACE_REGISTER_COUNT];
	void *user; /* the caller's; the decoder passes it on */
};

/* Gives the ID registers of a typical core of that kind, no trace options, and TRACE_ID_ANY. */
void trace_source_init(struct trace_source *source, enum trace_protocol protocol,
		       enum cpu_profile profile);

/*
 * Sets a register by its name in the manual, in either case. A trace ID register also sets `id`.
 * False if the source's protocol has no such register that matters to a decoder.
 */
bool trace_source_set(struct trace_source *source, const char *name, uint32_t value);

/* For listing a source: the registers of its protocol. */
bool trace_register_applies(enum trace_register reg, enum trace_protocol protocol);
const char *trace_register_name(enum trace_register reg);

/* As --protocol spells them: etm3, ptm, etm4, ete; and "other". */
const char *trace_protocol_name(enum trace_protocol protocol);
bool trace_protocol_parse(const char *name, enum trace_protocol *protocol);

/* The 5 of ETMv3.5, the 1 of PTM 1.1, the 2 of ETMv4.2 or ETE 1.2. */
unsigned int trace_source_minor_version(const struct trace_source *source);
/* Whether the source was set up to count cycles, and to write timestamps. */
bool trace_source_counts_cycles(const struct trace_source *source);
bool trace_source_has_timestamps(const struct trace_source *source);
