/* Ring mode: packs the ring into the R lines of docs/formats/packed.md. */
#include "fwtrace_internal.h"

#if FWTRACE_RING

#include "fwtrace_bits.h"
#include "fwtrace_clock.h"

/* The "running" notice is repeated after this many lines, for a host that joins late. */
#define LINES_PER_NOTICE 64

struct arc {
	uintptr_t callee, caller;
};

struct encoder {
	uint32_t fields[FWTRACE_WIRE_FIELDS]; /* the state after the last event */
	struct fwtrace_core *core;
	struct arc *arcs_end; /* the end of the arcs that have a number in this line */
	uintptr_t last_callee;
	uint32_t lines; /* lines of console text whose notes have been packed */
	struct fwtrace_bits bits;
	struct arc arcs[FWTRACE_WIRE_ARCS_MAX];
};

FWTRACE_SKIP static void end_line(struct encoder *encoder)
{
	if (encoder->bits.count)
		fwtrace_send_bits(&encoder->bits);
}

FWTRACE_INLINE void announce(struct fwtrace_core *core, const char *kind)
{
#if FWTRACE_RING_RETAINED
	fwtrace_send_notice(kind, core->ring.identities[core->ring.announced_boot % FWTRACE_BOOTS]);
#else
	(void)core;
	fwtrace_announce(kind);
#endif
}

/* Tells the host how many of the console lines that it has received still await their notes. */
FWTRACE_INLINE void put_lines_due(struct encoder *encoder)
{
#if FWTRACE_RING_CONSOLE_LINES
	uint32_t due = encoder->core->recorder.lines - encoder->lines;

	if (due) {
		fwtrace_put_number(&encoder->bits, FWTRACE_WIRE_CODE_NOTE << 1 | 1,
				   1 + FWTRACE_WIRE_CODE_WIDTH);
		fwtrace_put_number(&encoder->bits, due, FWTRACE_WIRE_VALUE_WIDTH);
		fwtrace_put_number(&encoder->bits, 0, FWTRACE_WIRE_VALUE_WIDTH);
		fwtrace_put_number(&encoder->bits, FWTRACE_WIRE_NOTE_LINES_DUE,
				   FWTRACE_WIRE_TICKS_WIDTH);
	}
#else
	(void)encoder;
#endif
}

FWTRACE_SKIP static void begin_line(struct encoder *encoder, bool last)
{
	static const uint8_t widths[FWTRACE_WIRE_FIELDS] = FWTRACE_WIRE_FIELD_WIDTHS;
	struct fwtrace_bits *bits = &encoder->bits;
	uint32_t *fields = encoder->fields;

	if (last || bits->writer.number % LINES_PER_NOTICE == 0) {
		announce(encoder->core, FWTRACE_WIRE_NOTICE_RUNNING);
#if FWTRACE_TASKS
		encoder->core->recorder.names_due = true;
#endif
	}
	fwtrace_put_version(bits, last);
	fwtrace_put_number(bits, fwtrace_core_number(), FWTRACE_WIRE_CORE_WIDTH);
	for (unsigned int i = 0; i < FWTRACE_WIRE_FIELDS; i++)
		fwtrace_put_number(bits, fields[i], widths[i]);
	put_lines_due(encoder);
	/*
	 * Start KEPT for the next line. If this line reports a loss, KEPT carries over: should this
	 * line go missing, the next one's KEPT must cover that loss too.
	 */
	if (!fields[FWTRACE_WIRE_FIELD_LOSS])
		fields[FWTRACE_WIRE_FIELD_KEPT] = fields[FWTRACE_WIRE_FIELD_DEPTH] + 1;
	fields[FWTRACE_WIRE_FIELD_LOSS] = FWTRACE_WIRE_LOSS_NONE;
	encoder->arcs_end = encoder->arcs;
	encoder->last_callee = 0;
}

/* Ends a flush with a line that has no events. Its number shows if the line before it was lost. */
FWTRACE_INLINE void send_last_line(struct encoder *encoder)
{
	if (FWTRACE_RING_RETAINED)
		end_line(encoder);
	begin_line(encoder, true);
	end_line(encoder);
}

