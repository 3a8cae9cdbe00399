/* Ring mode on a console: packs events into the R lines of docs/formats/packed.md. */
#include "fwtrace_internal.h"

#if FWTRACE_RING && !FWTRACE_RTT

#include "fwtrace_digits.h"

#define PAYLOAD_MAX (FWTRACE_WIRE_COLUMNS - FWTRACE_WIRE_HEAD_SIZE - FWTRACE_WIRE_TAIL_SIZE)
/* An event is packed before it is known to fit, so the buffer has room for one past the end. */
#define BUFFER_SIZE (FWTRACE_WIRE_COLUMNS + 16 + 2 * FWTRACE_NUMBER_MAX)

#define FIELD(name) fields[FWTRACE_WIRE_FIELD_##name]

struct arc {
	uintptr_t callee, caller;
};

struct packer {
	struct fwtrace_cursor *cursor;
	struct arc *arcs_end, arcs[FWTRACE_WIRE_V2_ARCS_MAX];
	struct arc last; /* the line's last new arc */
};

FWTRACE_SKIP static char *put_low_bits(char *at, uint32_t value, unsigned int digits)
{
	for (; digits; digits--, value >>= FWTRACE_WIRE_DIGIT_BITS)
		*at++ = FWTRACE_DIGIT(value % (1u << FWTRACE_WIRE_DIGIT_BITS));
	return at;
}

FWTRACE_INLINE char *put_header(char *at, struct fwtrace_cursor *cursor, unsigned int flags)
{
	uint32_t *fields = cursor->fields, core = fwtrace_core_number();
	char *first = at++;

	if (FIELD(LOSS) || cursor->number % FWTRACE_WIRE_FULL_HEADER_PERIOD == 0)
		flags |= FWTRACE_WIRE_LINE_FULL;
	if (flags & FWTRACE_WIRE_LINE_FULL) {
		at = fwtrace_put_number(at, 2 * core + (sizeof(void *) == 8));
		for (unsigned int i = 0; i < FWTRACE_WIRE_V2_FIELDS; i++)
			at = fwtrace_put_number(at, fields[i]);
	} else {
		at = put_low_bits(at, FIELD(CALLS), FWTRACE_WIRE_CALLS_DIGITS);
		at = put_low_bits(at, FIELD(TIME), FWTRACE_WIRE_TIME_DIGITS);
		at = fwtrace_put_number(fwtrace_put_number(at, FIELD(DEPTH)), FIELD(KEPT));
		if (core | FIELD(TASK) | FIELD(SENDER)) {
			flags |= FWTRACE_WIRE_LINE_CONTEXT;
			at = fwtrace_put_number(
				fwtrace_put_number(fwtrace_put_number(at, core), FIELD(TASK)),
				FIELD(SENDER));
		}
	}
	*first = FWTRACE_DIGIT(FWTRACE_WIRE_LINE_V2 | flags);
	/*
	 * Start KEPT for the next line. If this line reports a loss, KEPT carries over: should this
	 * line go missing, the next one's KEPT must cover that loss too. Its header must be full as
	 * well, since any number of calls may have been lost.
	 */
	cursor->flags = FIELD(LOSS) ? FWTRACE_WIRE_LINE_FULL : 0;
	if (!FIELD(LOSS))
		FIELD(KEPT) = FIELD(DEPTH) + 1;
	FIELD(LOSS) = FWTRACE_WIRE_LOSS_NONE;
	return at;
}

/* An event's first digit is its code, plus the lowest bits of its ticks. */
FWTRACE_INLINE char *put_code(char *at, unsigned int code, unsigned int bits, uint32_t ticks)
{
	*at++ = FWTRACE_DIGIT(code + ticks % (1u << bits));
	if (ticks >> bits >= FWTRACE_WIRE_DIGIT_MORE)
		return fwtrace_put_number(at, ticks >> bits);
	*at++ = FWTRACE_DIGIT(ticks >> bits);
	return at;
}

FWTRACE_INLINE char *put_entry(char *at, struct packer *packer, const struct fwtrace_event *event,
			       uint32_t ticks)
{
	uintptr_t callee = event->a, caller = event->b;
	unsigned int code = FWTRACE_WIRE_V2_ARC;
	struct arc *arc = packer->arcs;

	for (; arc != packer->arcs_end; arc++, code += 1u << FWTRACE_WIRE_V2_ARC_BITS)
		if (arc->caller == caller && arc->callee == callee)
			return put_code(at, code, FWTRACE_WIRE_V2_ARC_BITS, ticks);
	if (code < FWTRACE_WIRE_V2_NEW_ARC) {
		arc->callee = callee;
		arc->caller = caller;
		packer->arcs_end = arc + 1;
	}

	/* A caller is usually in the last callee, or near the last caller. */
	struct arc *last = &packer->last;
	uintptr_t step = fwtrace_distance(last->callee, callee);
	uintptr_t from_caller = fwtrace_distance(last->caller, caller);
	uintptr_t from_callee = fwtrace_distance(last->callee ? last->callee : callee, caller);

	code = FWTRACE_WIRE_V2_NEW_ARC;
	if (from_callee < from_caller) {
		code += FWTRACE_WIRE_V2_FROM_CALLEE;
		from_caller = from_callee;
	}
	last->callee = callee;
	last->caller = caller;
	at = put_code(at, code, FWTRACE_WIRE_V2_NEW_ARC_BITS, ticks);
	return fwtrace_put_number(fwtrace_put_number(at, step), from_caller);
}

