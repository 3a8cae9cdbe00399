/*
 * What every kind of capture comes down to, and all that a view sees. Decoders report through
 * `struct events` and stacks.h; a view fills in a `struct event_sink`.
 */
#pragma once

#include "image/address_map.h"
#include "model/catalog.h"
#include "model/instruction_trace.h"
#include "model/kernel.h"

enum cost_unit {
	UNIT_NONE, /* calls were only counted */
	UNIT_NANOSECONDS,
	UNIT_CYCLES,
	UNIT_INSTRUCTIONS,
	UNIT_TICKS,   /* of a timestamp counter whose rate is unknown */
	UNIT_SAMPLES, /* they stand for time, but give no call and no duration */
};

/* "ns", "cycles", "instructions", "ticks", "samples"; "calls" for UNIT_NONE. */
const char *cost_unit_name(enum cost_unit unit);

struct core;
struct stack_frame;

/* Bytes of a console log, as they stand in it. */
struct log_text {
	const char *bytes;
	size_t size;
	size_t ending_size; /* of the line ending that belongs to a record, at the end of `bytes` */
	bool from_tracer;   /* a record or a notice, and not the firmware's own text */
	bool unselected;    /* not known to come from a call that the filters select */
};

/* A runtime has started: the chip was reset, or the next boot stage took over. */
struct boot {
	uint64_t number; /* in the capture, from 1 */
};

/* Time on the board's clock in which nothing was traced. It ends now, as a boot stage starts. */
struct untraced {
	uint64_t duration; /* 0 if unknown, because the stage's first events are lost */
	bool since_reset;  /* the stage begins a boot; else the time is between two stages */
};

enum mark_kind {
	MARK_INSTANT,
	MARK_BEGIN,
	MARK_END,
};

struct mark {
	enum mark_kind kind;
	const char *name;
};

struct crash_register {
	const char *name;
	uint64_t value;
};

/* One task at the time of a crash. Its tracks are the decoder's own, even behind a filter. */
struct crash_task {
	const struct track *track;
	enum {
		CRASH_TASK_UNKNOWN,
		CRASH_TASK_READY,
		CRASH_TASK_BLOCKED,
	} state;
	/* If it is blocked. Each pointer is NULL if it is unknown, or does not apply. */
	enum wait_kind wait;
	const struct kernel_object *object;
	const struct track *holder;      /* of that mutex */
	const struct function *function; /* which called the kernel */
	struct source_line at;
	/* As in struct crash, and how many calls further out were left out. Empty if it was
	 * running. */
	const struct call *const *stack;
	size_t depth, missing, missing_outer;
};

struct crash {
	const char *reason;
	const struct crash_register *registers;
	size_t register_count;
	const struct function *function; /* where it happened; NULL if unknown */
	struct source_line at;
	/* The backtrace, innermost call first, and how many calls further in were not recorded. */
	const struct call *const *stack;
	size_t depth, missing;
	/* Which function the backtrace shows the task's innermost unknown frame to be, or NULL. */
	const struct function *unknown_function;
	const struct track *task; /* that was running or interrupted; NULL with no RTOS */
	const struct crash_task *tasks;
	size_t task_count, missing_tasks;
};

/* Where a sample found the PC, at link time. Its stack frames are open. */
struct pc_sample {
	struct program *program;
	uint64_t address;
};

enum point_kind {
	POINT_GAP,
	POINT_MARK,
	POINT_CRASH,
	POINT_BOOT,
	POINT_UNTRACED,
	POINT_KERNEL,
	POINT_SAMPLE,
	/*
	 * With no core: any piece of the log but a record that was used, in the order of the log.
	 * With a core: one whole line without its ending, at the time when that core printed it.
	 */
	POINT_TEXT,
};

/* An event that has no duration. Filters forward every kind, and views ignore unknown ones. */
struct point {
	enum point_kind kind;
	const struct core *core; /* its `now` is the event's time; NULL if it is no single core's */
	union {
		struct gap gap;
		struct mark mark;
		struct crash crash;
		struct boot boot;
		struct untraced untraced;
		struct kernel_event kernel;
		struct pc_sample sample;
		struct log_text text;
	};
};

/* Instructions that one core ran, in order. A PC sample is one instruction that costs 1. */
struct execution {
	/* At run-time addresses. Unless the unit is instructions, `cycles` is each one's cost. */
	const struct instruction_range *ranges;
	size_t count;
	const struct address_map *images; /* valid until the next call with another pointer */
	const struct core *core;
	/* Whether the first follows the core's last range, with no gap or exception between. */
	bool continues;
	/* Whether tracing has just begun, or come back after a gap or a pause. */
	bool starts_window;
	/* Cost that does not fit in `cycles`. A range that has any comes alone. */
	uint64_t extra_cost;
};

