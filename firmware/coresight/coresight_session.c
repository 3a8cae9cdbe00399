/* Starts and stops a whole path, in the order that loses nothing. */
#include "coresight_driver.h"

#define TIMESTAMP_CNTCR_EN (1u << 0)

static bool clock_is_on(const struct coresight_clock *clock)
{
	return clock->action == CORESIGHT_CLOCK_WRITE ||
	       (coresight_mmio_read32(clock->address) & clock->mask) == clock->value;
}

static int fail_at_clock(struct coresight *cs, const struct coresight_clock *clock, int error)
{
	cs->failure.detail = NULL;
	cs->failure.unit = clock->name;
	cs->failure.address = clock->address;
	return cs->failure.error = error;
}

static int enable_clock(struct coresight *cs, const struct coresight_clock *clock)
{
	uint32_t value = clock->value;

	if (cs->announce)
		cs->announce(cs, clock->name, clock->address);
	if (clock->action == CORESIGHT_CLOCK_SET)
		value |= coresight_mmio_read32(clock->address) & ~clock->mask;
	if (clock->action != CORESIGHT_CLOCK_EXPECT)
		coresight_mmio_write32(clock->address, value);
	for (unsigned int n = 0; n < CORESIGHT_POLL_LIMIT; n++) {
		coresight_barrier();
		if (clock_is_on(clock))
			return 0;
	}
	return fail_at_clock(cs, clock, CORESIGHT_ERR_CLOCK);
}

int coresight_enable_clocks(struct coresight *cs)
{
	const struct coresight_clock *clock = cs->path->clocks;

	for (size_t left = cs->path->clock_count; left && !cs->failure.error; left--)
		enable_clock(cs, clock++);
	return cs->failure.error;
}

/* The generator is left running, since other software may count on it too. */
static void start_timestamps(struct coresight *cs)
{
	uintptr_t control = cs->path->timestamp_generator;

	if (!(cs->options.flags & CORESIGHT_TIMESTAMPS) || !control)
		return;
	if (cs->announce)
		cs->announce(cs, "timestamp generator", control);
	coresight_mmio_write32(control, coresight_mmio_read32(control) | TIMESTAMP_CNTCR_EN);
}

/*
 * pyOCD and probe-rs clear DEMCR.TRCENA as they disconnect. The units may hang the bus while their
 * clocks are off, so this turns them on again before they are stopped.
 */
static void restore_clocks(struct coresight *cs)
{
	const struct coresight_clock *clock = cs->path->clocks;
	size_t left = cs->path->clock_count;

	while (left && clock_is_on(clock)) {
		left--;
		clock++;
	}
	if (left && !coresight_enable_clocks(cs))
		fail_at_clock(cs, clock, CORESIGHT_ERR_CLOCK_LOST);
}

int coresight_check_options(struct coresight *cs)
{
	static const char *const names[] = { "cycle counts", "timestamps", "branch broadcast",
					     "a return stack" };
	uint32_t missing = cs->options.flags & ~cs->source.abilities;

	for (unsigned int n = 0; n < CORESIGHT_COUNT(names); n++)
		if (missing & 1u << n)
			coresight_fail(cs, CORESIGHT_ERR_OPTION, names[n]);
	for (unsigned int n = 0; n < cs->options.range_count; n++)
		if (n == CORESIGHT_RANGES_MAX ||
		    cs->options.ranges[n].start >= cs->options.ranges[n].end)
			return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT,
					      "an address range is empty, or one too many");
	coresight_check_allowed(cs, CS_AUTH_TRACE);
	return coresight_require(cs, "address comparator pairs", cs->options.range_count,
				 cs->source.address_pairs);
}

/* With four sync points in a buffer, a wrap loses at most a quarter of it. */
unsigned int coresight_sync_order(const struct coresight *cs, unsigned int maximum)
{
	while (maximum > 8 && (size_t)4 << maximum > cs->capture.capacity)
		maximum--;
	return maximum;
}

static int start_unit(struct coresight *cs, const struct coresight_unit *unit)
{
	coresight_enter(cs, unit);
	unit->driver->start(cs);
	coresight_leave(cs);
	return cs->failure.error;
}