FWTRACE_SKIP static char *put_note(char *at, uint32_t ticks, uint32_t kind,
				   const struct fwtrace_event *event)
{
	at = put_code(at, FWTRACE_WIRE_V2_NOTE, FWTRACE_WIRE_V2_NOTE_BITS, ticks);
	return fwtrace_put_number(fwtrace_put_number(fwtrace_put_number(at, kind), event->a),
				  event->b);
}

FWTRACE_INLINE void add_time(struct fwtrace_cursor *cursor, uint32_t ticks)
{
	if ((cursor->FIELD(TIME) += ticks) < ticks)
		cursor->FIELD(TIME_HIGH)++;
}

/* Updates the fields with a note, for the next line's header. */
FWTRACE_INLINE void apply_note(struct fwtrace_cursor *cursor, const struct fwtrace_event *event)
{
	uint32_t *fields = cursor->fields, kind = event->kind;
	uintptr_t a = event->a;

	if (kind == FWTRACE_WIRE_NOTE_SET && a < FWTRACE_WIRE_V2_FIELDS) {
		fields[a] = (uint32_t)event->b;
		if (a != FWTRACE_WIRE_FIELD_SENDER)
			cursor->flags = FWTRACE_WIRE_LINE_FULL;
	} else if (FWTRACE_CLOCK_BITS == 64 && kind == FWTRACE_WIRE_NOTE_TIME) {
		add_time(cursor, (uint32_t)event->b);
		FIELD(TIME_HIGH) += (uint32_t)a;
		cursor->flags = FWTRACE_WIRE_LINE_FULL;
	} else if (FWTRACE_TASKS && kind == FWTRACE_WIRE_NOTE_SWITCH) {
		FIELD(TASK) = (uint32_t)a;
		FIELD(DEPTH) = (uint32_t)event->b;
		FIELD(KEPT) = FIELD(SENDER) = 0;
	} else if (FWTRACE_RING_CONSOLE_LINES && kind == FWTRACE_WIRE_NOTE_LINE) {
		cursor->lines++;
	}
}

/* Packs a block's events from the cursor on, while they end by `limit`. Returns their end. */
FWTRACE_INLINE char *put_events(char *at, const char *limit, struct packer *packer,
				const uint8_t *events, const uint8_t *end)
{
	struct fwtrace_cursor *cursor = packer->cursor;
	const uint8_t *next = events + cursor->offset;
	uint32_t *fields = cursor->fields;

	while (next < end) {
		const struct fwtrace_event *event = fwtrace_event_at(next);
		uint32_t head = event->head, ticks = head & FWTRACE_WIRE_TICKS_MAX;
		char *after = at;

		/* A line has room for any number of ticks, so a TIME note joins its event. */
		if (head == FWTRACE_WIRE_EVENT_NOTE && event->kind == FWTRACE_WIRE_NOTE_TIME &&
		    !event->a && event->b && next + FWTRACE_NOTE_SIZE < end) {
			ticks = (uint32_t)event++->b;
			head = event->head;
			/* With a few of these, the time would outrun a short header's bits. */
			if (ticks >> (FWTRACE_WIRE_TIME_DIGITS * FWTRACE_WIRE_DIGIT_BITS - 4))
				cursor->flags = FWTRACE_WIRE_LINE_FULL;
		}

		size_t size = FWTRACE_HEAD_SIZE;

		if (head < FWTRACE_WIRE_EVENT_ENTRY) {
			after = put_code(at, FWTRACE_WIRE_V2_EXIT, FWTRACE_WIRE_V2_EXIT_BITS,
					 ticks);
			if (after > limit)
				break;
			if (FIELD(KEPT) > FIELD(DEPTH)--)
				FIELD(KEPT)--;
		} else if (head >= FWTRACE_WIRE_EVENT_TRACER) {
			*after++ = FWTRACE_DIGIT(FWTRACE_WIRE_V2_TRACER);
			after = fwtrace_put_number(after, ticks);
			if (after > limit)
				break;
			ticks = 0;
		} else if (head < FWTRACE_WIRE_EVENT_NOTE ||
			   event->kind == FWTRACE_WIRE_NOTE_INTERRUPT) {
			size = FWTRACE_ENTRY_SIZE;
			if (head >= FWTRACE_WIRE_EVENT_NOTE) {
				size = FWTRACE_NOTE_SIZE;
				*after++ = FWTRACE_DIGIT(FWTRACE_WIRE_V2_INTERRUPT);
			}
			after = put_entry(after, packer, event, ticks);
			if (after > limit)
				break;
			FIELD(DEPTH)++;
			FIELD(CALLS)++;
		} else {
			size = FWTRACE_NOTE_SIZE;
			if (event->kind == FWTRACE_WIRE_NOTE_TRACER_TIME && !event->a) {
				*after++ = FWTRACE_DIGIT(FWTRACE_WIRE_V2_TRACER);
				after = fwtrace_put_number(after, event->b);
			} else {
				after = put_note(at, ticks, event->kind, event);
			}
			if (after > limit)
				break;
			apply_note(cursor, event);
		}
		add_time(cursor, ticks);
		at = after;
		next = (const uint8_t *)event + size;
	}
	cursor->offset = (uint32_t)(next - events);
	return at;
}

