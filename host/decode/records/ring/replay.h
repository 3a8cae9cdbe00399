/*
 * Plays one core's entries, exits and switches into the call stacks. The firmware has one stack
 * for a task and the handlers above it, and says only how deep that is; here each has a track.
 */
#pragma once

#include "decode/records/resolver.h"
#include "model/stacks.h"

/* A call's "level" is its position on a stack as the firmware counts, from 1 at the outermost. */
struct replay_frame {
	uint32_t level; /* within its track */
	enum {
		REPLAY_CALL,
		REPLAY_HANDLER, /* its return ends an interrupt */
		REPLAY_UNKNOWN, /* stands for one or more calls whose entries were lost */
	} kind;
	int64_t held_ns; /* its own time that is not charged yet: see settle_interval() */
};

struct replay_track {
	/* Exceeds the number of open frames until the firmware notices a longjmp. */
	uint32_t depth;
	ARRAY(struct replay_frame) frames; /* parallel to the track's stack frames */
};

struct replay {
	struct core *core;
	struct resolver *resolver;
	uint32_t depth;                    /* of the firmware's stack */
	uint32_t handlers;                 /* how much of that is on interrupt tracks */
	ARRAY(struct replay_track) tracks; /* by track ID */
};

/* NULL if the ring has no call open on the current track. */
static inline struct replay_frame *replay_innermost(const struct replay *replay)
{
	const struct track *track = replay->core->current;
	size_t count = track->frames.count;

	if (unlikely(!count || track->id >= replay->tracks.capacity ||
		     count > replay->tracks.items[track->id].frames.capacity))
		return NULL;
	return &replay->tracks.items[track->id].frames.items[count - 1];
}

void replay_free(struct replay *replay);

int replay_enter(struct replay *replay, uint64_t callee, uint64_t caller, bool is_interrupt);
int replay_exit(struct replay *replay);
/* `depth` counts the handlers' calls, which stay open across the switch. `name` may be NULL. */
int replay_switch(struct replay *replay, uint64_t task, const char *name, uint32_t depth);

/* After a loss: the outermost `kept` calls are still open, with unknown ones up to `depth`. */
int replay_keep(struct replay *replay, uint32_t kept, uint32_t depth);
/* After a loss of which nothing is known: closes every frame of the core. Follow with a switch. */
int replay_forget(struct replay *replay);

/* The level of the task's innermost unknown call, or 0 if it has none. */
uint32_t replay_unknown_level(const struct replay *replay);
