/*
 * The trace paths of known chips, each from core 0. Name the chip, and type no addresses:
 *
 *	static const struct coresight_path path = CORESIGHT_PATH_STM32H7;
 *
 * Where the trace goes to memory, the arguments are the buffer and its size in bytes.
 * docs/firmware/hardware-trace.md lists the chips, and where to find their unverified values.
 */
#pragma once

#include "coresight_path.h"

FWTRACE_BEGIN_C

/* clang-format off */

/* Any Armv9 core with ETE and TRBE. They are part of the core, and need no addresses or clocks. */
#define CORESIGHT_PATH_ARMV9(memory, size) {                                   \
	.source = { &coresight_ete, 0, 0 },                                    \
	.sink = { &coresight_trbe, 0, 0 },                                     \
	.buffer = (memory), .buffer_size = (size),                             \
}

/* Nordic's nRF9160 and nRF9151, from Secure code. */
extern const struct coresight_clock coresight_nrf9160_clocks[2];
extern const struct coresight_unit coresight_nrf9160_links[3];
#define CORESIGHT_PATH_NRF9160 {                                               \
	.core = "cortex-m33", .secure = true,                                  \
	CORESIGHT_CLOCKS(coresight_nrf9160_clocks),                            \
	.source = { &coresight_etm4, 0xe0041000, 0 },                          \
	CORESIGHT_LINKS(coresight_nrf9160_links),                              \
	.sink = { &coresight_etb10, 0xe0051000, 0 },                           \
	.timestamp_generator = 0xe0053000,                                     \
}

/* TI's OMAP3. */
extern const struct coresight_clock coresight_omap3_clocks[2];
#define CORESIGHT_PATH_OMAP3 {                                                 \
	.core = "cortex-a8",                                                   \
	CORESIGHT_CLOCKS(coresight_omap3_clocks),                              \
	.source = { &coresight_etm3, 0x54010000, 0 },                          \
	.sink = { &coresight_etb10, 0x5401b000, 0 },                           \
}

/* Raspberry Pi's RP2350, from Secure Arm code. `channel` is a DMA channel that is free, 0 to 15. */
extern const struct coresight_clock coresight_rp2350_clocks[3];
extern const struct coresight_unit coresight_rp2350_links[1];
extern const uintptr_t coresight_rp2350_rom_tables[2];
#define CORESIGHT_PATH_RP2350(memory, size, channel) {                         \
	.core = "cortex-m33", .secure = true,                                  \
	CORESIGHT_CLOCKS(coresight_rp2350_clocks),                             \
	.source = { &coresight_etm4, 0xe0041000, 0 },                          \
	CORESIGHT_LINKS(coresight_rp2350_links),                               \
	.sink = { &coresight_rp2350_dma, 0x40148000, 1u << (channel) },        \
	.buffer = (memory), .buffer_size = (size),                             \
	CORESIGHT_ROM_TABLES(coresight_rp2350_rom_tables),                     \
	.timestamp_generator = 0x40146000,                                     \
}

/* ST's STM32H7 family, from the Cortex-M7. */
extern const struct coresight_clock coresight_stm32h7_clocks[3];
extern const struct coresight_unit coresight_stm32h7_links[2];
extern const uintptr_t coresight_stm32h7_rom_tables[2];
#define CORESIGHT_PATH_STM32H7 {                                               \
	.core = "cortex-m7", .secure = true,                                   \
	CORESIGHT_CLOCKS(coresight_stm32h7_clocks),                            \
	.source = { &coresight_etm4, 0xe0041000, 0 },                          \
	CORESIGHT_LINKS(coresight_stm32h7_links),                              \
	.sink = { &coresight_etf, 0x5c014000, 0 },                             \
	CORESIGHT_ROM_TABLES(coresight_stm32h7_rom_tables),                    \
	.timestamp_generator = 0x5c005000,                                     \
}

/* Xilinx's Zynq-7000. */
extern const struct coresight_clock coresight_zynq7000_clocks[2];
extern const struct coresight_unit coresight_zynq7000_links[3];
extern const uintptr_t coresight_zynq7000_rom_tables[1];
#define CORESIGHT_PATH_ZYNQ7000 {                                              \
	.core = "cortex-a9", .secure = true,                                   \
	CORESIGHT_CLOCKS(coresight_zynq7000_clocks),                           \
	.source = { &coresight_etm3, 0xf889c000, 0 },                          \
	CORESIGHT_LINKS(coresight_zynq7000_links),                             \
	.sink = { &coresight_etb10, 0xf8801000, 0 },                           \
	CORESIGHT_ROM_TABLES(coresight_zynq7000_rom_tables),                   \
}

/* Xilinx's Zynq UltraScale+, from a Cortex-A53: into memory, or into its 8 KiB ETF. */
extern const struct coresight_clock coresight_zynqmp_clocks[3];
extern const struct coresight_unit coresight_zynqmp_etr_links[6], coresight_zynqmp_etf_links[4];
extern const uintptr_t coresight_zynqmp_rom_tables[1];
#define CORESIGHT_PATH_ZYNQMP(memory, size) \
	CORESIGHT_ZYNQMP(coresight_zynqmp_etr_links, coresight_etr, 0xfe970000, memory, size)
#define CORESIGHT_PATH_ZYNQMP_ETF \
	CORESIGHT_ZYNQMP(coresight_zynqmp_etf_links, coresight_etf, 0xfe950000, NULL, 0)
#define CORESIGHT_ZYNQMP(link_array, sink_driver, sink_base, memory, size) {   \
	.core = "cortex-a53",                                                  \
	CORESIGHT_CLOCKS(coresight_zynqmp_clocks),                             \
	.source = { &coresight_etm4, 0xfec40000, 0 },                          \
	CORESIGHT_LINKS(link_array),                                           \
	.sink = { &(sink_driver), (sink_base), 0 },                            \
	.buffer = (memory), .buffer_size = (size),                             \
	CORESIGHT_ROM_TABLES(coresight_zynqmp_rom_tables),                     \
	.timestamp_generator = 0xfe900000,                                     \
}

/* clang-format on */

FWTRACE_END_C
