/* Interrupt handlers. main() starts with interrupts unmasked; masking is in platform/cpu.h. */
#ifndef PLATFORM_IRQ_H
#define PLATFORM_IRQ_H

#include <stdbool.h>

#include "platform/cpu.h"

PLATFORM_BEGIN_C

typedef void irq_handler_fn(void);

/* Enables an input of the interrupt controller. Returns false if it has no such input. */
bool irq_attach(unsigned int irq, irq_handler_fn *handler);

/* Calls the tick's handler and the attached ones, so it is their caller in a call graph. */
void interrupt_root(void);

/* With CONFIG_TRACE_ETM, how often that has run. */
extern volatile unsigned int platform_irq_count;

/*
 * An application may define these. On Cortex-M they are the vectors themselves. Elsewhere there is
 * only SVC_Handler(), an ordinary function. An exception with no handler is a fault.
 */
void SVC_Handler(void);
void PendSV_Handler(void);
void SysTick_Handler(void);
void NMI_Handler(void);

PLATFORM_END_C

#endif
