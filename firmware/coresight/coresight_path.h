/* A chip's trace hardware as data: the clocks to turn on, and the units from core to buffer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "fwtrace_compiler.h"

FWTRACE_BEGIN_C

/* Only the drivers that a path names are linked. */
struct coresight_driver;

/* Sources. The first two are memory-mapped; ETE has system registers and needs no base. */
extern const struct coresight_driver coresight_etm3; /* ETMv3.x and PTM */
extern const struct coresight_driver coresight_etm4;
extern const struct coresight_driver coresight_ete;

/* Links. */
extern const struct coresight_driver coresight_funnel;     /* ports: the inputs to enable */
extern const struct coresight_driver coresight_replicator; /* ports: the outputs to keep open */
extern const struct coresight_driver coresight_etf_link;   /* an ETF in front of another sink */
extern const struct coresight_driver coresight_tpiu;       /* stopped, so it cannot stall trace */
/* Triggers the sink; used only to stop when full. ports: the output wired to the sink's TRIGIN. */
extern const struct coresight_driver coresight_cti;

/* Sinks. ETR and TRBE write to the path's buffer; TRBE needs no base. */
extern const struct coresight_driver coresight_etb10;
extern const struct coresight_driver coresight_etf; /* a TMC built as an ETF or an ETB */
extern const struct coresight_driver coresight_etr;
extern const struct coresight_driver coresight_trbe;
/* The RP2350's TPIU, whose output DMA copies to the path's buffer. ports: the DMA channel's bit. */
extern const struct coresight_driver coresight_rp2350_dma;

struct coresight_unit {
	const struct coresight_driver *driver;
	uintptr_t base;
	uint32_t ports; /* a bit for each port; its meaning depends on the driver */
};

enum coresight_clock_action {
	CORESIGHT_CLOCK_SET,    /* change the bits of `mask`, and check that they stay */
	CORESIGHT_CLOCK_WRITE,  /* write `value` with no check, as for an unlock key */
	CORESIGHT_CLOCK_EXPECT, /* wait for the bits of `mask` to read as `value` */
};

struct coresight_clock {
	const char *name;
	uintptr_t address;
	uint32_t mask, value;
	enum coresight_clock_action action;
};

/* For the initialiser of a path, in C. */
#define CORESIGHT_CLOCKS(array)     .clocks = (array), .clock_count = CORESIGHT_COUNT(array)
#define CORESIGHT_LINKS(array)      .links = (array), .link_count = CORESIGHT_COUNT(array)
#define CORESIGHT_ROM_TABLES(array) .rom_tables = (array), .rom_table_count = CORESIGHT_COUNT(array)
#define CORESIGHT_COUNT(array)      (sizeof(array) / sizeof((array)[0]))

struct coresight_path {
	const char *core; /* the CPU model, as `fwtrace --core` spells it; only for the dump */
	/* The firmware runs in Secure state, or the CPU has no security states. EL3 is detected. */
	bool secure;
	uint8_t trace_id; /* 0x01 to 0x6f; 0 stands for 0x10 */

	const struct coresight_clock *clocks; /* in order */
	size_t clock_count;

	struct coresight_unit source;
	const struct coresight_unit *links; /* from the source towards the sink */
	size_t link_count;
	struct coresight_unit sink; /* no driver if the chip has no buffer */

	/*
	 * Address and size are multiples of 64 for an ETR, and of 4096 for TRBE. On the RP2350 the
	 * size is a power of two from 1 to 32 KiB, and the address is a multiple of it.
	 */
	uint8_t *buffer;
	size_t buffer_size;
	int64_t bus_offset; /* what to add to `buffer` for the address that an ETR sees */

	const uintptr_t *rom_tables; /* for discovery */
	size_t rom_table_count;

	/* Started for CORESIGHT_TIMESTAMPS. 0 if the chip has none that needs starting. */
	uintptr_t timestamp_generator;
};

FWTRACE_END_C
