/* A periodic interrupt on core 0. */
#ifndef PLATFORM_TICK_H
#define PLATFORM_TICK_H

#include <stdbool.h>
#include <stdint.h>

#include "platform/irq.h"

PLATFORM_BEGIN_C

/*
 * Has interrupt_root() call `handler` `hz` times a second. Returns false, and changes nothing, if
 * the timer cannot make that rate. With a NULL handler the tick only wakes the core.
 */
bool tick_start(uint32_t hz, irq_handler_fn *handler);
void tick_stop(void);

/* False on a Cortex-M whose application defines SysTick_Handler(), and so has taken the timer. */
bool tick_is_available(void);

/*
 * With CONFIG_TICK_SHARED: calls `poll` at least every `period` counts of the clock, whatever the
 * application does with its tick. No interrupt calls both. A period of 0 stops it.
 */
void tick_poll_start(uint32_t period, irq_handler_fn *poll);

PLATFORM_END_C

#endif
