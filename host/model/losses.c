#include "model/losses.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
	const char *text;
	bool in_trace, in_samples;
} causes[GAP_CAUSE_COUNT] = {
	[GAP_UNSYNCED] = { "no sync point yet", .in_trace = true },
	[GAP_WRAPPED] = { "buffer wrapped", .in_trace = true },
	[GAP_DAMAGED] = { "capture damaged", .in_trace = true },
	[GAP_OVERFLOW] = { "trace unit overflow", .in_trace = true },
	[GAP_BAD_PACKET] = { "bad packet", .in_trace = true },
	[GAP_CUT_OFF] = { "packet cut off", .in_trace = true },
	[GAP_NO_IMAGE] = { "address outside every image", .in_trace = true },
	[GAP_MISMATCH] = { "image contradicts the trace", .in_trace = true },
	[GAP_UNSUPPORTED] = { "code that cannot be followed", .in_trace = true },
	[GAP_RETURN_UNKNOWN] = { "return to a call that was not seen", .in_trace = true },
	[GAP_WHILE_HALTED] = { "trace while the core was halted", .in_trace = true },
	[GAP_STACK_TOO_DEEP].text = "a call stack too deep to follow; its calls are only counted",
	[GAP_STACK_RESTARTED].text = "a call stack too deep to follow, started afresh",
	[GAP_RECORD_CUT_OFF].text = "cut-off record, not counted",
	[GAP_RECORD_IN_DOUBT].text = "record in doubt: its caller is no call site in the ELF",
	[GAP_RECORDS_FOLDED].text = "syslog folded more repeats of a record than can be expanded",
	[GAP_RECORDS_DROPPED].text = "the firmware dropped records",
	[GAP_NOTICE_DAMAGED].text = "damaged ~fwtrace line, ignored",
	[GAP_HOOK_DAMAGED].text =
		"damaged hook= address; the load offset is taken from the records",
	[GAP_NOTICE_TOO_NEW].text = "~fwtrace line of a newer version, ignored",
	[GAP_LINES_MISSING].text = "lines are damaged or missing",
	[GAP_LINE_FOREIGN].text =
		"a line has an earlier line's number but other content: a second board, or a reboot whose start is missing",
	[GAP_REPEAT_IN_DOUBT].text =
		"lines were skipped as repeats, but may be a reboot whose start is missing",
	[GAP_DUMP_UNREADABLE].text = "damaged lines of a dump that could not be read",
	[GAP_LINE_MALFORMED].text = "malformed records, ignored",
	[GAP_LINE_TOO_NEW].text = "records of a newer version, ignored",
	[GAP_LOG_STARTS_LATE].text = "the log starts after the trace did",
	[GAP_LOG_ENDS_EARLY].text = "the log ends before the firmware had sent all its records",
	[GAP_RING_FULL].text = "the ring was full, and the firmware dropped events",
	[GAP_BETWEEN_DUMPS].text =
		"trace is lost between two dumps: the buffer wrapped before it was emptied, or a dump is missing",
	[GAP_RING_WRAPPED].text = "the ring wrapped, and older events were overwritten",
	[GAP_COUNT_TABLE_FULL].text =
		"the firmware's table was full (raise CONFIG_TRACE_COUNT_ARCS)",
	[GAP_SAMPLES_DROPPED] = { "the firmware could not send its samples fast enough, so busy times may lack their share (lower CONFIG_TRACE_SAMPLE_HZ)",
				  .in_samples = true },
	[GAP_SAMPLE_LINES_MISSING] = { "lines of samples are damaged or missing",
				       .in_samples = true },
	[GAP_SAMPLES_START_LATE] = { "the log starts after the sampler did", .in_samples = true },
};

const char *gap_cause_text(enum gap_cause cause)
{
	return causes[cause].text;
}

const char *gap_cause_noun(enum gap_cause cause)
{
	return causes[cause].in_samples ? "sample" : "call";
}

bool gap_cause_is_in_trace(enum gap_cause cause)
{
	return causes[cause].in_trace;
}

static void add_loss(struct losses *losses, enum gap_cause cause, struct loss more)
{
	struct loss *loss = &losses->of[cause];

	if (!loss->gaps) {
		losses->causes[losses->cause_count++] = cause;
		loss->first_line = more.first_line;
	}
	loss->gaps += more.gaps;
	loss->calls_lost += more.calls_lost;
}

bool gap_cause_hides_callers(enum gap_cause cause)
{
	return cause != GAP_CUT_OFF && cause != GAP_LOG_ENDS_EARLY && cause != GAP_STACK_TOO_DEEP;
}

void losses_add(struct losses *losses, struct gap gap)
{
	add_loss(losses, gap.cause, (struct loss){ 1, gap.calls_lost, gap.line });
}

void losses_merge(struct losses *losses, const struct losses *later)
{
	for (size_t i = 0; i < later->cause_count; i++)
		add_loss(losses, later->causes[i], later->of[later->causes[i]]);
}

uint64_t losses_gap_count(const struct losses *losses)
{
	uint64_t count = 0;

	for (size_t i = 0; i < losses->cause_count; i++)
		count += losses->of[losses->causes[i]].gaps;
	return count;
}

bool gap_cause_loses_data(enum gap_cause cause)
{
	return cause != GAP_STACK_TOO_DEEP && cause != GAP_STACK_RESTARTED &&
	       cause != GAP_HOOK_DAMAGED;
}

uint64_t losses_data_gap_count(const struct losses *losses)
{
	uint64_t count = 0;

	for (size_t i = 0; i < losses->cause_count; i++)
		if (gap_cause_loses_data(losses->causes[i]))
			count += losses->of[losses->causes[i]].gaps;
	return count;
}

uint64_t losses_edge_gap_count(const struct losses *losses)
{
	static const enum gap_cause edges[] = {
		GAP_UNSYNCED, GAP_WRAPPED,        GAP_CUT_OFF,
		GAP_NO_IMAGE, GAP_RETURN_UNKNOWN, GAP_RING_WRAPPED
	};
	uint64_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
		count += losses->of[edges[i]].gaps;
	return count;
}

void losses_note(const struct losses *losses, const char *capture, struct diag *diag)
{
	for (size_t i = 0; i < losses->cause_count; i++) {
		enum gap_cause cause = losses->causes[i];
		const struct loss *loss = &losses->of[cause];
		char place[40] = "", others[64] = "", lost[64] = "";

		if (gap_cause_is_in_trace(cause))
			continue;
		if (loss->first_line)
			snprintf(place, sizeof(place), "line %" PRIu64 ": ", loss->first_line);
		if (loss->gaps > 1)
			snprintf(others, sizeof(others), ", and %" PRIu64 " more time%s",
				 loss->gaps - 1, plural(loss->gaps - 1));
		if (loss->calls_lost)
			snprintf(lost, sizeof(lost), "; %" PRIu64 " %s%s lost", loss->calls_lost,
				 gap_cause_noun(cause), plural(loss->calls_lost));
		diag_summary(diag, "%s: %s%s%s%s", capture, place, gap_cause_text(cause), others,
			     lost);
	}
}
