/*
 * Packs the sampler's queue into the S lines of docs/formats/samples.md, and sends them. As with
 * the ring, a sender holds no lock: if it is preempted, another sends its line again.
 */
#include "fwtrace_sampler.h"

#if FWTRACE_SAMPLE

#include "fwtrace_digits.h"

#define PAYLOAD_MAX (FWTRACE_WIRE_COLUMNS - FWTRACE_WIRE_HEAD_SIZE - FWTRACE_WIRE_TAIL_SIZE)
/* The notice is repeated after so many lines, for a host that joins late. */
#define LINES_PER_NOTICE 256

#if FWTRACE || (defined(CONFIG_TRACE_ETM) && CONFIG_TRACE_ETM)
#define BESIDE_CALLS FWTRACE_WIRE_SAMPLES_BESIDE_CALLS
#else
#define BESIDE_CALLS 0
#endif

/* A port need not have these. */
#pragma weak fwtrace_port_can_write
#pragma weak fwtrace_port_is_mid_line

/* Updates the cursor with an item, for the next line's header. */
FWTRACE_INLINE void count_item(struct fwtrace_sample_cursor *cursor, uint32_t kind, uintptr_t a,
			       uintptr_t value)
{
	cursor->item++;
	if (kind == FWTRACE_WIRE_ITEM_SET && a == FWTRACE_WIRE_SET_TASK)
		cursor->task = (uint32_t)value;
	else if (kind == FWTRACE_WIRE_ITEM_SET)
		cursor->samples += (uint32_t)value;
	else if (kind == FWTRACE_WIRE_ITEM_NO_PC ||
		 (kind == FWTRACE_WIRE_ITEM_PC && !(a & FWTRACE_WIRE_PC_IS_CRASH)))
		cursor->samples++;
}

/* Packs the items before `end` that fit, and moves the cursor past them. Returns the line's size.
 */
FWTRACE_INLINE size_t pack_line(char *line, struct fwtrace_sample_cursor *cursor, uint32_t end,
				bool ends_flush)
{
	char *const payload = line + FWTRACE_WIRE_HEAD_SIZE;
	char *at = fwtrace_put_number(payload + 1, 0);
	uintptr_t last[2];

	last[0] = last[1] = 0;
	at = fwtrace_put_number(fwtrace_put_number(at, cursor->samples), cursor->task);
	while (cursor->item != end) {
		const struct fwtrace_item *item =
			&fwtrace_sampler.items[cursor->item % FWTRACE_ITEMS];
		uintptr_t head = item->head, value = item->value, sent = value;
		uint32_t kind = head % (1u << FWTRACE_WIRE_ITEM_KIND_BITS);

		if (kind <= FWTRACE_WIRE_ITEM_WORD) {
			sent = fwtrace_distance(last[kind / 2], value);
			last[kind / 2] = value;
		}

		char *after = fwtrace_put_number(fwtrace_put_number(at, head), sent);

		if (after > payload + PAYLOAD_MAX)
			break;
		at = after;
		count_item(cursor, kind, head >> FWTRACE_WIRE_ITEM_KIND_BITS, value);
	}
	*payload =
		FWTRACE_DIGIT(BESIDE_CALLS | (sizeof(void *) == 8) * FWTRACE_WIRE_SAMPLES_64_BIT |
			      (ends_flush && cursor->item == end) * FWTRACE_WIRE_SAMPLES_LAST);
	return fwtrace_enclose_payload(line, FWTRACE_WIRE_STREAM_SAMPLES, cursor->line++, at);
}

FWTRACE_INLINE void copy_cursor(volatile struct fwtrace_sample_cursor *to,
				const struct fwtrace_sample_cursor *from)
{
	to->line = from->line;
	to->item = from->item;
	to->samples = from->samples;
	to->task = from->task;
}

/* Returns true if it has ended a flush. */
FWTRACE_SKIP static bool send_sample_line(bool may_end_flush)
{
	struct fwtrace_sampler *sampler = &fwtrace_sampler;
	const volatile uint32_t *next_line = &sampler->cursor.line;
	struct fwtrace_sample_cursor cursor;
	/* An item is packed before it is known to fit. */
	char line[FWTRACE_WIRE_COLUMNS + 2 * FWTRACE_NUMBER_MAX];
	uintptr_t state = fwtrace_mask();

	copy_cursor(&cursor, &sampler->cursor);
	if (sampler->pinned_line != cursor.line + 1) {
		sampler->pinned_line = cursor.line + 1;
		sampler->pinned_end = sampler->head;
		sampler->is_pinned_last = may_end_flush;
	}

	uint32_t number = cursor.line, end = sampler->pinned_end;
	bool is_last = sampler->is_pinned_last;

	fwtrace_unmask(state);

	size_t size = pack_line(line, &cursor, end, is_last);

	if (*next_line != number)
		return false;
	fwtrace_write(line, size);
	state = fwtrace_mask();
	if (*next_line == number)
		copy_cursor(&sampler->cursor, &cursor);
	fwtrace_unmask(state);
	return is_last && cursor.item == end;
}

