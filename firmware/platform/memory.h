/* Memory with special properties. The data cache is off, and addresses are physical. */
#ifndef PLATFORM_MEMORY_H
#define PLATFORM_MEMORY_H

#include <stdint.h>

#include "platform/compiler.h"

PLATFORM_BEGIN_C

/* For a variable that start-up leaves alone: garbage after power-on, kept over a warm reset. */
#define NOINIT __attribute__((section(".noinit")))

/*
 * RAM set aside for a bus master such as an ETR or a TRBE: aligned to 64 KiB and never cleared.
 * It is empty on boards with no DRAM.
 */
extern uint8_t dma_region_start[], dma_region_end[];

/* The image's code, and its GNU build ID note with the 16-byte header. */
extern const uint8_t __text_start[], __text_end[];
extern const uint8_t __build_id_start[], __build_id_end[];

PLATFORM_END_C

#endif
