#include "platform/irq.h"

#include "drivers/intc.h"
#include "drivers/timer.h"
#include "platform/internal.h"

irq_handler_fn *volatile platform_tick_handler;
volatile unsigned int platform_irq_count;
static irq_handler_fn *volatile handlers[CONFIG_IRQ_COUNT];

bool irq_attach(unsigned int irq, irq_handler_fn *handler)
{
	if (irq >= CONFIG_IRQ_COUNT || !handler)
		return false;
	handlers[irq] = handler;
	intc_enable(&this_board.intc, irq);
	return true;
}

/* Inlined at every optimisation level, so that the caller of a handler is interrupt_root(). */
PLATFORM_INLINE void dispatch(unsigned int irq, bool is_tick)
{
	irq_handler_fn *handler = is_tick ? platform_next_tick_handler() : handlers[irq];

	if (IS_ENABLED(CONFIG_TRACE_ETM))
		platform_irq_count++;
	if (is_tick)
		tick_timer_acknowledge(&this_board.timer);
	else if (!handler)
		intc_disable(&this_board.intc, irq);
	if (handler)
		handler();
	platform_handler_done(handler != NULL);
	/* Also keeps the call above from becoming a tail call. */
	cpu_barrier();
}

#ifdef CONFIG_ARCH_ARMV7M

void interrupt_root(void)
{
	unsigned int exception = irq_current();

	dispatch(exception - EXCEPTION_IRQ0, exception == EXCEPTION_SYSTICK);
}

#else

void interrupt_root(void)
{
	struct intc_claim claim = intc_claim(&this_board.intc);

	if (claim.irq >= CONFIG_IRQ_COUNT)
		return;

	unsigned int interrupted = irq_current();

	cpu_set_exception(EXCEPTION_IRQ0 + claim.irq);
	dispatch(claim.irq, claim.irq == this_board.timer.irq);
	cpu_set_exception(interrupted);
	intc_complete(&this_board.intc, claim);
}

#endif