FWTRACE_INLINE void put_arc(struct encoder *encoder, uintptr_t callee, uintptr_t caller)
{
	struct fwtrace_bits *bits = &encoder->bits;
	struct arc *arc = encoder->arcs;
	unsigned int code = FWTRACE_WIRE_CODE_FIRST_ARC;

	for (; arc != encoder->arcs_end; arc++, code++) {
		if (arc->callee == callee && arc->caller == caller) {
			fwtrace_put_number(bits, code, FWTRACE_WIRE_CODE_WIDTH);
			return;
		}
	}
	if (code < FWTRACE_WIRE_CODE_FIRST_ARC + FWTRACE_WIRE_ARCS_MAX) {
		arc->callee = callee;
		arc->caller = caller;
		encoder->arcs_end = arc + 1;
	}
	fwtrace_put_number(bits, FWTRACE_WIRE_CODE_NEW_ARC, FWTRACE_WIRE_CODE_WIDTH);
	fwtrace_put_difference(bits, callee - encoder->last_callee);
	fwtrace_put_difference(bits, caller - callee);
	encoder->last_callee = callee;
}

FWTRACE_INLINE void put_event(struct encoder *encoder, const struct fwtrace_event *event)
{
	struct fwtrace_bits *bits = &encoder->bits;
	unsigned int type = event->head & ~FWTRACE_TICKS_MAX;

	fwtrace_put_bit(bits, type != FWTRACE_EVENT_EXIT);
	if (type > FWTRACE_EVENT_ENTER)
		fwtrace_put_number(bits,
				   type == FWTRACE_EVENT_NOTE ? FWTRACE_WIRE_CODE_NOTE :
								FWTRACE_WIRE_CODE_INTERRUPT,
				   FWTRACE_WIRE_CODE_WIDTH);
	if (type == FWTRACE_EVENT_NOTE) {
		fwtrace_put_number(bits, event->a, FWTRACE_WIRE_VALUE_WIDTH);
		fwtrace_put_number(bits, event->b, FWTRACE_WIRE_VALUE_WIDTH);
	} else if (type != FWTRACE_EVENT_EXIT) {
		put_arc(encoder, event->a, event->b);
	}
	fwtrace_put_number(bits, event->head & FWTRACE_TICKS_MAX, FWTRACE_WIRE_TICKS_WIDTH);
}

/* Updates the fields with an event, for the next line's header. Returns the event's size in RAM. */
FWTRACE_INLINE size_t apply_event(struct encoder *encoder, const struct fwtrace_event *event)
{
	uint32_t *fields = encoder->fields;
	unsigned int head = event->head;

	if (head < FWTRACE_EVENT_NOTE) {
		fields[FWTRACE_WIRE_FIELD_TIME] += head & FWTRACE_TICKS_MAX;
		if (head < FWTRACE_EVENT_ENTER) {
			if (fields[FWTRACE_WIRE_FIELD_KEPT] > fields[FWTRACE_WIRE_FIELD_DEPTH]--)
				fields[FWTRACE_WIRE_FIELD_KEPT]--;
			return FWTRACE_EXIT_SIZE;
		}
		fields[FWTRACE_WIRE_FIELD_DEPTH]++;
		fields[FWTRACE_WIRE_FIELD_CALLS]++;
	} else if (head == FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_TIME)) {
		fields[FWTRACE_WIRE_FIELD_TIME] += (uint32_t)event->b;
	} else if (head == FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_SET) &&
		   (!FWTRACE_RING_RETAINED || event->a < FWTRACE_WIRE_FIELDS)) {
		fields[event->a] = (uint32_t)event->b;
	} else if (FWTRACE_TASKS && head == FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_SWITCH)) {
		fields[FWTRACE_WIRE_FIELD_TASK] = (uint32_t)event->a;
		fields[FWTRACE_WIRE_FIELD_DEPTH] = (uint32_t)event->b;
		fields[FWTRACE_WIRE_FIELD_KEPT] = 0;
	} else if (FWTRACE_RING_CONSOLE_LINES &&
		   head == FWTRACE_NOTE_HEAD(FWTRACE_WIRE_NOTE_LINE)) {
		encoder->lines++;
	}
	return sizeof(*event);
}

