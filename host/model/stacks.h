/*
 * Keeps a call stack for each task and interrupt of each core, and works out what each call
 * cost. A decoder says what happened, in order for each core; views get balanced frames.
 */
#pragma once

#include "model/events.h"

/* Calls deeper than this are counted, and their cost goes to the deepest frame. */
#define STACK_DEPTH_MAX       10000
#define CORES_MAX             256
#define TRACKS_MAX            4096
#define INTERRUPT_NESTING_MAX 256

/* How long calls took, of those whose entry and return were both seen. */
struct durations {
	uint64_t count, sum, shortest, longest;
};

static inline void durations_merge(struct durations *into, struct durations more)
{
	if (!more.count)
		return;
	into->shortest = into->count ? MIN(into->shortest, more.shortest) : more.shortest;
	into->longest = MAX(into->longest, more.longest);
	into->count += more.count;
	into->sum += more.sum;
}

static inline void durations_add(struct durations *into, uint64_t duration)
{
	durations_merge(into, (struct durations){ 1, duration, duration, duration });
}

/* One activation of a function. Its parent is the frame before it in memory. */
struct stack_frame {
	struct function *function;
	/* NULL if the function was already running when the trace began or came back. */
	const struct call *call;
	/* With no `call`: a call that was counted earlier and that this frame continues, or NULL.
	 */
	const struct call *resumed;
	uint64_t calls; /* 1 with a `call`, else 0. A totals_only sink may be given more than 1 */
	struct track *track;
	unsigned int depth; /* 0 at the root */
	bool recursive; /* an outer frame is the same function, and its total covers this one's */
	bool inlined;   /* inlined code in instruction trace: one call may take several frames */
	uint64_t start; /* the core's time */

	/* Set on leaving. Costs leave out interrupts, other tasks and the tracer's own work. */
	bool returned; /* false if a gap, a longjmp or the end of the capture closed it */
	uint64_t end, self, total;
	const struct durations *durations; /* as given to stacks_close(); use frame_durations() */

	uint64_t spent_before; /* the track's `spent` at entry */
	uint64_t spent_in_children;
};

/* The durations of the complete calls that a frame stands for. Valid when it is being left. */
static inline struct durations frame_durations(const struct stack_frame *frame)
{
	if (frame->durations)
		return *frame->durations;
	return (struct durations){ frame->call && frame->returned && !frame->inlined, frame->total,
				   frame->total, frame->total };
}

enum track_kind {
	TRACK_TASK,
	TRACK_INTERRUPT,
};

struct track {
	uint32_t id; /* dense */
	enum track_kind kind;
	uint64_t key;
	char *name;
	struct core *core; /* where it runs, or last ran */
	ARRAY(struct stack_frame) frames;
	uint64_t spent; /* its cost so far, including any outside a frame */

	uint64_t too_deep;      /* open calls past STACK_DEPTH_MAX, which have no frame */
	ARRAY(uint32_t) active; /* open frames, by function ID */
};

struct core {
	unsigned int number;
	uint64_t now; /* in the unit of cost; never goes back */
	struct track *current;
	/* What the current track has interrupted, outermost first. */
	ARRAY(struct track *) interrupted;
	struct stacks *stacks;
	/* No task moves to or from this core. Set it if the cores' events are not in time order. */
	bool keeps_its_tasks;
	bool lost_its_frames; /* stacks_break() has closed some */
};

/*
 * What one layer keeps for each open stack frame, by track ID and depth. Reserve a frame's item
 * when it is entered, and set it: it still holds the value of the last frame at that depth.
 */
#define FRAME_DATA(type)        ARRAY(ARRAY(type))
#define frame_data(data, frame) (&(data)->items[(frame)->track->id].items[(frame)->depth])
/* False if memory ran out. */
#define frame_data_reserve(data, frame)                                 \
	(likely(array_reserve(data, (size_t)(frame)->track->id + 1)) && \
	 likely(array_reserve(&(data)->items[(frame)->track->id], (size_t)(frame)->depth + 1)))
#define frame_data_free(data)                                       \
	do {                                                        \
		for (size_t id_ = 0; id_ < (data)->capacity; id_++) \
			free((data)->items[id_].items);             \
		free((data)->items);                                \
	} while (0)

