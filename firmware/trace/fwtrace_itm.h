/* The ITM's registers (Armv7-M Architecture Reference Manual, C1.7), and its stimulus ports. */
#pragma once

#include "fwtrace_swo.h"

#define FWTRACE_ITM_PORT(n)     (0xe0000000 + 4 * (n))
#define FWTRACE_ITM_PORT_READY  (1u << 0)
#define FWTRACE_ITM_TER         0xe0000e00
#define FWTRACE_ITM_TPR         0xe0000e40
#define FWTRACE_ITM_TCR         0xe0000e80
#define FWTRACE_ITM_TCR_ITMENA  (1u << 0)
#define FWTRACE_ITM_TCR_TSENA   (1u << 1)
#define FWTRACE_ITM_TCR_SYNCENA (1u << 2)
#define FWTRACE_ITM_TCR_TXENA   (1u << 3)
#define FWTRACE_ITM_TCR_ID(id)  ((id) << 16)
#define FWTRACE_ITM_TCR_BUSY    (1u << 23)
#define FWTRACE_ITM_LAR         0xe0000fb0

/* Longer than a pin takes to empty the FIFO: at 115200 baud and 480 MHz, 25 bytes. */
#define FWTRACE_ITM_POLLS_MAX (1u << 20)

FWTRACE_BEGIN_C

FWTRACE_INLINE uint32_t fwtrace_mmio_read(uintptr_t address)
{
	return *(volatile uint32_t *)address;
}

FWTRACE_INLINE void fwtrace_mmio_write(uintptr_t address, uint32_t value)
{
	*(volatile uint32_t *)address = value;
}

/* Writes the low `size` bytes of a value: 1 or 4. False if they had to be dropped. */
bool fwtrace_itm_put(unsigned int port, uint32_t value, size_t size);

/* Whether port 0 has room for a word now. No FIFO has room for a whole line of any `size`. */
bool fwtrace_itm_is_ready(size_t size);

FWTRACE_END_C