FWTRACE_INLINE void put_block(struct encoder *encoder, const struct fwtrace_block *block)
{
	struct fwtrace_recorder *recorder = &encoder->core->recorder;
	struct fwtrace_bits *bits = &encoder->bits;

#if FWTRACE_RING_RETAINED
	if (block->boot != encoder->core->ring.announced_boot) {
		if (bits->count)
			send_last_line(encoder);
		encoder->fields[FWTRACE_WIRE_FIELD_KEPT] = 0;
		encoder->core->ring.announced_boot = block->boot;
		bits->writer.number = 0;
		if (fwtrace_core_number() == 0)
			announce(encoder->core, FWTRACE_WIRE_NOTICE_START);
	}
#endif

	uint32_t *fields = encoder->fields, kept = fields[FWTRACE_WIRE_FIELD_KEPT];

	fwtrace_copy_fields(fields, block->header, FWTRACE_WIRE_FIELDS);
	if (FWTRACE_RING_CONSOLE_LINES)
		encoder->lines = block->lines;
	if (recorder->tail_loss) {
		fields[FWTRACE_WIRE_FIELD_LOSS] = recorder->tail_loss;
		fields[FWTRACE_WIRE_FIELD_KEPT] = recorder->tail_loss = 0;
	}
	if (fields[FWTRACE_WIRE_FIELD_LOSS])
		end_line(encoder);
	else
		fields[FWTRACE_WIRE_FIELD_KEPT] = kept;

	for (const uint8_t *at = block->events; at < block->end;) {
		const struct fwtrace_event *event = (const struct fwtrace_event *)(const void *)at;
		bool first_in_line = !bits->count;

		if (first_in_line)
			begin_line(encoder, false);

		unsigned int before = bits->count;

		put_event(encoder, event);
		if (bits->count <= FWTRACE_PAYLOAD_BITS) {
			at += apply_event(encoder, event);
		} else {
			bits->count = before;
			end_line(encoder);
			/* One event always fits, unless the header in retained RAM is corrupt. */
			if (FWTRACE_RING_RETAINED && first_in_line)
				break;
		}
	}
}

/* Runs with interrupts unmasked, so handlers may add to the ring. It reads only closed blocks. */
FWTRACE_INLINE void send_blocks(struct fwtrace_core *core, uint32_t end, bool last)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	struct encoder encoder;

	encoder.core = core;
	encoder.fields[FWTRACE_WIRE_FIELD_KEPT] = recorder->kept;
	encoder.bits.writer.number = (uint16_t)recorder->line_number;
	fwtrace_bits_init(&encoder.bits, FWTRACE_WIRE_STREAM_RING);
	for (; recorder->tail != end; recorder->tail++)
		put_block(&encoder, fwtrace_block_at(core, recorder->tail));
	end_line(&encoder);
	if (last)
		send_last_line(&encoder);
	recorder->kept = encoder.fields[FWTRACE_WIRE_FIELD_KEPT];
	recorder->line_number = encoder.bits.writer.number;
}

FWTRACE_SKIP void fwtrace_send_ring(struct fwtrace_core *core, bool last)
{
	struct fwtrace_recorder *recorder = &core->recorder;
	uint32_t calls = core->calls;

	if (!fwtrace_claim_console(core))
		return;
	/* The notes that first named the tasks may have been overwritten. */
	if (FWTRACE_RING_FLIGHT_RECORDER)
		fwtrace_name_tasks(core);
	fwtrace_set_sender(core);
	fwtrace_close_block(core);
	recorder->overwrite = false;

	uint32_t end = recorder->head;

	fwtrace_unlock(core);
	fwtrace_check_clock();
	send_blocks(core, end, last);
	fwtrace_lock();

	if (FWTRACE_RING_FLIGHT_RECORDER)
		recorder->overwrite = true;
	fwtrace_set_field(core, FWTRACE_WIRE_FIELD_SENDER, 0);
#if FWTRACE_TASKS && !FWTRACE_RING_FLIGHT_RECORDER
	if (recorder->names_due)
		fwtrace_name_tasks(core);
#endif
	recorder->nearly_full = false;
	recorder->idle_at = calls == core->calls ? core->at : NULL;
	fwtrace_release_console(core);
}

FWTRACE_SKIP void fwtrace_drain(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		if (fwtrace_has_unsent(core))
			fwtrace_send_ring(core, false);
		fwtrace_unlock(core);
	}
}

FWTRACE_SKIP void fwtrace_flush(void)
{
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		fwtrace_send_ring(core, true);
		fwtrace_unlock(core);
	}
}

#endif