/* The firmware's sums for some calls of one function that a threshold hid, in nanoseconds. */
struct short_calls {
	const struct function *function;
	uint64_t count;
	/* To add to its costs. `self` also takes away the short calls that its long calls made. */
	double total, self;
};

/*
 * Any callback may be NULL. A negative result stops the run. What the callbacks are shown is
 * valid only during the call, except for what the catalog holds, tracks and cores.
 */
struct event_sink {
	void *ctx;
	/* Calls whose returns are unknown. `record` is a single call's text record, or NULL. */
	int (*counted)(void *ctx, const struct call *call, uint64_t count,
		       const struct log_text *record);
	/* Every stack frame that is entered is also left, inner ones first. */
	int (*enter)(void *ctx, const struct stack_frame *frame);
	int (*leave)(void *ctx, const struct stack_frame *frame);
	/* The core's current track has changed. */
	int (*switched)(void *ctx, const struct core *core);
	/* Tracing stops on the core, for now or for good. Its open frames are left after this. */
	int (*broken)(void *ctx, const struct core *core);
	int (*executed)(void *ctx, const struct execution *execution);
	int (*point)(void *ctx, const struct point *point);
	/* They have no time and no caller, so no filter passes them on. */
	int (*short_calls)(void *ctx, const struct short_calls *calls);
	/*
	 * The view only adds frames up. Then one frame may stand for many calls, out of
	 * order and with times that mean nothing, which is much faster.
	 */
	bool totals_only;
	/* Wants a text record although its caller is in doubt, as it makes no arc of it. */
	bool takes_doubted_records;
	/* A crash is a result even among samples that the view has no use for. */
	bool shows_crashes;
};

#define SINK_CALL(sink, callback, ...) \
	((sink)->callback ? (sink)->callback((sink)->ctx, __VA_ARGS__) : 0)

/* The firmware kept only calls that took at least `ns`: the highest value, if it changed. */
struct threshold {
	uint32_t ns;
	uint64_t hidden_calls;
	uint64_t summed_calls; /* those of them that came as struct short_calls */
};

/* Where decoders send their events. One may serve several captures in turn. */
struct events {
	const struct event_sink *sink;
	struct catalog *catalog;
	struct diag *diag;

	enum cost_unit unit;
	uint64_t calls;        /* in all captures */
	uint64_t samples;      /* likewise, before any filter */
	uint64_t earlier_gaps; /* in those before the current one */
	bool stacks_were_cut;  /* by a gap or a pause, after which the callers were not known */

	uint64_t cut_stacks;    /* samples whose callers could not all be found */
	bool calls_were_hidden; /* by a threshold, in any capture */

	uint64_t stage_runs; /* changes whenever a stage starts, and with each capture */

	/* The current capture. */
	const struct program *stage; /* the one that is running; NULL before the first notice */
	const char *capture;         /* its name, for messages */
	uint64_t boots;
	struct losses losses;
	struct threshold threshold;
	struct {
		bool too_few_stacks, no_rate, unmeasured_hooks;
	} warned; /* notes that are given once */
};

void events_begin_capture(struct events *events, const char *name);

/* Gives a note about the capture, unless `*was_given`, a member of `warned`, says that it was. */
void events_note_once(struct events *events, bool *was_given, const char *text);

void events_begin_stage(struct events *events, const struct program *stage);

/* The stage that a function is running in. Where no notice says, each image counts as one. */
static inline const struct program *events_stage_of(const struct events *events,
						    const struct function *function)
{
	return events->stage ? events->stage : function->program;
}

/* Call before any cost is spent. It fails if costs in another unit came before. */
int events_set_unit(struct events *events, enum cost_unit unit);

static inline int events_count(struct events *events, const struct call *call, uint64_t count,
			       const struct log_text *record)
{
	events->calls += count;
	return SINK_CALL(events->sink, counted, call, count, record);
}

static inline int events_point(const struct events *events, const struct point *point)
{
	return SINK_CALL(events->sink, point, point);
}

/* Enters a gap in the ledger, and passes it on. It closes no stack frame. `core` may be NULL. */
int events_gap(struct events *events, const struct core *core, struct gap gap);

/* Says what a threshold hid in this capture, if one was on. */
void events_note_threshold(const struct events *events);

#define HOW_TO_RECORD_TIME "CONFIG_TRACE_RING=y or CONFIG_TRACE_ETM=y records it"

/* These fail because `needed_by`, a view or an option, needs what the capture does not have. */
int fail_without_order(const struct events *events, const char *needed_by);
int fail_without_time(const struct events *events, const char *needed_by);
int fail_with_only_samples(const struct events *events, const char *needed_by);
