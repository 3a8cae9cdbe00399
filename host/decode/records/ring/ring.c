#include "decode/records/ring/ring.h"

#define TEXT_PIECE_SIZE 4

void ring_init(struct ring *ring, struct core *core, struct resolver *resolver)
{
	*ring = (struct ring){ .replay = { .core = core, .resolver = resolver } };
}

static void forget_task_names(struct ring *ring)
{
	for (size_t i = 0; i < ring->task_names.capacity; i++)
		free(ring->task_names.items[i]);
	free(ring->task_names.items);
	memset(&ring->task_names, 0, sizeof(ring->task_names));
}

void ring_free(struct ring *ring)
{
	forget_task_names(ring);
	crash_dump_free(&ring->crash);
	replay_free(&ring->replay);
}

static struct events *events_of(const struct ring *ring)
{
	return ring->replay.core->stacks->events;
}

static void apply_rate(struct ring *ring)
{
	ring->ns_per_tick = ring->fields[RING_RATE] ? 1e9 / ring->fields[RING_RATE] : 0;
}

/* Takes the whole nanoseconds out of a sum, and leaves the fraction for next time. */
static inline uint64_t take_whole(double *ns)
{
	uint64_t whole = *ns > 0 ? (uint64_t)MIN(*ns, 0x1p62) : 0;

	*ns -= (double)whole;
	return whole;
}

/* Handlers and other tasks may run while the ring is being sent. Their time is their own. */
static inline bool is_sending(const struct ring *ring)
{
	return ring->fields[RING_SENDER] &&
	       ring->fields[RING_SENDER] ==
		       (ring->fields[RING_TASK] << 16) + ring->replay.depth + 1;
}

static inline void skip(struct ring *ring, double ns)
{
	ring->unskipped_ns += ns;
	stacks_skip(ring->replay.core, take_whole(&ring->unskipped_ns));
}

/* `cost` of those ticks, in parts of one, were the hooks'. */
static inline void pass_time(struct ring *ring, uint32_t ticks, uint32_t cost)
{
	double ns = (double)(ring->early_ticks + ticks) * ring->ns_per_tick;

	ring->early_ticks = 0;
	ring->fields[RING_TIME] += ticks;
	if (is_sending(ring)) {
		skip(ring, ns);
		return;
	}

	/* A coarse clock reads a tick too few now, and one too many later. No more is owed. */
	double unspent = ring->unspent_ns + ns - cost * ring->ns_per_tick / RING_COST_SCALE;

	ring->unspent_ns = MAX(unspent, -ring->ns_per_tick);

	uint64_t spent = take_whole(&ring->unspent_ns);

	stacks_spend(ring->replay.core, spent);
	skip(ring, ns - (double)spent);
}

static size_t task_slot(uint64_t number)
{
	return number ? 1 + (number - 1) % RING_TASKS_MAX : 0;
}

/* Each core numbers its own tasks. */
static uint64_t task_key(const struct ring *ring, size_t slot)
{
	return slot ? (uint64_t)ring->replay.core->number << 32 | slot : TASK_MAIN;
}

static int switch_task(struct ring *ring, uint32_t number, uint32_t depth)
{
	size_t slot = task_slot(number);
	const char *name = slot < ring->task_names.capacity ? ring->task_names.items[slot] : NULL;

	ring->fields[RING_TASK] = number;
	return replay_switch(&ring->replay, task_key(ring, slot), name, depth);
}

static bool replace_text(char **text, const char *with)
{
	char *copy = strdup(with);

	if (copy) {
		free(*text);
		*text = copy;
	}
	return copy;
}

/* In a flight recorder, the names come after the tasks have run. */
static int name_task(struct ring *ring, uint64_t number, const char *name)
{
	size_t slot = task_slot(number);
	const struct stacks *stacks = ring->replay.core->stacks;

	if (!slot || !*name)
		return 0;
	if (!array_reserve(&ring->task_names, slot + 1) ||
	    !replace_text(&ring->task_names.items[slot], name))
		return diag_no_memory(stacks->events->diag);
	for (size_t i = 0; i < stacks->tracks.count; i++) {
		struct track *track = stacks->tracks.items[i];

		if (track->kind == TRACK_TASK && track->key == task_key(ring, slot) &&
		    !replace_text(&track->name, name))
			return diag_no_memory(stacks->events->diag);
	}
	return 0;
}

