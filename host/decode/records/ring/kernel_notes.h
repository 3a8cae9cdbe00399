/* Turns the notes about an RTOS's tasks, objects and heap into the model's kernel events. */
#pragma once

#include "decode/records/ring/ring.h"

/* Ignores a kind of note that it does not know. */
int kernel_note_play(struct ring *ring, uint32_t kind, uint64_t a, uint64_t b);
int kernel_note_play_value(const struct ring *ring, const char *name, uint64_t value);
int kernel_name_object(const struct ring *ring, uint64_t key, const char *name);

/* These add a TASK_STATE note, and the TASK_WAIT note after it, to the open crash dump. */
int kernel_note_task_state(struct ring *ring, uint64_t number, uint64_t reason);
int kernel_note_task_wait(struct ring *ring, uint64_t key, uint64_t caller);
