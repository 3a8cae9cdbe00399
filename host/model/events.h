/*
 * What every kind of capture comes down to, and all that a view sees. Decoders report through
 * `struct events` and stacks.h; a view fills in a `struct event_sink`.
 */
#pragma once

#include "capture/log/console.h"
#include "decode/flow/flow.h"
#include "image/address_map.h"
#include "model/catalog.h"

enum cost_unit {
	UNIT_NONE, /* calls were only counted */
	UNIT_NANOSECONDS,
	UNIT_CYCLES,
	UNIT_INSTRUCTIONS,
	UNIT_TICKS, /* of a timestamp counter whose rate is unknown */
};

/* "ns", "cycles", "instructions", "ticks"; "calls" for UNIT_NONE. */
const char *cost_unit_name(enum cost_unit unit);

struct core;
struct stack_frame;
struct track;

/* Something is missing here. */
struct gap {
	const char *cause;       /* a string constant, such as "damaged line" */
	uint64_t line;           /* of the log; 0 if there is none */
	uint64_t lost;           /* how many of `lost_what`; 0 if unknown */
	const char *lost_what;   /* a string constant in the singular, such as "event" */
	const struct core *core; /* NULL if it is no single core's, or there are no stacks */
	bool reported;           /* the decoder's own summary tells the user */
};

enum mark_kind {
	MARK_POINT,
	MARK_BEGIN,
	MARK_END,
	MARK_TEXT, /* a line of console text; only with the pipeline's `places_text` */
};

struct mark {
	enum mark_kind kind;
	const char *name;
	const struct core *core;
};

/* The name of a frame that stands for calls whose entries were lost. */
#define UNKNOWN_FUNCTION "(unknown)"

struct crash_register {
	const char *name;
	uint64_t value;
};

struct crash {
	const char *reason;
	const struct crash_register *registers;
	size_t register_count;
	const struct function *function; /* where it happened; NULL if unknown */
	struct source_line at;
	/* The calls that were open, innermost first, and how many further in were not recorded. */
	const struct call *const *stack;
	size_t depth, missing;
	/* What the stack shows the task's innermost UNKNOWN_FUNCTION to be, or NULL. */
	const struct function *unknown_is;
	const struct core *core;
};

/* Instructions that one core ran, in order. Only instruction trace has them. */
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
};

/*
 * Any callback may be NULL. A negative result stops the run. What the callbacks are shown is
 * valid only during the call, except for what the catalog holds, tracks and cores.
 */
struct event_sink {
	void *ctx;
	/* Calls whose returns are unknown. `record` is the log's item for a single one, or NULL. */
	int (*counted)(void *ctx, const struct call *call, uint64_t count,
		       const struct console_item *record);
	/* Every frame that is entered is also left, inner ones first. */
	int (*enter)(void *ctx, struct stack_frame *frame);
	int (*leave)(void *ctx, struct stack_frame *frame);
	/* The core's current track has changed. */
	int (*switched)(void *ctx, const struct core *core);
	int (*executed)(void *ctx, const struct execution *execution);
	int (*gap)(void *ctx, const struct gap *gap);
	int (*mark)(void *ctx, const struct mark *mark);
	int (*crash)(void *ctx, const struct crash *crash);
	/* The log's ordinary text, its notices, and records too damaged to use. */
	int (*text)(void *ctx, const struct console_item *item);
	/*
	 * The view only adds frames up. Then one frame may stand for many calls, out of
	 * order and with times that mean nothing, which is much faster.
	 */
	bool totals_only;
};

#define SINK_CALL(sink, callback, ...) \
	((sink)->callback ? (sink)->callback((sink)->ctx, __VA_ARGS__) : 0)

/* The gaps of one cause. */
struct loss {
	struct gap first;
	uint64_t gaps, lost;
};

/* Starts zeroed, but for the first three members. One may serve several captures in turn. */
struct events {
	const struct event_sink *sink;
	struct catalog *catalog;
	struct diag *diag;
	const char *capture; /* its name, for messages */

	enum cost_unit unit;
	uint64_t calls, gaps;
	ARRAY(struct loss) losses;
};

void events_free(struct events *events);

/* Call before any cost is spent. It fails if costs in another unit came before. */
int events_set_unit(struct events *events, enum cost_unit unit);

static inline int events_count(struct events *events, const struct call *call, uint64_t count,
			       const struct console_item *record)
{
	events->calls += count;
	return SINK_CALL(events->sink, counted, call, count, record);
}

/* Where there are stacks, stacks_gap() also closes them. */
int events_gap(struct events *events, const struct gap *gap);

/* Gives one note for each cause of gaps. */
void events_note_losses(const struct events *events);