static void keep_text(struct ring *ring, uint64_t index, uint64_t piece)
{
	if (index >= PACKED_NAME_MAX / TEXT_PIECE_SIZE)
		return;
	for (size_t i = 0; i < TEXT_PIECE_SIZE; i++)
		ring->text[index * TEXT_PIECE_SIZE + i] = (char)(piece >> 8 * i);
	ring->text_pieces |= 1u << index;
}

/* What went missing with a line shows as question marks. Returns whether the name is whole. */
static bool take_name(struct ring *ring, uint64_t length, char *name)
{
	bool whole = true;

	length = MIN(length, PACKED_NAME_MAX);
	for (size_t i = 0; i < length; i++) {
		bool came = ring->text_pieces >> i / TEXT_PIECE_SIZE & 1;

		name[i] = came ? ring->text[i] : '?';
		whole &= came;
	}
	name[length] = '\0';
	ring->text_pieces = 0;
	return whole;
}

static int end_crash(struct ring *ring)
{
	return crash_dump_end(&ring->crash, &ring->replay);
}

static int play_line_note(struct ring *ring, const struct ring_event *event)
{
	const struct line_print print = { event->a, event->b };
	int err = end_crash(ring);

	return err || !ring->console ? err :
				       held_text_place(ring->console, print, ring->replay.core);
}

static int play_named_note(struct ring *ring, const struct ring_event *event)
{
	char name[PACKED_NAME_MAX + 1];
	bool whole = take_name(ring, event->a, name);
	const struct point mark = { POINT_MARK, ring->replay.core, .mark = { event->b, name } };

	if (event->note == NOTE_REGISTER) {
		crash_dump_register(&ring->crash, name, event->b);
		return 0;
	}

	int err = end_crash(ring);

	if (err)
		return err;
	if (event->note == NOTE_TASK_NAME)
		return whole ? name_task(ring, event->b, name) : 0;
	if (event->note == NOTE_CRASH) {
		crash_dump_begin(&ring->crash, name, event->b);
		return 0;
	}
	return event->b <= MARK_END ? events_point(events_of(ring), &mark) : 0;
}

static int play_note(struct ring *ring, const struct ring_event *event)
{
	if (event->note == NOTE_TIME) {
		ring->early_ticks += (uint32_t)event->b;
		ring->fields[RING_TIME] += (uint32_t)event->b;
		return 0;
	}
	if (event->note == NOTE_LINES_DUE)
		return 0;
	pass_time(ring, 0, 0);
	switch (event->note) {
	case NOTE_LINE:
		return play_line_note(ring, event);
	case NOTE_SET:
		if (event->a >= RING_SENDER && event->a <= RING_EXIT_COST)
			ring->fields[event->a] = (uint32_t)event->b;
		apply_rate(ring);
		return end_crash(ring);
	case NOTE_SWITCH:
		return switch_task(ring, (uint32_t)event->a, (uint32_t)event->b);
	case NOTE_TEXT:
		keep_text(ring, event->a, event->b);
		return 0;
	case NOTE_MARK:
	case NOTE_TASK_NAME:
	case NOTE_CRASH:
	case NOTE_REGISTER:
		return play_named_note(ring, event);
	case NOTE_FRAME:
		return crash_dump_frame(&ring->crash, event->a, event->b) ?
			       0 :
			       diag_no_memory(events_of(ring)->diag);
	default:
		return 0; /* a later release's */
	}
}

static inline int play_event(struct ring *ring, const struct ring_event *event)
{
	if (unlikely(event->type == RING_NOTE))
		return play_note(ring, event);

	int err = unlikely(ring->crash.open) ? end_crash(ring) : 0;

	if (err)
		return err;
	if (event->type == RING_EXIT) {
		pass_time(ring, event->ticks, ring->fields[RING_EXIT_COST]);
		return replay_exit(&ring->replay);
	}
	pass_time(ring, event->ticks, ring->fields[RING_ENTER_COST]);
	ring->sequence.calls++;
	return replay_enter(&ring->replay, event->a, event->b, event->type == RING_INTERRUPT);
}

static enum gap_cause cause_of_gap(const struct ring *ring, uint16_t missing_lines, uint32_t loss)
{
	if (missing_lines || !loss)
		return sequence_gap_cause(&ring->sequence);
	return loss == RING_DROPPED ? GAP_RING_FULL : GAP_RING_WRAPPED;
}

