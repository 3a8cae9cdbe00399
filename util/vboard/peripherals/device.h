/* UARTs, timers and interrupt controllers. Only what a console and a tick need is modelled. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "vboard/bits.h"

#define NEVER           UINT64_MAX
#define INTERRUPTS_MAX  256
#define INTERRUPT_BANKS (INTERRUPTS_MAX / 32)
#define NO_INTERRUPT    (-1)

/* The state that all interrupt controllers share. On the M profile, numbers are vector numbers. */
struct interrupts {
	uint32_t lines[INTERRUPT_BANKS]; /* levels, driven by the timers */
	uint32_t pending[INTERRUPT_BANKS], enabled[INTERRUPT_BANKS], active[INTERRUPT_BANKS];
	uint8_t priorities[INTERRUPTS_MAX];
	bool asserted; /* the controller's output */
};

static inline void set_interrupt_bit(uint32_t *banks, unsigned int number, bool value)
{
	banks[number / 32] = (banks[number / 32] & ~BIT(number % 32)) | (uint32_t)value
										<< number % 32;
}

static inline bool interrupt_bit(const uint32_t *banks, unsigned int number)
{
	return banks[number / 32] & BIT(number % 32);
}

/* The highest-priority interrupt that is enabled, pending and not active; or NO_INTERRUPT. */
int interrupts_highest_pending(const struct interrupts *interrupts);
/* The highest priority (lowest value) of any active interrupt; 256 if none is active. */
int interrupts_running_priority(const struct interrupts *interrupts);
/* Four bytes of `priorities` as a register. */
uint32_t interrupts_read_priorities(const struct interrupts *interrupts, unsigned int first);
void interrupts_write_priorities(struct interrupts *interrupts, unsigned int first, uint32_t value,
				 uint32_t byte_lanes);

struct device {
	const struct device_spec *spec;
	struct machine *machine;
};

struct device_type {
	size_t size; /* of the model's struct, which starts with a struct device; reset zeroes it */
	uint32_t span; /* bytes of address space */
	uint32_t (*read)(struct device *device, uint32_t offset);
	/* `byte_lanes` is a mask of the bits written: all ones for a 32-bit write. */
	void (*write)(struct device *device, uint32_t offset, uint32_t value, uint32_t byte_lanes);
	/* Advances to the current time. Returns its next event's time, or NEVER. May be NULL. */
	uint64_t (*update)(struct device *device);
};

/* Devices are updated in order, so a board lists its interrupt controller after its timers. */
struct device_spec {
	const struct device_type *type;
	uint64_t base;
	unsigned int interrupt;
	const struct uart_layout *uart;
};

struct uart_layout {
	uint32_t send, receive, status;
	uint32_t idle;                /* status bits that are always set: sending takes no time */
	uint32_t has_input, no_input; /* status bits set while input is, or is not, waiting */
};

extern const struct uart_layout cadence_uart, ns16550_uart, pl011_uart, stm32_uart, stm32f4_uart;

extern const struct device_type uart_type, counter_type, a9_timer_type, omap_timer_type,
	generic_timer_type, systick_type, gic_distributor_type, gic_cpu_type, omap_intc_type,
	nvic_type, rp2350_dma_type, rp2350_trace_fifo_type;

/* Gives the RP2350's trace FIFO a word. It is coresight.capture_word, with the machine as `ctx`. */
void rp2350_capture_word(void *ctx, uint32_t word);

/* Reads or writes a generic timer system register. Returns false for any other register. */
bool generic_timer_access(struct device *device, unsigned int name, bool write, uint64_t *value);
