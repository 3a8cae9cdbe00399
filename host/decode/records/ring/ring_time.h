/*
 * Turns a ring's ticks into time: what is charged to functions, what is the tracer's own, and where
 * a stage lies on the board's clock. What runs for every event is inline.
 */
#pragma once

#include "decode/records/ring/ring.h"

static inline double ns_per_tick_of(const uint32_t *fields)
{
	return fields[FWTRACE_WIRE_FIELD_RATE] ? 1e9 / fields[FWTRACE_WIRE_FIELD_RATE] : 0;
}

/* Takes the whole nanoseconds out of a sum, and leaves the fraction for next time. */
static inline uint64_t take_whole(double *ns)
{
	uint64_t whole = *ns > 0 ? (uint64_t)MIN(*ns, 0x1p62) : 0;

	*ns -= (double)whole;
	return whole;
}

/* Whether the running code is sending the ring. Handlers and tasks that interrupt it are not. */
static inline bool is_sending(const struct ring *ring)
{
	return ring->sender_depth && ring->sender_depth == ring->replay.depth + 1;
}

/* Advances the core's time without charging it to any function. */
static inline void skip_time(struct ring *ring, double ns)
{
	ring->unskipped_ns += ns;
	stacks_skip(ring->replay.core, take_whole(&ring->unskipped_ns));
}

/* What ends an interval between two events. */
enum interval_end {
	AT_NOTE,
	AT_ENTRY,
	AT_EXIT,
};

static inline double hook_cost_ns(const struct ring *ring, enum fwtrace_wire_field field)
{
	return ring->fields[field] * ring->ns_per_tick / FWTRACE_WIRE_COST_SCALE;
}

/*
 * Adds an interval to the innermost call, and returns how much to charge to it now.
 *
 * The hooks' costs are those of a call with no callees. Between two entries the hooks take longer,
 * and between two exits less by as much, or the other way round. Only a call's sum is right, so
 * its stack frame holds back up to the cost of a hook, of either sign, until it returns.
 */
static inline uint64_t settle_interval(struct ring *ring, double ns, enum interval_end end)
{
	struct replay_frame *frame = replay_innermost(&ring->replay);
	double enter_ns = hook_cost_ns(ring, FWTRACE_WIRE_FIELD_ENTER_COST);
	double exit_ns = hook_cost_ns(ring, FWTRACE_WIRE_FIELD_EXIT_COST);
	double call_ns = enter_ns + exit_ns;
	/* A coarse clock can read a tick too few now, and one too many later. */
	double least = -ring->ns_per_tick;

	ns -= end == AT_ENTRY ? enter_ns : end == AT_EXIT ? exit_ns : 0;
	/* Version 1 holds nothing back, so that its times stay as released. */
	if (!frame || ring->version == FWTRACE_WIRE_PACKED_VERSION) {
		ns += ring->unspent_ns;
	} else if (end == AT_NOTE) {
		ns += ring->unspent_ns;
		least -= call_ns;
	} else {
		ns += MAX(ring->unspent_ns + (double)frame->held_ns, least - call_ns);
		frame->held_ns = end == AT_ENTRY ? (int64_t)MIN(MAX(ns, -call_ns), exit_ns) : 0;
		ns -= (double)frame->held_ns;
		least -= end == AT_EXIT ? call_ns : 0; /* the caller makes up for it */
	}
	ring->unspent_ns = MAX(ns, least);
	return take_whole(&ring->unspent_ns);
}

/* Advances the core's time to the next event. */
static inline void pass_time(struct ring *ring, uint32_t ticks, enum interval_end end)
{
	double ns = (double)(ring->pending_ticks + ticks) * ring->ns_per_tick;
	double tracer_ns = (double)ring->tracer_ticks * ring->ns_per_tick;
	uint64_t spent = 0;

	ring->pending_ticks = ring->tracer_ticks = 0;
	ring->ticks += ticks;
	if (!is_sending(ring) && !ring->share_is_unknown) {
		spent = settle_interval(ring, ns - tracer_ns, end);
		stacks_spend(ring->replay.core, spent);
	}
	ring->share_is_unknown = false;
	skip_time(ring, ns - (double)spent);
}

/* Puts a core's first line at its true time. True, with the time before it, if a stage begins. */
bool ring_time_start(struct ring *ring, const struct ring_line *line, struct untraced *untraced);
void ring_time_end_stage(struct ring *ring);
