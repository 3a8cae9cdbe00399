/*
 * Registers that mostly just hold their values, for what the virtual board cannot show: exact
 * writes, cache maintenance, odd ROM tables and hardware that misbehaves.
 */
#pragma once

#include "coresight.h"

#define FAKE_ETM    0x10000
#define FAKE_FUNNEL 0x11000
#define FAKE_SINK   0x12000

struct fake_chip {
	struct coresight cs;
	struct coresight_path path;
	char console[32768];
	size_t console_size;
	uintptr_t flushed_start, flushed_end; /* the span of cache lines, 0 and 0 for none */
	const uint32_t *port_words;           /* what the sink's RRD gives */
};

extern struct fake_chip chip;

/* An ETMv4 like the Cortex-A53's, a funnel and a 4 KiB ETF. A cmocka set-up function. */
int fake_chip_reset(void **state);

/* Makes the sink an ETR that writes to `buffer`, or an ETB10. */
void fake_use_etr(uint8_t *buffer, size_t size);
void fake_use_etb10(void);

/* Adds a component, and returns its registers by word. */
uint32_t *fake_add(uintptr_t base, unsigned int class, unsigned int devtype, unsigned int part);
uint32_t *fake_register(uintptr_t address);
