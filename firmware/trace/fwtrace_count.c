/* Count mode: a table of arcs, sent as the C lines of docs/formats/packed.md. */
#include "fwtrace_internal.h"

#if FWTRACE_COUNT

#include "fwtrace_bits.h"

struct arc {
	uintptr_t callee; /* 0 in a free entry */
	uintptr_t caller;
	uint32_t count; /* since it was last sent */
};

static struct {
	struct arc arcs[FWTRACE_COUNT_ARCS];
	unsigned int longest_search;
	unsigned int used;
	uint32_t sent, missed; /* calls since the start; they wrap */
	uint16_t line_number;
} table;

FWTRACE_SKIP void fwtrace_reset_mode(void)
{
	fwtrace_clear(&table, &table + 1);
}

FWTRACE_INLINE struct arc *find_arc(uintptr_t callee, uintptr_t caller)
{
	uint32_t hash = ((uint32_t)callee * 31 + (uint32_t)caller) * 0x9e3779b1u;
	/* Scales the hash instead of taking a remainder: a Cortex-M0 cannot divide. */
	unsigned int index = (hash >> 16) * FWTRACE_COUNT_ARCS >> 16;
	bool full = table.used == FWTRACE_COUNT_ARCS;

	for (unsigned int steps = 0; !full || steps <= table.longest_search; steps++) {
		struct arc *arc = &table.arcs[index];

		if (arc->callee == callee && arc->caller == caller)
			return arc;
		if (!arc->callee) {
			arc->callee = callee;
			arc->caller = caller;
			table.used++;
			if (steps > table.longest_search)
				table.longest_search = steps;
			return arc;
		}
		if (++index == FWTRACE_COUNT_ARCS)
			index = 0;
	}
	return NULL;
}

FWTRACE_SKIP void fwtrace_record_enter(struct fwtrace_core *core, uintptr_t callee,
				       uintptr_t caller, bool interrupt)
{
	struct arc *arc = find_arc(callee, caller);

	(void)core;
	(void)interrupt;
	if (arc && arc->count != __UINT32_MAX__)
		arc->count++;
	else
		table.missed++;
}

FWTRACE_SKIP void fwtrace_unlock(struct fwtrace_core *core)
{
	fwtrace_unmask(core->saved_mask);
}

FWTRACE_SKIP static void begin_line(struct fwtrace_bits *bits, bool last)
{
	fwtrace_put_version(bits, last);
	fwtrace_put_number(bits, table.sent, FWTRACE_WIRE_TOTAL_WIDTH);
	fwtrace_put_number(bits, table.missed, FWTRACE_WIRE_MISSED_WIDTH);
}

FWTRACE_SKIP static void put_arc(struct fwtrace_bits *bits, const struct arc *arc, uint32_t count)
{
	for (;;) {
		if (!bits->count)
			begin_line(bits, false);

		unsigned int before = bits->count;

		fwtrace_put_number(bits, arc->callee, FWTRACE_WIRE_ADDRESS_WIDTH);
		fwtrace_put_difference(bits, arc->caller - arc->callee);
		fwtrace_put_number(bits, count, FWTRACE_WIRE_COUNT_WIDTH);
		if (bits->count <= FWTRACE_PAYLOAD_BITS)
			break;
		bits->count = before;
		fwtrace_send_bits(bits);
	}
	table.sent += count;
}

/* Sends the counts and resets them to 0. The host adds up all that it receives. */
FWTRACE_SKIP static void send_table(void)
{
	struct fwtrace_bits bits;

	bits.writer.number = table.line_number;
	fwtrace_bits_init(&bits, FWTRACE_WIRE_STREAM_COUNT);
	fwtrace_announce(FWTRACE_WIRE_NOTICE_RUNNING);
	for (unsigned int i = 0; i < FWTRACE_COUNT_ARCS; i++) {
		struct arc *arc = &table.arcs[i];
		uintptr_t state = fwtrace_mask();
		uint32_t count = arc->count;

		arc->count = 0;
		fwtrace_unmask(state);
		if (count)
			put_arc(&bits, arc, count);
	}
	if (bits.count)
		fwtrace_send_bits(&bits);
	begin_line(&bits, true);
	fwtrace_send_bits(&bits);
	table.line_number = bits.writer.number;
}

FWTRACE_SKIP void fwtrace_send_pending(uintptr_t state)
{
	fwtrace_unmask(state);
	send_table();
	fwtrace_mask();
}

#endif