static void stop_unit(struct coresight *cs, const struct coresight_unit *unit)
{
	coresight_enter(cs, unit);
	if (unit->driver->stop)
		unit->driver->stop(cs);
	coresight_leave(cs);
}

/* A CTI is programmed only to stop when full, since a debugger is likely to be using it. */
static bool is_needed(const struct coresight *cs, const struct coresight_unit *link)
{
	return link->driver->types[0] != CS_TYPE_CTI ||
	       cs->capture.flags & CORESIGHT_STOP_WHEN_FULL;
}

static void close_links(struct coresight *cs, size_t first)
{
	for (; first < cs->path->link_count; first++)
		if (is_needed(cs, &cs->path->links[first]))
			coresight_close(cs, &cs->path->links[first]);
}

/*
 * Starts the links, from the sink back to the source. Returns the index of the first that is open.
 */
static size_t start_links(struct coresight *cs)
{
	size_t first = cs->path->link_count;

	for (; first && !cs->failure.error; first--) {
		const struct coresight_unit *link = &cs->path->links[first - 1];

		if (!is_needed(cs, link))
			continue;
		if (coresight_open(cs, link))
			break;
		start_unit(cs, link);
	}
	return first;
}

/* Starts the sink, the links and then the source, which the caller has opened. */
static void start_path(struct coresight *cs)
{
	const struct coresight_path *path = cs->path;
	size_t first_link;

	if (coresight_check_options(cs) || coresight_open_sink(cs))
		return;
	start_timestamps(cs);
	start_unit(cs, &path->sink);
	first_link = start_links(cs);
	if (cs->probed)
		cs->probed(cs);
	if (!cs->failure.error && !start_unit(cs, &path->source)) {
		if (!(cs->capture.flags & CORESIGHT_STOP_WHEN_FULL) || !path->sink.driver->armed)
			return;
		cs->unit = &path->sink;
		if (!path->sink.driver->armed(cs))
			return;
		stop_unit(cs, &path->source);
	}
	close_links(cs, first_link);
	coresight_close(cs, &path->sink);
}

int coresight_start(struct coresight *cs)
{
	if (cs->state == CORESIGHT_RUNNING)
		return 0;
	if (cs->state == CORESIGHT_BUSY)
		return CORESIGHT_ERR_BUSY;
	coresight_discard(cs);
	coresight_begin(cs);
	cs->state = CORESIGHT_BUSY;
	cs->capture.flags = cs->options.flags;
	if (!coresight_enable_clocks(cs) && !coresight_open(cs, &cs->path->source)) {
		start_path(cs);
		if (cs->failure.error)
			coresight_close(cs, &cs->path->source);
	}
	cs->starts += !cs->failure.error;
	cs->state = cs->failure.error ? CORESIGHT_IDLE : CORESIGHT_RUNNING;
	return cs->failure.error;
}

int coresight_stop(struct coresight *cs)
{
	if (cs->state != CORESIGHT_RUNNING)
		return cs->state == CORESIGHT_BUSY ? CORESIGHT_ERR_BUSY : 0;
	coresight_begin(cs);
	cs->state = CORESIGHT_BUSY;
	restore_clocks(cs);
	stop_unit(cs, &cs->path->source);
	stop_unit(cs, &cs->path->sink);
	cs->capture.unflushed = cs->failure.error;
	if (cs->capture.flags & CORESIGHT_STOP_WHEN_FULL && cs->capture.wrapped)
		coresight_fail(cs, CORESIGHT_ERR_NO_TRIGGER, NULL);
	close_links(cs, 0);
	coresight_close(cs, &cs->path->source);
	cs->state = CORESIGHT_STOPPED;
	return cs->failure.error;
}

void coresight_discard(struct coresight *cs)
{
	if (cs->state != CORESIGHT_STOPPED)
		return;
	coresight_close(cs, &cs->path->sink);
	cs->state = CORESIGHT_IDLE;
}

size_t coresight_level(struct coresight *cs)
{
	if (cs->state == CORESIGHT_RUNNING) {
		cs->unit = &cs->path->sink;
		cs->unit->driver->measure(cs);
	} else if (cs->state != CORESIGHT_STOPPED) {
		return 0;
	}
	return cs->capture.size;
}
