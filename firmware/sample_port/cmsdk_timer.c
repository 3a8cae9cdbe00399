/* Samples from a CMSDK timer (Arm DDI 0479, 4.4), which preempts every other handler. */
#include "drivers/intc.h"
#include "platform/cpu.h"
#include "sample_port/timer.h"
#include "trace/fwtrace_sample.h"

#define TIMER_CTRL            (CONFIG_SAMPLE_TIMER_ADDRESS + 0x0)
#define TIMER_CTRL_ENABLE     (1u << 0)
#define TIMER_CTRL_IRQ_ENABLE (1u << 3)
#define TIMER_VALUE           (CONFIG_SAMPLE_TIMER_ADDRESS + 0x4)
#define TIMER_RELOAD          (CONFIG_SAMPLE_TIMER_ADDRESS + 0x8)
#define TIMER_INTCLEAR        (CONFIG_SAMPLE_TIMER_ADDRESS + 0xc)

#define NVIC_IPR  0xe000e400
#define SCB_SHPR2 0xe000ed1c
#define SCB_SHPR3 0xe000ed20
/* The priority just below the reset value, in each byte of a register. */
#define SECOND_PRIORITY 0x20202020u

static void on_timer(const struct fwtrace_interrupted *at)
{
	reg_write32(TIMER_INTCLEAR, 1);
	reg_write32(TIMER_VALUE, fwtrace_sample(at));
}

FWTRACE_SAMPLE_HANDLER(sample_timer_handler, on_timer)

void sample_timer_start(uint32_t first_period)
{
	for (unsigned int irq = 0; irq < CONFIG_IRQ_COUNT; irq += 4) {
		uint32_t own = irq / 4 == CONFIG_SAMPLE_TIMER_IRQ / 4 ? 0xff : 0;

		reg_write32(NVIC_IPR + irq,
			    SECOND_PRIORITY & ~(own << 8 * (CONFIG_SAMPLE_TIMER_IRQ % 4)));
	}
	reg_write32(SCB_SHPR2, SECOND_PRIORITY & 0xff000000); /* SVCall */
	reg_write32(SCB_SHPR3, SECOND_PRIORITY & 0xffff0000); /* PendSV and SysTick */
	reg_write32(TIMER_RELOAD, UINT32_MAX);
	reg_write32(TIMER_VALUE, first_period);
	reg_write32(TIMER_CTRL, TIMER_CTRL_ENABLE | TIMER_CTRL_IRQ_ENABLE);
	intc_enable(&this_board.intc, CONFIG_SAMPLE_TIMER_IRQ);
}

void sample_timer_stop(void)
{
	intc_disable(&this_board.intc, CONFIG_SAMPLE_TIMER_IRQ);
	reg_write32(TIMER_CTRL, 0);
}
