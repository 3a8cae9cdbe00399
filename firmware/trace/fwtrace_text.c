/*
 * The default mode: a line of text for each call.
 *
 * Sending a record can take longer than a timer's period, so an interrupt handler never waits for
 * the UART. Its records go to a backlog, which code outside handlers sends before its own next
 * record.
 */
#include "fwtrace_internal.h"

#if FWTRACE_TEXT

#define ADDRESS_DIGITS (2 * sizeof(void *))
#define RECORD_SIZE    (sizeof("~0x(0x)\n") - 1 + 2 * ADDRESS_DIGITS)
/* If the backlog never empties, the "dropped" notice is still sent after this many records. */
#define RECORDS_PER_NOTICE 32

struct record {
	uintptr_t callee, caller;
};

static struct {
	/* The call that fwtrace_unlock() is to send; its callee is 0 if there is none. */
	struct record current;
	struct record backlog[FWTRACE_BACKLOG];
	unsigned int first, count;
	unsigned int arrivals; /* records offered to the backlog, dropped ones included */
	unsigned int since_notice;
	uint32_t dropped;
} text;

FWTRACE_SKIP void fwtrace_reset_mode(void)
{
	text.current.callee = 0;
	text.first = text.count = text.since_notice = text.dropped = 0;
}

/*
 * Called with interrupts masked; fwtrace_unmask(state) unmasks them. If the console can take the
 * record without waiting they stay masked, so that a handler that prints cannot split it.
 */
FWTRACE_SKIP static void send_record(uintptr_t callee, uintptr_t caller, uintptr_t state)
{
	char line[RECORD_SIZE];
	char *at = line;
	bool waits = !fwtrace_port_can_write(RECORD_SIZE);

	if (waits)
		fwtrace_unmask(state);
	*at++ = FWTRACE_WIRE_PREFIX;
	*at++ = '0';
	*at++ = 'x';
	at = fwtrace_put_hex(at, callee, ADDRESS_DIGITS);
	*at++ = '(';
	*at++ = '0';
	*at++ = 'x';
	at = fwtrace_put_hex(at, caller, ADDRESS_DIGITS);
	*at++ = ')';
	*at = '\n';
	fwtrace_port_write(line, RECORD_SIZE);
	if (waits)
		fwtrace_mask();
	text.since_notice++;
}

FWTRACE_SKIP static void send_oldest(uintptr_t state)
{
	const struct record *record = &text.backlog[text.first];

	if (++text.first == FWTRACE_BACKLOG)
		text.first = 0;
	text.count--;
	send_record(record->callee, record->caller, state);
}

/* Uses repeated subtraction, since a Cortex-M0 would need a library to divide. */
FWTRACE_SKIP static char *put_decimal(char *at, uint32_t value)
{
	uint32_t powers[10];
	unsigned int count = 1;

	for (powers[0] = 1; count < 10 && powers[count - 1] * 10 <= value; count++)
		powers[count] = powers[count - 1] * 10;
	for (; count--; at++)
		for (*at = '0'; value >= powers[count]; value -= powers[count])
			++*at;
	return at;
}

FWTRACE_SKIP static void send_dropped(uintptr_t state)
{
	char digits[sizeof("4294967295")];

	*put_decimal(digits, text.dropped) = '\0';
	text.dropped = text.since_notice = 0;
	fwtrace_unmask(state);
	fwtrace_send_notice(FWTRACE_WIRE_NOTICE_DROPPED " " FWTRACE_WIRE_KEY_COUNT "=", digits);
	fwtrace_mask();
}

FWTRACE_SKIP static void defer(uintptr_t callee, uintptr_t caller)
{
	unsigned int index = text.first + text.count;

	text.arrivals++;
	if (text.count == FWTRACE_BACKLOG) {
		text.dropped++;
		return;
	}
	if (index >= FWTRACE_BACKLOG)
		index -= FWTRACE_BACKLOG;
	text.backlog[index].callee = callee;
	text.backlog[index].caller = caller;
	text.count++;
}

FWTRACE_SKIP static void send_from_thread(uintptr_t callee, uintptr_t caller, uintptr_t state)
{
	unsigned int arrivals = text.arrivals;

	/* Stop when a handler adds a record: handlers may add them as fast as they are sent. */
	while (text.count && text.arrivals == arrivals)
		send_oldest(state);
	if (text.dropped && (!text.count || text.since_notice >= RECORDS_PER_NOTICE))
		send_dropped(state);
	send_record(callee, caller, state);
}

FWTRACE_SKIP static void send_from_handler(uintptr_t callee, uintptr_t caller, uintptr_t state)
{
	while (text.count && fwtrace_port_can_write(RECORD_SIZE))
		send_oldest(state);
	if (fwtrace_port_can_write(RECORD_SIZE))
		send_record(callee, caller, state);
	else
		defer(callee, caller);
}

FWTRACE_SKIP void fwtrace_record_enter(struct fwtrace_core *core, uintptr_t callee,
				       uintptr_t caller, bool interrupt)
{
	(void)core;
	(void)interrupt;
	text.current.callee = callee;
	text.current.caller = caller;
}

FWTRACE_SKIP void fwtrace_unlock(struct fwtrace_core *core)
{
	uintptr_t state = core->saved_mask;
	uintptr_t callee = text.current.callee, caller = text.current.caller;

	text.current.callee = 0;
	if (callee && fwtrace_claim_console(core)) {
		if (fwtrace_context())
			send_from_handler(callee, caller, state);
		else
			send_from_thread(callee, caller, state);
		fwtrace_release_console(core);
	} else if (callee) {
		defer(callee, caller);
	}
	fwtrace_unmask(state);
}

FWTRACE_SKIP void fwtrace_send_pending(uintptr_t state)
{
	for (unsigned int count = text.count; count; count--)
		send_oldest(state);
	/* Count the records that arrived meanwhile as dropped, since the run may end here. */
	text.dropped += text.count;
	text.count = 0;
	if (text.dropped)
		send_dropped(state);
}

#endif
