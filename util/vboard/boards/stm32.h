/* What the STM32 boards share: PB3, the SWO pin. `port` is the address of GPIOB. */
#pragma once

/* clang-format off */

/* Rows of struct clock_gate. */
#define STM32_PB3_AS_SWO(port) \
	{ "PB3 in alternate mode (GPIOB_MODER)", (port), 0xc0, 0x80 }, \
	{ "PB3 at its highest speed (GPIOB_OSPEEDR)", (port) + 0x08, 0xc0, 0xc0 }, \
	{ "alternate function 0 on PB3 (GPIOB_AFRL)", (port) + 0x20, 0xf000, 0 }

/*
 * Rows of struct board_register. On silicon PB3 comes out of reset as the debug pin. Here it
 * starts as if earlier code had used it, so that firmware must take every step.
 */
#define STM32_PB3_REGISTERS(port, port_clock) \
	{ (port), .initial = 0xc0, .clock = (port_clock) }, \
	{ (port) + 0x08, .clock = (port_clock) }, \
	{ (port) + 0x20, .initial = 0xf000, .clock = (port_clock) }

/* clang-format on */