FWTRACE_INLINE bool is_ready(enum fwtrace_send how, size_t size)
{
#if FWTRACE_RTT_WRITER
	return how == FWTRACE_SEND_FLUSH ? fwtrace_rtt_wait_for_room(size) :
					   fwtrace_rtt_has_room(size);
#else
	return how != FWTRACE_SEND_IF_READY ||
	       (fwtrace_port_can_write && fwtrace_port_can_write(size));
#endif
}

/* With the tracer: keeps its lines and ours apart, and the console's calls out of the trace. */
FWTRACE_INLINE bool claim_console(bool wanted)
{
#if FWTRACE
	struct fwtrace_core *core = fwtrace_lock();

	if (core) {
		if (wanted)
			wanted = fwtrace_claim_console(core);
		else
			fwtrace_release_console(core);
		fwtrace_unlock(core);
	}
#endif
	return wanted;
}

/* Sends until the queue is down to `left` of the items that it has now. */
FWTRACE_SKIP static void send_lines(enum fwtrace_send how, uint32_t left)
{
	volatile struct fwtrace_sampler *sampler = &fwtrace_sampler;
	uint32_t end = sampler->head - left;
	bool is_flush = how == FWTRACE_SEND_FLUSH;

	if (!sampler->is_started || fwtrace_core_number() || !claim_console(true))
		return;
	for (;;) {
		bool has_items = (int32_t)(end - sampler->cursor.item) > 0;
		bool repeats_notice =
			!FWTRACE && (sampler->cursor.line + 1) % LINES_PER_NOTICE == 0;

		if ((!has_items && !is_flush) ||
		    !is_ready(how, (FWTRACE_WIRE_COLUMNS + 1) *
					   (FWTRACE_RTT_WRITER && repeats_notice ? 3 : 1)))
			break;
		if (repeats_notice && (FWTRACE_RTT_WRITER || how != FWTRACE_SEND_IF_READY))
			fwtrace_announce(FWTRACE_WIRE_NOTICE_RUNNING);
		if (send_sample_line(is_flush) && (int32_t)(end - sampler->cursor.item) <= 0)
			break;
	}
	claim_console(false);
}

FWTRACE_SKIP void fwtrace_send_full_lines(void)
{
	/* Under BASEPRI this handler may have interrupted the tracer's own work. */
	if ((FWTRACE && FWTRACE_BASEPRI) || (fwtrace_sampler.is_drained && !FWTRACE_RTT_WRITER))
		return;
	if (!FWTRACE_RTT_WRITER && fwtrace_port_is_mid_line && fwtrace_port_is_mid_line() &&
	    fwtrace_items_waiting() < FWTRACE_ITEMS / 2)
		return;
	send_lines(FWTRACE_SEND_WAITING, FWTRACE_LINE_ITEMS - 1);
}

FWTRACE_SKIP bool fwtrace_send_samples(enum fwtrace_send how)
{
	struct fwtrace_sampler *sampler = &fwtrace_sampler;

	if (how == FWTRACE_SEND_FLUSH) {
		/* No sample is taken meanwhile, or a slow console would never catch up. */
		uintptr_t state = fwtrace_mask();

		sampler->paused++;
		__asm__ volatile("" : : : "memory");
		if (fwtrace_items_waiting() < FWTRACE_ITEMS)
			fwtrace_put_dropped();
		fwtrace_unmask(state);
		send_lines(how, 0);
		state = fwtrace_mask();
		sampler->paused--;
		fwtrace_unmask(state);
		return !fwtrace_items_waiting();
	}
	sampler->is_drained = true;
	if (how != FWTRACE_SEND_NOTHING && fwtrace_items_waiting() >= FWTRACE_LINE_ITEMS)
		send_lines(how, FWTRACE_LINE_ITEMS - 1);
	return fwtrace_items_waiting() < FWTRACE_LINE_ITEMS;
}

/* The tracer's versions of these send the samples too. */

#if !FWTRACE
FWTRACE_SKIP void fwtrace_flush(void)
{
	fwtrace_send_samples(FWTRACE_SEND_FLUSH);
}
#endif

#if !FWTRACE_RING
FWTRACE_SKIP void fwtrace_drain(void)
{
	fwtrace_send_samples(FWTRACE_SEND_WAITING);
}

FWTRACE_SKIP bool fwtrace_try_drain(void)
{
	return fwtrace_send_samples(FWTRACE_SEND_IF_READY);
}

FWTRACE_SKIP void fwtrace_store_only(void)
{
	fwtrace_send_samples(FWTRACE_SEND_NOTHING);
}
#endif

#endif
