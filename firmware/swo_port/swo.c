/* Runs SWO from before main() to the end of the run, on this project's boards. */
#include "platform/clock.h"
#include "platform/console.h"
#include "platform/hooks.h"
#include "trace/fwtrace_swo.h"

/* The timers of these boards run at the core's clock. */
static const char *start(void)
{
	return fwtrace_swo_start(&SWO_CHIP, clock_hz());
}

static void start_and_report(void)
{
	const char *problem = start();

	if (problem) {
		console_print("swo: ");
		console_print(problem);
		console_put('\n');
	}
}

static void stop_at_exit(MAYBE_UNUSED int status)
{
	fwtrace_swo_stop();
}

static void stop_at_fault(MAYBE_UNUSED const struct fault *fault)
{
	fwtrace_swo_stop();
}

HOOK_BEFORE_MAIN(05, start_and_report);
HOOK_EXIT(05, stop_at_exit);
HOOK_FAULT(05, stop_at_fault);

#if FWTRACE_ITM && FWTRACE_RING_RETAINED
/* A retained ring is sent before .bss is cleared, and so before the start above. */
static void start_early(void)
{
	start();
	fwtrace_swo_stop();
}

HOOK_EARLY(05, start_early);
#endif
