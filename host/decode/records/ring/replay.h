/*
 * Plays one core's entries, exits and switches into the call stacks. The firmware has one stack
 * for a task and the handlers above it, and says only how deep that is; here each has a track.
 */
#pragma once

#include "decode/records/resolver.h"
#include "model/stacks.h"

/* Starts zeroed, but for the first two members. */
struct replay {
	struct core *core;
	struct resolver *resolver;

	uint32_t depth;    /* of the firmware's stack */
	uint32_t handlers; /* how much of that is on interrupt tracks */
	/* By track ID. More than its open frames, while the firmware is yet to notice a longjmp. */
	ARRAY(uint32_t) track_depths;
};

void replay_free(struct replay *replay);

int replay_enter(struct replay *replay, uint64_t callee, uint64_t caller, bool is_interrupt);
int replay_exit(struct replay *replay);
/* `depth` counts the handlers' calls, which go on in the new task. `name` may be NULL. */
int replay_switch(struct replay *replay, uint64_t task, const char *name, uint32_t depth);

/* After a loss: the outermost `kept` calls are still open, with unknown ones up to `depth`. */
int replay_keep(struct replay *replay, uint32_t kept, uint32_t depth);
/* After a loss of which nothing is known: closes every frame of the core. Follow with a switch. */
int replay_forget(struct replay *replay);

/* Where on the firmware's stack, from 1, the task's innermost unknown call is. 0 if it has none. */
uint32_t replay_unknown_place(const struct replay *replay);
