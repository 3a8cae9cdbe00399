/* The first thing to run on new silicon: traces a known loop, and says which step went wrong. */
#include "coresight_buffer.h"
#include "coresight_text.h"

/* Each call and each return needs an address packet, of a byte at least. */
#define CALLS           32u
#define LOOP_BYTES_MIN  (2 * CALLS)
#define ASYNC_ZEROS_MIN 5

struct scan {
	uint32_t id, wanted_id;
	uint32_t bytes, bytes_after_sync, zeros;
	bool synced;
};

__attribute__((noinline)) static void coresight_selftest_callee(void)
{
	__asm__ volatile("");
}

__attribute__((noinline)) static void coresight_selftest_loop(void)
{
	void (*volatile callee)(void) = coresight_selftest_callee;

	for (unsigned int n = 0; n < CALLS; n++)
		callee();
}

/* Every protocol synchronises with a run of zeros and then 0x80. */
static void scan_byte(struct scan *scan, uint8_t byte)
{
	if (scan->id != scan->wanted_id)
		return;
	scan->bytes++;
	scan->bytes_after_sync += scan->synced;
	if (byte == 0x80 && scan->zeros >= ASYNC_ZEROS_MIN)
		scan->synced = true;
	scan->zeros = byte ? 0 : scan->zeros + 1;
}

static void scan_formatter_frame(struct scan *scan, const uint8_t *formatter_frame)
{
	for (unsigned int n = 0; n < FORMATTER_FRAME_SIZE / 2; n++) {
		uint8_t first = formatter_frame[2 * n],
			flag = formatter_frame[FORMATTER_FRAME_SIZE - 1] >> n & 1;
		bool is_id = first & 1;

		if (!is_id)
			scan_byte(scan, first | flag);
		else if (!flag)
			scan->id = first >> 1;
		if (2 * n + 1 < FORMATTER_FRAME_SIZE - 1)
			scan_byte(scan, formatter_frame[2 * n + 1]);
		if (is_id)
			scan->id = first >> 1;
	}
}

static int scan_capture(struct coresight *cs, struct scan *scan)
{
	bool formatted = !(cs->capture.flags & CORESIGHT_UNFORMATTED);
	uint8_t formatter_frame[FORMATTER_FRAME_SIZE];

	scan->wanted_id = coresight_trace_id(cs);
	scan->id = formatted ? 0 : scan->wanted_id;
	scan->bytes = scan->bytes_after_sync = scan->zeros = 0;
	scan->synced = false;
	while (cs->capture.size >= sizeof(formatter_frame)) {
		if (coresight_read(cs, formatter_frame, sizeof(formatter_frame)))
			return cs->failure.error;
		if (formatted)
			scan_formatter_frame(scan, formatter_frame);
		else
			for (unsigned int n = 0; n < sizeof(formatter_frame); n++)
				scan_byte(scan, formatter_frame[n]);
	}
	return 0;
}

static int expect(struct coresight *cs, bool condition, const char *problem)
{
	cs->unit = NULL;
	return condition ? 0 : coresight_fail(cs, CORESIGHT_ERR_NO_TRACE, problem);
}

static bool step(struct coresight *cs, const char *name, int error)
{
	coresight_print(cs, "selftest: %s: %s\n", name, error ? "FAILED" : "ok");
	return !error;
}

static bool check_path(struct coresight *cs)
{
	int error;

	coresight_begin(cs);
	if (!step(cs, "clocks", coresight_enable_clocks(cs)) ||
	    !step(cs, "source", coresight_open(cs, &cs->path->source)))
		return false;
	error = coresight_check_allowed(cs, CS_AUTH_TRACE);
	coresight_close(cs, &cs->path->source);
	if (!step(cs, "permission", error) || !step(cs, "sink", coresight_open_sink(cs)))
		return false;
	coresight_close(cs, &cs->path->sink);
	return true;
}

/* Announces links only: check_path() has announced the clocks, the source and the sink. */
static void announce_link(struct coresight *cs, const char *what, uintptr_t address)
{
	if (cs->unit && cs->unit != &cs->path->source && cs->unit != &cs->path->sink)
		coresight_announce(cs, what, address);
}

/* Nothing is printed in between, so that the trace holds little but the loop. */
static int trace_loop(struct coresight *cs, bool *started)
{
	*started = !coresight_start(cs);
	if (*started) {
		coresight_selftest_loop();
		coresight_stop(cs);
	}
	return cs->failure.error;
}

static bool check_trace(struct coresight *cs)
{
	struct scan scan;
	bool started;
	int error = trace_loop(cs, &started);

	return step(cs, "start", started ? 0 : error) && step(cs, "stop", error) &&
	       step(cs, "capture",
		    expect(cs, cs->capture.size,
			   "the buffer is empty; check the funnel ports and the trace clock")) &&
	       step(cs, "read", scan_capture(cs, &scan)) &&
	       step(cs, "trace ID", expect(cs, scan.bytes, "no byte has this source's ID")) &&
	       step(cs, "sync", expect(cs, scan.synced, "it has no synchronisation point")) &&
	       step(cs, "loop",
		    expect(cs, scan.bytes_after_sync >= LOOP_BYTES_MIN,
			   "it is too short for the loop"));
}

/* Bytewise and volatile, or the compiler would call memcpy(). */
static void swap_options(struct coresight *cs, struct coresight_options *other)
{
	volatile uint8_t *a = (uint8_t *)&cs->options, *b = (uint8_t *)other;

	for (size_t n = 0; n < sizeof(*other); n++) {
		uint8_t byte = a[n];

		a[n] = b[n];
		b[n] = byte;
	}
}

int coresight_selftest(struct coresight *cs)
{
	void (*announce)(struct coresight *, const char *, uintptr_t) = cs->announce;
	struct coresight_options options;
	bool passed, started;

	if (cs->state == CORESIGHT_BUSY)
		return CORESIGHT_ERR_BUSY;
	coresight_stop(cs);
	coresight_discard(cs);
	for (size_t n = 0; n < sizeof(options); n++)
		((volatile uint8_t *)&options)[n] = 0;
	swap_options(cs, &options);

	cs->announce = coresight_announce;
	passed = check_path(cs);
	cs->announce = announce_link;
	passed = passed && check_trace(cs);
	cs->announce = announce;
	/* The check consumed the first capture, so take another for the user to dump. */
	passed = passed && !trace_loop(cs, &started);
	swap_options(cs, &options);

	coresight_print(cs, "selftest: %s\n", passed ? "passed" : "failed");
	return cs->failure.error;
}