/* Takes the state from the header of the block that the cursor is at the start of. */
FWTRACE_INLINE void load_block(struct fwtrace_cursor *cursor, const struct fwtrace_block *block)
{
	uint32_t *fields = cursor->fields, kept = FIELD(KEPT);

	fwtrace_copy_words(fields, block->header, sizeof(block->header));
	cursor->is_loaded = true;
	cursor->offset = 0;
	if (FWTRACE_RING_CONSOLE_LINES)
		cursor->lines = block->lines;
	if (cursor->loss) {
		FIELD(LOSS) = cursor->loss;
		FIELD(KEPT) = cursor->loss = 0;
	} else if (!FIELD(LOSS)) {
		FIELD(KEPT) = kept;
	}
}

/* Tells the host how many of the console lines that it has received still await their notes. */
FWTRACE_INLINE char *put_lines_due(char *at, const struct fwtrace_core *core,
				   const struct fwtrace_cursor *cursor)
{
#if FWTRACE_RING_CONSOLE_LINES
	uint32_t due = core->recorder.lines - cursor->lines;

	if (due) {
		*at++ = FWTRACE_DIGIT(FWTRACE_WIRE_V2_LINES_DUE);
		at = fwtrace_put_number(at, due);
	}
#else
	(void)core;
	(void)cursor;
#endif
	return at;
}

FWTRACE_SKIP bool fwtrace_send_unit(struct fwtrace_core *core, struct fwtrace_cursor *cursor,
				    uint32_t end, bool last)
{
	char line[BUFFER_SIZE], *at = line + FWTRACE_WIRE_HEAD_SIZE;
	char *const payload = at, *const limit = at + PAYLOAD_MAX;
	uint32_t first_block = cursor->block;
	struct packer packer;

	packer.cursor = cursor;
	packer.arcs_end = packer.arcs;
	packer.last.callee = packer.last.caller = 0;
	for (;; cursor->block++, cursor->is_loaded = false) {
		const struct fwtrace_block *block = fwtrace_block_at(core, cursor->block);
		bool is_first = at == payload;

		if (cursor->block != end && !cursor->is_loaded) {
			if (!is_first && block->header[FWTRACE_WIRE_FIELD_LOSS])
				break;
			load_block(cursor, block);
		}
		if (is_first) {
			at = put_header(at, cursor,
					last ? FWTRACE_WIRE_LINE_LAST | FWTRACE_WIRE_LINE_FULL :
					       cursor->flags);
			at = put_lines_due(at, core, cursor);
			/* Only a header from corrupt retained RAM is this long. */
			if (FWTRACE_RING_RETAINED && at > limit)
				at = limit;
		}
		if (cursor->block == end)
			break;

		/* The size is checked because a flight recorder may be overwriting the block. */
		size_t size = block->size <= sizeof(block->events) ? block->size : 0;
		const char *before = at;

		at = put_events(at, limit, &packer, block->events, block->events + size);
		if (cursor->offset >= size)
			continue;
		/*
		 * An event may not fit after a full header, but does after a short one. If not, it
		 * is from corrupt retained RAM, and the rest of its block is skipped.
		 */
		if (!FWTRACE_RING_RETAINED || !is_first || at != before ||
		    (*payload - FWTRACE_DIGIT(0)) & FWTRACE_WIRE_LINE_FULL)
			break;
	}

	size_t length = fwtrace_enclose_payload(line, FWTRACE_WIRE_STREAM_RING, cursor->number, at);

	if (fwtrace_cursor_is_stale(core, cursor->number, first_block))
		return false;
	fwtrace_write(line, length);
	return true;
}

#endif