/* RING_KEPT speaks of the line before, or of the firmware's own loss, but not of both. */
static int cross_gap(struct ring *ring, const struct console_item *item, const uint32_t *fields)
{
	struct sequence *sequence = &ring->sequence;
	uint16_t missing_lines = item->wire_line.number - sequence->next;
	bool kept_holds = sequence->started && fields[RING_KEPT] &&
			  missing_lines + !!fields[RING_LOSS] == 1 &&
			  fields[RING_TASK] == ring->fields[RING_TASK];
	uint32_t kept = kept_holds ? fields[RING_KEPT] - 1 : 0;
	int err = end_crash(ring);

	pass_time(ring, 0, 0);
	/* The frames that ended in the gap are closed before it, and the new ones opened after. */
	if (!err)
		err = kept_holds ? replay_keep(&ring->replay, kept, MIN(kept, ring->replay.depth)) :
				   replay_forget(&ring->replay);
	if (!err)
		err = events_gap(events_of(ring), ring->replay.core,
				 (struct gap){ cause_of_gap(ring, missing_lines, fields[RING_LOSS]),
					       item->line,
					       (uint32_t)(fields[RING_CALLS] - sequence->calls) });
	if (err)
		return err;
	ring->text_pieces = 0;
	if (sequence->started)
		skip(ring,
		     (uint32_t)(fields[RING_TIME] - ring->fields[RING_TIME]) * ring->ns_per_tick);
	return kept_holds ? replay_keep(&ring->replay, kept, fields[RING_DEPTH]) :
			    switch_task(ring, fields[RING_TASK], fields[RING_DEPTH]);
}

static const struct ring_event *find_note(const struct ring_line *line, enum ring_note note)
{
	for (size_t i = 0; i < line->count; i++)
		if (line->events[i].type == RING_NOTE && line->events[i].note == note)
			return &line->events[i];
	return NULL;
}

/* Lets go of the console text that was printed before the line's events. */
static int pass_earlier_text(struct ring *ring, const struct ring_line *line, bool follows)
{
	if (!ring->console || !ring->console->lines.count)
		return 0;

	const struct ring_event *due = find_note(line, NOTE_LINES_DUE);
	int err = held_text_expect(ring->console, due ? due->a : 0);

	if (err || follows)
		return err;

	const struct ring_event *next = find_note(line, NOTE_LINE);

	return held_text_catch_up(ring->console,
				  next ? &(struct line_print){ next->a, next->b } : NULL);
}

int ring_feed(struct ring *ring, const struct console_item *item, const struct ring_line *line,
	      bool last)
{
	struct sequence *sequence = &ring->sequence;
	const uint32_t *fields = line->fields;
	int err = 0;

	if (sequence_repeats(sequence, item->wire_line.number))
		return 0;
	if (sequence_restarts(sequence, item->wire_line.number, fields[RING_CALLS]))
		err = ring_finish(ring);

	bool gap = item->wire_line.number != sequence->next || fields[RING_LOSS] ||
		   fields[RING_CALLS] != sequence->calls;

	if (!err)
		err = pass_earlier_text(ring, line, sequence->started && !gap);
	if (!err && gap)
		err = cross_gap(ring, item, fields);
	sequence_advance(sequence, item, last);
	sequence->calls = fields[RING_CALLS];
	memcpy(ring->fields, fields, sizeof(ring->fields));
	apply_rate(ring);
	for (size_t i = 0; !err && i < line->count; i++)
		err = play_event(ring, &line->events[i]);
	return err || !last ? err : end_crash(ring);
}

int ring_finish(struct ring *ring)
{
	const struct sequence ended = ring->sequence;

	if (!ended.started)
		return 0;

	int err = end_crash(ring);

	pass_time(ring, 0, 0);
	if (!err)
		err = replay_forget(&ring->replay);
	if (!err && ended.open)
		err = events_gap(events_of(ring), ring->replay.core,
				 (struct gap){ GAP_LOG_ENDS_EARLY, ended.line, 0 });
	forget_task_names(ring);
	ring->sequence = (struct sequence){ 0 };
	ring->text_pieces = 0;
	return err ? err : switch_task(ring, 0, 0);
}
