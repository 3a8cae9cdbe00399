#include "platform/irq.h"

#include "drivers/intc.h"
#include "drivers/timer.h"
#include "platform/internal.h"

irq_handler_fn *volatile tick_handler;
static irq_handler_fn *volatile handlers[CONFIG_IRQ_COUNT];

bool irq_attach(unsigned int irq, irq_handler_fn *handler)
{
	if (irq >= CONFIG_IRQ_COUNT || !handler)
		return false;
	handlers[irq] = handler;
	intc_enable(&board.intc, irq);
	return true;
}

/* Inlined at every optimisation level, so that the caller of a handler is interrupt_root(). */
PLATFORM_INLINE void dispatch(unsigned int irq, bool is_tick)
{
	irq_handler_fn *handler = is_tick ? tick_handler : handlers[irq];

	if (is_tick)
		timer_acknowledge(&board.timer);
	else if (!handler)
		intc_disable(&board.intc, irq);
	if (handler)
		handler();
	/* Also keeps the call above from becoming a jump. */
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
	struct intc_claim claim = intc_claim(&board.intc);

	if (claim.irq >= CONFIG_IRQ_COUNT)
		return;

	unsigned int interrupted = irq_current();

	cpu_set_exception(EXCEPTION_IRQ0 + claim.irq);
	dispatch(claim.irq, claim.irq == board.timer.irq);
	cpu_set_exception(interrupted);
	intc_complete(&board.intc, claim);
}

#endif
