/* A ring that has wrapped lacks the entries of its outer calls, but a crash's stack names them. */
#pragma once

#include "model/stacks.h"

static inline bool frame_is_unknown(const struct stack_frame *frame)
{
	return !frame->call && !strcmp(frame->function->name, UNKNOWN_FUNCTION);
}

/* The open frame that `crash->unknown_is` speaks of, or NULL. */
static inline struct stack_frame *crash_unknown_frame(const struct crash *crash)
{
	const struct core *core = crash->core;

	if (!crash->unknown_is)
		return NULL;

	const struct track *task =
		core->interrupted.count ? core->interrupted.items[0] : core->current;

	for (size_t depth = task->frames.count; depth--;)
		if (frame_is_unknown(&task->frames.items[depth]))
			return &task->frames.items[depth];
	return NULL;
}