struct stacks {
	struct events *events;
	uint32_t first_track_id; /* keeps IDs apart where two sets of stacks feed one sink */
	ARRAY(struct core *) cores;
	ARRAY(struct track *) tracks;
	ARRAY(struct kernel_object *) objects;
};

/* The key of the task that each core starts in, which is called "main". */
#define TASK_MAIN 0

void stacks_free(struct stacks *stacks);
int stacks_core(struct stacks *stacks, unsigned int number, struct core **core);

/* The innermost open frame, or NULL. It moves when another is entered. */
static inline struct stack_frame *stacks_top(const struct core *core)
{
	const struct track *track = core->current;

	return track->frames.count ? &track->frames.items[track->frames.count - 1] : NULL;
}

/* Names a frame that stands for calls whose entries were lost, as when a ring wraps. */
#define UNKNOWN_FUNCTION "(unknown)"

static inline bool frame_is_unknown(const struct stack_frame *frame)
{
	return !frame->call && !strcmp(frame->function->name, UNKNOWN_FUNCTION);
}

/* The open frame that a POINT_CRASH's `unknown_function` names, or NULL. */
const struct stack_frame *crash_unknown_frame(const struct point *crash);

/*
 * Text records whose caller is not on the stack (a library that calls back, an interrupt, the
 * first call after a gap) cannot be joined to it. They go to a track that has no name.
 */
static inline bool track_is_detached(const struct track *track)
{
	return !track->name[0];
}

/* Time passes and is charged to the innermost frame. */
static inline void stacks_spend(struct core *core, uint64_t cost)
{
	core->now += cost;
	core->current->spent += cost;
}

/* Time passes and is charged to nobody. */
static inline void stacks_skip(struct core *core, uint64_t elapsed)
{
	core->now += elapsed;
}

int stacks_enter(struct core *core, const struct call *call);
/* Opens a frame for a function whose call was not seen. It is not counted as a call. */
int stacks_assume(struct core *core, struct function *function);
/* Opens a frame that continues a call which was counted earlier. */
int stacks_reenter(struct core *core, const struct call *call);
/* Enters inlined code, counting `calls`: with 0 it continues a call that was counted earlier. */
int stacks_enter_inlined(struct core *core, const struct call *call, uint64_t calls);
/* Opens one frame for several calls, which only a totals_only sink accepts. */
int stacks_enter_many(struct core *core, const struct call *call, uint64_t calls);
/* The innermost function returns. With no open frame nothing happens. */
int stacks_leave(struct core *core);
/*
 * Closes a track's innermost frame, which must exist. If the frame is not exactly one call,
 * `durations` gives those of the calls that it stands for; otherwise pass NULL.
 */
int stacks_close(struct track *track, bool returned, const struct durations *durations);
/* Closes frames that never returned, until `depth` are left. */
int stacks_unwind(struct core *core, size_t depth);

/* Moves to that interrupt's track, until stacks_resume(). `name` is copied. */
int stacks_interrupt(struct core *core, uint64_t number, const char *name);
/* Closes what the interrupt left open, and goes back. Outside an interrupt nothing happens. */
int stacks_resume(struct core *core);
/*
 * Changes the task; inside an interrupt, the one that will be resumed. A task other than
 * TASK_MAIN may move between cores, but see `keeps_its_tasks`. `name` may be NULL; a later one
 * renames the task.
 */
int stacks_switch_task(struct core *core, uint64_t key, const char *name);

/* Finds, adds or renames a task as stacks_switch_task() does, but does not switch to it. */
int stacks_task(struct core *core, uint64_t key, const char *name, const struct track **task);
/*
 * Finds or adds the object with that key and kind. OBJECT_UNKNOWN matches the newest of any kind.
 * `name` may be NULL; it is copied, and a later one renames the object.
 */
int stacks_object(struct stacks *stacks, uint64_t key, enum object_kind kind, const char *name,
		  const struct kernel_object **found);
/* Reports what the core's current track does now. */
int stacks_kernel_event(const struct core *core, struct kernel_event event);

/* Closes all that is open on a core and leaves its interrupts: nothing is joined across this. */
int stacks_break(struct core *core);
/* Breaks every core and returns it to TASK_MAIN: at a new boot, and at the end of a capture. */
int stacks_finish(struct stacks *stacks);
