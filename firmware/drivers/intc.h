/* What an interrupt controller's driver supplies. A board links one. */
#ifndef DRIVERS_INTC_H
#define DRIVERS_INTC_H

#include <stdint.h>

#include "platform/board.h"

/* Leaves every input disabled, whatever a boot loader had set up. */
void intc_init(const struct board_intc *intc);
void intc_enable(const struct board_intc *intc, unsigned int irq);
void intc_disable(const struct board_intc *intc, unsigned int irq);

struct intc_claim {
	unsigned int irq; /* CONFIG_IRQ_COUNT or more if spurious, which needs no completion */
	uint32_t token;   /* the driver's own */
};

/* A-profile only: Cortex-M does both in hardware. */
struct intc_claim intc_claim(const struct board_intc *intc);
void intc_complete(const struct board_intc *intc, struct intc_claim claim);

/* Controllers keep one bit per input, in banks of registers. */
#define INTC_BANK_SIZE 32
#define INTC_BANKS     ((CONFIG_IRQ_COUNT + INTC_BANK_SIZE - 1) / INTC_BANK_SIZE)
#define INTC_BANK(irq) ((irq) / INTC_BANK_SIZE)
#define INTC_BIT(irq)  (1u << ((irq) % INTC_BANK_SIZE))

#endif
