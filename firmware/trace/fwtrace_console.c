/*
 * Ring mode: records when each line of console text ended, so the host can show it among the calls.
 */
#include "fwtrace_internal.h"

#if FWTRACE_RING && FWTRACE_RING_CONSOLE_LINES

#define ESCAPE 0x1b

FWTRACE_INLINE void end_line(struct fwtrace_core *core)
{
	struct fwtrace_console_line *line = &core->line;

	fwtrace_lock();
	if (line->length && !line->has_wire_prefix) {
		fwtrace_append(core, line->length, line->hash % FWTRACE_WIRE_HASH_MODULUS,
			       FWTRACE_WIRE_NOTE_LINE);
		core->recorder.lines++;
	}
	line->hash = line->length = line->in_escape = 0;
	fwtrace_unlock(core);
}

/* The hash needs no lock: a handler that prints in mid-line garbles that line anyway. */
FWTRACE_SKIP void fwtrace_console_byte(char byte)
{
	struct fwtrace_core *core = fwtrace_core_number() == 0 ? fwtrace_this_core() : NULL;
	unsigned int c = (unsigned char)byte;

	if (!core || fwtrace_is_ignored(core))
		return;

	struct fwtrace_console_line *line = &core->line;

	if (c == '\n' || c == '\r') {
		end_line(core);
	} else if (c == ESCAPE || line->in_escape) {
		line->in_escape = c < '@' || c == '[';
	} else if (c > ' ' && c <= '~') {
		if (!line->length)
			line->has_wire_prefix = c == FWTRACE_WIRE_PREFIX;
		if (line->length < FWTRACE_WIRE_HASH_LENGTH)
			line->length++;
		line->hash = line->hash * FWTRACE_WIRE_HASH_MULTIPLIER + (c | 0x20);
	}
}

#endif
