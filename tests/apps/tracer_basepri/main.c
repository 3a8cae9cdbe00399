/* An urgent, untraced interrupt measures its own delay, while traced code and a traced handler run.
 */
#include <stdio.h>

#include "arch/armv7m/scb.h"
#include "platform/tick.h"
#include "trace/fwtrace.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SCB_SHPR3         0xe000ed20
#define PENDSV_LOWEST     (0xffu << 16) /* which leaves SysTick at 0, the most urgent */
#define SYST_RVR          0xe000e014
#define SYST_CVR          0xe000e018

static volatile uint32_t ticks, inside_tracer, least = UINT32_MAX, most, pended, sink;

FWTRACE_SKIP void SysTick_Handler(void)
{
	uint32_t delay = REGISTER(SYST_RVR) - REGISTER(SYST_CVR), basepri;

	__asm__ volatile("mrs %0, basepri" : "=r"(basepri));
	inside_tracer += basepri != 0;
	least = delay < least ? delay : least;
	most = delay > most ? delay : most;
	if (++ticks % 16 == 0)
		REGISTER(SCB_ICSR) = SCB_ICSR_PENDSVSET;
}

void PendSV_Handler(void)
{
	pended++;
}

static void leaf(void)
{
	sink++;
}

static void branch(void)
{
	leaf();
	fwtrace_mark("slow path");
	leaf();
}

int main(void)
{
	REGISTER(SCB_SHPR3) = PENDSV_LOWEST;
	tick_start(15013, NULL);
	for (unsigned int i = 0; i < 500; i++)
		branch();
	tick_stop();
	printf("inside_tracer=%u jitter=%u pended=%u\n", (unsigned int)inside_tracer,
	       (unsigned int)(most - least), (unsigned int)pended);
	return 0;
}
