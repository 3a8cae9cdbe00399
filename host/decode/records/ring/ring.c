#include "decode/records/ring/ring.h"

#include "decode/records/ring/kernel_notes.h"
#include "decode/records/ring/ring_time.h"

void ring_init(struct ring *ring, struct core *core, struct resolver *resolver,
	       struct held_text *text, struct board_clock *clock)
{
	*ring = (struct ring){ .replay = { .core = core, .resolver = resolver },
			       .text = text,
			       .clock = clock };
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

/* Call this after the fields have changed. */
static void apply_fields(struct ring *ring)
{
	ring->ns_per_tick = ns_per_tick_of(ring->fields);
	ring->sender_depth = ring->fields[FWTRACE_WIRE_FIELD_SENDER];
	/* In version 1, the field stays set while other tasks run, and so it holds the task too. */
	if (ring->version == FWTRACE_WIRE_PACKED_VERSION && ring->sender_depth)
		ring->sender_depth -=
			FWTRACE_WIRE_SENDER(ring->fields[FWTRACE_WIRE_FIELD_TASK], 0) - 1;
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

static const char *task_name(const struct ring *ring, size_t slot)
{
	return slot < ring->task_names.capacity ? ring->task_names.items[slot] : NULL;
}

int ring_task(const struct ring *ring, uint64_t number, const struct track **task)
{
	size_t slot = task_slot(number);

	return stacks_task(ring->replay.core, task_key(ring, slot), task_name(ring, slot), task);
}

static int switch_task(struct ring *ring, uint32_t number, uint32_t depth)
{
	size_t slot = task_slot(number);

	ring->fields[FWTRACE_WIRE_FIELD_TASK] = number;
	if (ring->version != FWTRACE_WIRE_PACKED_VERSION)
		ring->fields[FWTRACE_WIRE_FIELD_SENDER] = 0;
	apply_fields(ring);
	return replay_switch(&ring->replay, task_key(ring, slot), task_name(ring, slot), depth);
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

/* Also renames existing tracks, since a name may come after its task has run. */
int ring_name_task(struct ring *ring, uint64_t number, const char *name)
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

static void keep_name_piece(struct ring *ring, uint64_t index, uint64_t piece)
{
	if (index >= FWTRACE_WIRE_NAME_MAX / FWTRACE_WIRE_NAME_PIECE_SIZE)
		return;
	for (size_t i = 0; i < FWTRACE_WIRE_NAME_PIECE_SIZE; i++)
		ring->name[index * FWTRACE_WIRE_NAME_PIECE_SIZE + i] = (char)(piece >> 8 * i);
	ring->name_pieces |= 1u << index;
}

/* Takes the name from the preceding TEXT notes. False if pieces were lost, which show as '?'. */
static bool take_name(struct ring *ring, uint64_t length, char *name)
{
	bool whole = true;

	length = MIN(length, FWTRACE_WIRE_NAME_MAX);
	for (size_t i = 0; i < length; i++) {
		bool arrived = ring->name_pieces >> i / FWTRACE_WIRE_NAME_PIECE_SIZE & 1;

		name[i] = arrived ? ring->name[i] : '?';
		whole &= arrived;
	}
	name[length] = '\0';
	ring->name_pieces = 0;
	return whole;
}

static int end_crash(struct ring *ring)
{
	return crash_dump_end(&ring->crash, &ring->replay);
}

/* Passes on a point event at the core's time. An open crash dump is older, so it goes first. */
static int emit_point(struct ring *ring, struct point point)
{
	int err = end_crash(ring);

	point.core = ring->replay.core;
	return err ? err : events_point(events_of(ring), &point);
}

static int play_mark(struct ring *ring, uint64_t kind, const char *name)
{
	static const enum mark_kind kinds[] = {
		[FWTRACE_WIRE_MARK_POINT] = MARK_INSTANT,
		[FWTRACE_WIRE_MARK_SPAN_BEGIN] = MARK_BEGIN,
		[FWTRACE_WIRE_MARK_SPAN_END] = MARK_END,
	};

	if (kind >= ARRAY_SIZE(kinds))
		return end_crash(ring);
	return emit_point(ring, (struct point){ POINT_MARK, .mark = { kinds[kind], name } });
}

/* The firmware numbers only the tasks that have a shadow stack of their own. */
static void note_task_without_stack(struct events *events)
{
	events_note_once(
		events, &events->warned.too_few_stacks,
		"more tasks ran than have a shadow stack. The others all show as \"main\", and their calls end at each switch, so their times are too short; raise CONFIG_TRACE_TASKS (FWTRACE_TASKS)");
}

static void note_unmeasured_hooks(struct events *events)
{
	events_note_once(
		events, &events->warned.unmeasured_hooks,
		"times are rough where a filter or a pause was on: each call there, shown or not, can be out by about 150 instructions. To have that cost measured and taken out, turn off CONFIG_TRACE_RING_SMALL (FWTRACE_RING_SMALL)");
}

static void play_threshold(struct ring *ring, uint32_t ns, uint32_t hidden)
{
	struct threshold *threshold = &events_of(ring)->threshold;

	threshold->ns = MAX(threshold->ns, ns);
	threshold->hidden_calls += hidden - ring->hidden;
	ring->hidden = hidden;
	events_of(ring)->calls_were_hidden |= hidden != 0;
}

static double summed_ns(const struct ring *ring, uint64_t operand)
{
	return (double)unfold_sign(operand) * ring->ns_per_tick / FWTRACE_WIRE_COST_SCALE;
}

static int play_short_calls(struct ring *ring, uint64_t callee, uint32_t count)
{
	struct events *events = events_of(ring);
	struct function *function;
	int err = resolver_function(ring->replay.resolver, callee, &function, NULL);

	if (err)
		return err;
	events->threshold.summed_calls += count;
	return SINK_CALL(events->sink, short_calls,
			 &(struct short_calls){ function, count, summed_ns(ring, ring->operands[0]),
						summed_ns(ring, ring->operands[1]) });
}

/* Each kind of note is one case here. One that gives a point event calls emit_point(). */
static int play_note(struct ring *ring, uint32_t kind, uint64_t a, uint64_t b)
{
	char name[FWTRACE_WIRE_NAME_MAX + 1];
	int err;

	switch (kind) {
	case FWTRACE_WIRE_NOTE_THRESHOLD:
		play_threshold(ring, (uint32_t)a, (uint32_t)b);
		return 0;
	case FWTRACE_WIRE_NOTE_UNMEASURED_HOOKS:
		note_unmeasured_hooks(events_of(ring));
		return 0;
	case FWTRACE_WIRE_NOTE_SHORT_CALLS:
		return play_short_calls(ring, a, (uint32_t)b);
	case FWTRACE_WIRE_NOTE_SET:
		if (a >= FWTRACE_WIRE_FIELD_SENDER && a <= FWTRACE_WIRE_FIELD_EXIT_COST)
			ring->fields[a] = (uint32_t)b;
		apply_fields(ring);
		return end_crash(ring);
	case FWTRACE_WIRE_NOTE_SWITCH:
		if (!a)
			note_task_without_stack(events_of(ring));
		return switch_task(ring, (uint32_t)a, (uint32_t)b);
	case FWTRACE_WIRE_NOTE_TEXT:
		keep_name_piece(ring, a, b);
		return 0;
	case FWTRACE_WIRE_NOTE_MARK:
		take_name(ring, a, name);
		return play_mark(ring, b, name);
	case FWTRACE_WIRE_NOTE_TASK_NAME:
		err = end_crash(ring);
		return take_name(ring, a, name) && !err ? ring_name_task(ring, b, name) : err;
	case FWTRACE_WIRE_NOTE_CRASH:
		take_name(ring, a, name);
		err = end_crash(ring);
		if (!err)
			crash_dump_begin(&ring->crash, name, b, ring->replay.core);
		return err;
	case FWTRACE_WIRE_NOTE_REGISTER:
		take_name(ring, a, name);
		crash_dump_add_register(&ring->crash, name, b);
		return 0;
	case FWTRACE_WIRE_NOTE_STACK_FRAME:
		return crash_dump_add_call(&ring->crash, a, b) ?
			       0 :
			       diag_no_memory(events_of(ring)->diag);
	case FWTRACE_WIRE_NOTE_LINE:
		err = end_crash(ring);
		if (err || !ring->text)
			return err;
		return held_text_match(ring->text, (struct line_hash){ a, b }, ring->replay.core);
	case FWTRACE_WIRE_NOTE_TASK_STATE:
		return kernel_note_task_state(ring, a, b);
	case FWTRACE_WIRE_NOTE_TASK_WAIT:
		return kernel_note_task_wait(ring, a, b);
	case FWTRACE_WIRE_NOTE_OBJECT_NAME:
		return take_name(ring, a, name) ? kernel_name_object(ring, b, name) : 0;
	case FWTRACE_WIRE_NOTE_VALUE:
		err = end_crash(ring);
		return take_name(ring, a, name) && !err ? kernel_note_play_value(ring, name, b) :
							  err;
	default:
		err = end_crash(ring);
		return err ? err : kernel_note_play(ring, kind, a, b);
	}
}

/* Deals with the notes that only qualify the next event, and passes the others on. */
static int take_note(struct ring *ring, const struct ring_event *event)
{
	uint64_t ticks = event->ticks;

	switch (event->note) {
	case FWTRACE_WIRE_NOTE_TIME:
		ticks += (event->a << 32) + (uint32_t)event->b;
		break;
	case FWTRACE_WIRE_NOTE_TRACER_TIME:
		ring->tracer_ticks += (event->a << 32) + event->b;
		break;
	case FWTRACE_WIRE_NOTE_OPERANDS:
		ring->operands[0] = event->a;
		ring->operands[1] = event->b;
		break;
	case FWTRACE_WIRE_NOTE_LINES_DUE: /* release_earlier_text() reads it */
		break;
	default:
		pass_time(ring, event->ticks, AT_NOTE);

		int err = play_note(ring, event->note, event->a, event->b);

		ring->operands[0] = ring->operands[1] = 0;
		return err;
	}
	ring->pending_ticks += ticks;
	ring->ticks += ticks;
	return 0;
}

static inline int play_event(struct ring *ring, const struct ring_event *event)
{
	if (unlikely(event->type == RING_NOTE))
		return take_note(ring, event);

	int err = unlikely(ring->crash.open) ? end_crash(ring) : 0;

	if (err)
		return err;
	if (event->type == RING_EXIT) {
		pass_time(ring, event->ticks, AT_EXIT);
		return replay_exit(&ring->replay);
	}
	pass_time(ring, event->ticks, AT_ENTRY);
	ring->sequence.calls++;
	return replay_enter(&ring->replay, event->a, event->b, event->type == RING_INTERRUPT);
}

static enum gap_cause cause_of_gap(const struct ring *ring, uint16_t missing_lines, uint32_t loss)
{
	if (missing_lines || !loss)
		return sequence_gap_cause(&ring->sequence);
	return loss == FWTRACE_WIRE_LOSS_DROPPED ? GAP_RING_FULL : GAP_RING_WRAPPED;
}

/* Reports the gap before an R line, and makes the stack agree with its header. */
static int handle_gap(struct ring *ring, const struct console_item *item,
		      const struct ring_line *line)
{
	const uint32_t *fields = line->fields;
	const struct sequence *sequence = &ring->sequence;
	uint32_t task = fields[FWTRACE_WIRE_FIELD_TASK], depth = fields[FWTRACE_WIRE_FIELD_DEPTH];
	uint32_t loss = fields[FWTRACE_WIRE_FIELD_LOSS], kept = fields[FWTRACE_WIRE_FIELD_KEPT] - 1;
	uint64_t time = ring_line_time(line);
	uint64_t ticks = line->version == FWTRACE_WIRE_PACKED_VERSION ?
				 (uint32_t)(time - ring->ticks) :
				 time - MIN(time, ring->ticks);
	uint32_t calls_lost = fields[FWTRACE_WIRE_FIELD_CALLS] - sequence->calls;
	uint16_t missing_lines = item->wire_line.number - sequence->next;
	/* `kept` is valid after exactly one missing line, or one drop in the firmware. */
	bool kept_is_valid = sequence->started && fields[FWTRACE_WIRE_FIELD_KEPT] &&
			     missing_lines + !!loss == 1 &&
			     task == ring->fields[FWTRACE_WIRE_FIELD_TASK];
	const struct gap gap = { cause_of_gap(ring, missing_lines, loss), item->line, calls_lost };
	int err = end_crash(ring);

	pass_time(ring, 0, AT_NOTE);
	/* Stack frames that ended in the gap are closed before it, and new ones opened after it. */
	if (!err)
		err = kept_is_valid ?
			      replay_keep(&ring->replay, kept, MIN(kept, ring->replay.depth)) :
			      replay_forget(&ring->replay);
	if (!err)
		err = events_gap(events_of(ring), ring->replay.core, gap);
	if (err)
		return err;
	ring->name_pieces = 0;
	ring->operands[0] = ring->operands[1] = 0;
	ring->share_is_unknown = (missing_lines || loss == FWTRACE_WIRE_LOSS_OVERWRITTEN) &&
				 line->version != FWTRACE_WIRE_PACKED_VERSION;
	if (sequence->started)
		skip_time(ring, (double)ticks * ring->ns_per_tick);
	return kept_is_valid ? replay_keep(&ring->replay, kept, depth) :
			       switch_task(ring, task, depth);
}

static const struct ring_event *find_note(const struct ring_line *line, enum fwtrace_wire_note note)
{
	for (size_t i = 0; i < line->count; i++)
		if (line->events[i].type == RING_NOTE && line->events[i].note == note)
			return &line->events[i];
	return NULL;
}

/* Releases the console text that was printed before this R line's events. */
static int release_earlier_text(struct ring *ring, const struct ring_line *line, bool continues)
{
	if (!ring->text || !ring->text->lines.count)
		return 0;

	const struct ring_event *due = find_note(line, FWTRACE_WIRE_NOTE_LINES_DUE);
	int err = held_text_expect(ring->text, due ? due->a : 0);

	if (err || continues)
		return err;

	const struct ring_event *next = find_note(line, FWTRACE_WIRE_NOTE_LINE);

	return held_text_catch_up(ring->text,
				  next ? &(struct line_hash){ next->a, next->b } : NULL);
}

static int place_start(struct ring *ring, const struct ring_line *line, bool is_first_line)
{
	struct point point = { .kind = POINT_UNTRACED };

	if (!ring_time_start(ring, line, &point.untraced))
		return 0;
	if (!is_first_line)
		point.untraced.duration = 0;
	return emit_point(ring, point);
}

int ring_feed(struct ring *ring, const struct console_item *item, const struct ring_line *line)
{
	struct sequence *sequence = &ring->sequence;
	const uint32_t *fields = line->fields, calls = fields[FWTRACE_WIRE_FIELD_CALLS];
	uint16_t number = item->wire_line.number;
	int err = 0;

	if (sequence_restarts(sequence, number, calls))
		err = ring_finish(ring);

	bool gap = number != sequence->next || fields[FWTRACE_WIRE_FIELD_LOSS] ||
		   calls != sequence->calls;

	ring->version = line->version;
	if (!err && !sequence->started && line->version != FWTRACE_WIRE_PACKED_VERSION)
		err = place_start(ring, line, !gap);
	if (!err)
		err = release_earlier_text(ring, line, sequence->started && !gap);
	if (!err && gap)
		err = handle_gap(ring, item, line);
	if (!sequence->started)
		ring->first_time = fields[FWTRACE_WIRE_FIELD_TIME];
	sequence_advance(sequence, item, line->ends_flush);
	sequence->calls = calls;
	memcpy(ring->fields, fields, sizeof(ring->fields));
	ring->ticks = ring_line_time(line);
	apply_fields(ring);
	for (size_t i = 0; !err && i < line->count; i++)
		err = play_event(ring, &line->events[i]);
	ring->clock_moved |= (uint32_t)ring->ticks != ring->first_time;
	return err || !line->ends_flush ? err : end_crash(ring);
}

int ring_finish(struct ring *ring)
{
	const struct sequence ended = ring->sequence;

	if (!ended.started) {
		forget_task_names(ring);
		return 0;
	}

	int err = end_crash(ring);

	pass_time(ring, 0, AT_NOTE);
	if (!err)
		err = replay_forget(&ring->replay);
	if (!err && ended.mid_flush)
		err = events_gap(events_of(ring), ring->replay.core,
				 (struct gap){ GAP_LOG_ENDS_EARLY, ended.line, 0 });
	if (ended.calls && (!ring->clock_moved || !ring->ns_per_tick))
		diag_note(
			events_of(ring)->diag,
			"%s: the clock %s on core %u, so all times there are 0: check the port's clock",
			events_of(ring)->capture, ring->clock_moved ? "has no rate" : "never moved",
			ring->replay.core->number);
	ring->clock_moved = false;
	if (ring->version != FWTRACE_WIRE_PACKED_VERSION)
		ring_time_end_stage(ring);
	forget_task_names(ring);
	ring->hidden = 0;
	ring->unspent_ns = 0;
	ring->sequence = (struct sequence){ 0 };
	ring->name_pieces = 0;
	return err ? err : switch_task(ring, 0, 0);
}
