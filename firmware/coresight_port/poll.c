#include "coresight_port/poll.h"

#include "coresight_port/etm.h"
#include "platform/clock.h"
#include "platform/console.h"
#include "platform/tick.h"

#define DUMP_AT_PERCENT 50
#define SLOWEST_HZ      100

static volatile bool is_alive;

void etm_alive(void)
{
	is_alive = true;
}

/* The clock's reading at the last check for a hang, or at the end of a later dump. */
static uint32_t checked_at;

void etm_poll_after_dump(void)
{
	if (IS_ENABLED(CONFIG_TRACE_ETM_DUMP_ON_HANG))
		checked_at = clock_now();
}

#ifdef CONFIG_TICK_SHARED

static void check_for_hang(void)
{
#ifdef CONFIG_TRACE_ETM_DUMP_ON_HANG
	static uint64_t silence; /* in counts of the clock */
	uint32_t now = clock_now();

	silence = is_alive ? 0 : silence + (now - checked_at);
	checked_at = now;
	is_alive = false;
	if (etm_session.state != CORESIGHT_RUNNING)
		silence = 0;
	if (silence * 1000 >= (uint64_t)CONFIG_TRACE_ETM_HANG_MS * clock_hz()) {
		silence = 0;
		etm_dump_hang();
	}
#endif
}

static void etm_poll(void)
{
	check_for_hang();
	if (IS_ENABLED(CONFIG_TRACE_ETM_CONTINUOUS))
		etm_dump_when_full(DUMP_AT_PERCENT);
}

#ifdef CONFIG_TRACE_ETM_CONTINUOUS

/*
 * The free half of the buffer must last from one poll to the next. This allows half a byte of trace
 * for each count of a Cortex-M's timer, which counts cycles. It allows twice that on other cores,
 * which outrun their timers, and four times with options that make more trace.
 */
static uint32_t period_for_buffer(void)
{
	uint32_t wordy = CORESIGHT_CYCLE_ACCURATE | CORESIGHT_BRANCH_BROADCAST;
	struct coresight_info info;

	if (CONFIG_TRACE_ETM_POLL_HZ)
		return clock_hz() / (CONFIG_TRACE_ETM_POLL_HZ ? CONFIG_TRACE_ETM_POLL_HZ : 1);
	/* This finds the buffer's size. If it fails, the start will fail too and say why. */
	if (coresight_info(&etm_session, &info))
		return UINT32_MAX;

	size_t period = etm_session.capture.capacity;

	if (etm_session.options.flags & wordy)
		period /= 4;
	else if (!IS_ENABLED(CONFIG_ARCH_ARMV7M))
		period /= 2;
	return period < clock_hz() / SLOWEST_HZ ? (uint32_t)period : clock_hz() / SLOWEST_HZ;
}

#endif

void etm_poll_start(void)
{
	uint32_t period = clock_hz() / SLOWEST_HZ;

	if (!tick_is_available()) {
		console_print("coresight: the application has its own SysTick_Handler(), which "
			      "must\ncoresight: call etm_dump_when_full(50) or etm_dump_hang() "
			      "itself\n");
		return;
	}
#ifdef CONFIG_TRACE_ETM_CONTINUOUS
	period = period_for_buffer();
	console_print("coresight: continuous trace: the core waits while each dump is sent\n");
#endif
	etm_session.poll = etm_poll;
	checked_at = clock_now();
	tick_poll_start(period, etm_poll);
}

void etm_poll_stop(void)
{
	if (etm_session.poll)
		tick_poll_start(0, NULL);
}

#else

void etm_poll_start(void)
{
}

void etm_poll_stop(void)
{
}

#endif
