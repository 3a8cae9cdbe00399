#include "decode/samples/sample_reader.h"

#include <stdio.h>

#include "decode/coresight/exceptions.h"
#include "decode/coresight/itm/itm.h"
#include "decode/records/line_history.h"
#include "decode/records/ring/crash.h"
#include "decode/records/sequence.h"
#include "decode/records/stages.h"
#include "decode/samples/sampler.h"
#include "decode/samples/stack_words.h"

/* Task numbers above this share tracks with lower ones, which bounds memory. */
#define TASKS_MAX       1024
#define EXCEPTION_COUNT 512
#define OTHER_TASKS     "(other tasks)"

/* The lines of one core. Its sequence counts samples in place of calls. */
struct stream {
	struct core *core;
	struct line_history history;
	struct sequence sequence;
	char name[FWTRACE_WIRE_NAME_MAX + 1];
	uint32_t name_pieces;    /* a bit for each piece of it that has arrived */
	struct crash_dump crash; /* its reason and registers, until its stack has come */

	/* The sample whose words are still coming. */
	bool is_open;
	uint64_t flags; /* its PC item's a */
	struct stack_words stack;
};

struct sample_reader {
	struct stacks *stacks;
	struct resolver *resolver;
	bool crashes_only;
	struct stream *streams[CORES_MAX];
	uint64_t damaged_line; /* the first that no later line has accounted for, or 0 */
	uint64_t crashes;

	/* The running image and then the others. A new pointer tells the views that they moved. */
	struct address_map maps[2], *images;
	struct mapping running;
	struct unwound_stack stack;
	struct sampler sampler;
};

int sample_reader_new(struct stacks *stacks, struct resolver *resolver,
		      struct sample_reader_options options, struct sample_reader **reader)
{
	if (!(*reader = calloc(1, sizeof(**reader))))
		return diag_no_memory(stacks->events->diag);
	(*reader)->stacks = stacks;
	(*reader)->resolver = resolver;
	(*reader)->crashes_only = options.crashes_only;
	(*reader)->sampler.blocks.catalog = stacks->events->catalog;
	(*reader)->sampler.blocks.real_frames_only = options.real_frames_only;
	return options.crashes_only ? 0 : events_set_unit(stacks->events, UNIT_SAMPLES);
}

void sample_reader_free(struct sample_reader *reader)
{
	if (!reader)
		return;
	for (size_t i = 0; i < CORES_MAX; i++) {
		if (reader->streams[i])
			free(reader->streams[i]->history.hashes.items);
		free(reader->streams[i]);
	}
	address_map_free(&reader->maps[0]);
	address_map_free(&reader->maps[1]);
	sampler_free(&reader->sampler);
	free(reader);
}

uint64_t sample_reader_crashes(const struct sample_reader *reader)
{
	return reader ? reader->crashes : 0;
}

static int follow_images(struct sample_reader *reader, struct program **program)
{
	const struct stages *stages = resolver_stages(reader->resolver);
	const struct address_map *given = stages->images.given;
	int err = resolver_program(reader->resolver, program);

	if (err || (reader->images && reader->running.image == stages->mapping.image &&
		    reader->running.offset == stages->mapping.offset))
		return err;
	sampler_forget(&reader->sampler);
	reader->running = stages->mapping;
	reader->images = &reader->maps[reader->images == reader->maps];
	reader->images->mappings.count = 0;
	if (!reader->running.image)
		return 0;
	err = address_map_add(reader->images, reader->running);
	for (size_t i = 0; !err && i < given->mappings.count; i++)
		if (given->mappings.items[i].image != reader->running.image)
			err = address_map_add(reader->images, given->mappings.items[i]);
	return err ? diag_no_memory(reader->stacks->events->diag) : 0;
}

static int report_gap(struct sample_reader *reader, enum gap_cause cause, uint64_t line,
		      uint64_t samples)
{
	return events_gap(reader->stacks->events, NULL, (struct gap){ cause, line, samples });
}

static int unwind(struct sample_reader *reader, const struct stream *stream,
		  const struct crash *crash)
{
	const struct sampled_stack *sample = &stream->stack.sample;

	if (stream->flags & FWTRACE_WIRE_PC_HAS_STACK)
		return unwind_stack(sample, crash, reader->images, reader->stacks->events->catalog,
				    &reader->stack);
	reader->stack.frames[0] = (struct unwound_frame){ sample->pc, false };
	reader->stack.count = 1;
	reader->stack.is_cut = crash != NULL;
	return 0;
}

static int emit_crash(struct sample_reader *reader, struct stream *stream)
{
	const struct crash_dump *dump = &stream->crash;
	const struct track *task = stream->core->current;
	const struct crash crash = { .reason = dump->open ? dump->reason : "fault",
				     .registers = dump->registers,
				     .register_count = dump->open ? dump->register_count : 0,
				     .task = task->key == TASK_MAIN ? NULL : task };
	int err = unwind(reader, stream, &crash);

	stream->crash.open = false;
	reader->crashes++;
	return err ? err :
		     sampler_add_crash(&reader->sampler, stream->core, reader->images,
				       &reader->stack, crash);
}

static int emit_sample(struct sample_reader *reader, struct stream *stream)
{
	static const struct trace_source cortex_m = { .protocol = &itm_protocol,
						      .profile = PROFILE_M };
	unsigned int exception = (stream->flags >> FWTRACE_WIRE_PC_FLAG_BITS) % EXCEPTION_COUNT;
	char name[EXCEPTION_NAME_MAX];
	int err = unwind(reader, stream, NULL);

	if (!err && exception)
		err = stacks_interrupt(stream->core, exception,
				       exception_name(&cortex_m, exception, name));
	if (!err)
		err = sampler_add_stack(&reader->sampler, stream->core, reader->images,
					&reader->stack);
	return err ? err : stacks_resume(stream->core);
}

/* Passes on the open sample, with as much of its stack as has come. */
static int close_sample(struct sample_reader *reader, struct stream *stream)
{
	bool is_crash = stream->flags & FWTRACE_WIRE_PC_IS_CRASH, was_open = stream->is_open;
	struct program *program;

	stream->is_open = false;
	if (!was_open || (reader->crashes_only && !is_crash))
		return 0;

	int err = follow_images(reader, &program);

	if (err)
		return err;
	if (!program->pointer_size)
		program->pointer_size = stream->stack.pointer_size;
	return (is_crash ? emit_crash : emit_sample)(reader, stream);
}

static int open_sample(struct sample_reader *reader, struct stream *stream,
		       const struct sample_item *item)
{
	stream->sequence.calls += !(item->a & FWTRACE_WIRE_PC_IS_CRASH);
	stream->is_open = true;
	stream->flags = item->a;
	stack_words_begin(&stream->stack, item);
	return item->a & FWTRACE_WIRE_PC_HAS_STACK ? 0 : close_sample(reader, stream);
}

static int add_without_pc(struct sample_reader *reader, struct stream *stream, uint64_t reason)
{
	static const char *const names[] = {
		[FWTRACE_WIRE_NO_PC_ASLEEP] = ASLEEP_FUNCTION,
		[FWTRACE_WIRE_NO_PC_PROHIBITED] = PROHIBITED_FUNCTION,
		[FWTRACE_WIRE_NO_PC_MASKED] = "(interrupts masked)",
		[FWTRACE_WIRE_NO_PC_HALTED] = "(halted)",
		[FWTRACE_WIRE_NO_PC_UNEXPLAINED] = "(no PC)",
	};
	struct program *program;
	struct function *function;
	int err;

	stream->sequence.calls++;
	if (reader->crashes_only)
		return 0;
	if ((err = resolver_program(reader->resolver, &program)) ||
	    (err = catalog_function_named(
		     reader->stacks->events->catalog, program,
		     reason < ARRAY_SIZE(names) ? names[reason] : UNKNOWN_FUNCTION, &function)))
		return err;
	return sampler_add_without_pc(stream->core, function);
}

static int switch_task(const struct stream *stream, uint32_t number)
{
	bool is_other = number == FWTRACE_WIRE_OTHER_TASKS;
	uint64_t slot = is_other ? TASKS_MAX + 1 : 1 + (number - 1) % TASKS_MAX;

	return stacks_switch_task(stream->core,
				  number ? (uint64_t)stream->core->number << 32 | slot : TASK_MAIN,
				  is_other ? OTHER_TASKS : NULL);
}

static void keep_name_piece(struct stream *stream, const struct sample_item *item)
{
	if (item->a >= FWTRACE_WIRE_NAME_MAX / FWTRACE_WIRE_NAME_PIECE_SIZE)
		return;
	for (size_t i = 0; i < FWTRACE_WIRE_NAME_PIECE_SIZE; i++)
		stream->name[item->a * FWTRACE_WIRE_NAME_PIECE_SIZE + i] =
			(char)(item->value >> 8 * i);
	stream->name_pieces |= 1u << item->a;
}

static int use_name(struct stream *stream, const struct sample_item *item)
{
	size_t length = MIN(item->a >> FWTRACE_WIRE_NAMED_BITS, FWTRACE_WIRE_NAME_MAX);
	uint32_t needed = (1u << howmany(length, FWTRACE_WIRE_NAME_PIECE_SIZE)) - 1;
	bool is_whole = (stream->name_pieces & needed) == needed;
	unsigned int what = item->a % (1u << FWTRACE_WIRE_NAMED_BITS);
	const struct track *task = stream->core->current;

	stream->name[is_whole ? length : 0] = '\0';
	stream->name_pieces = 0;
	if (what == FWTRACE_WIRE_NAMED_CRASH)
		crash_dump_begin(&stream->crash, stream->name, 0, stream->core);
	if (what == FWTRACE_WIRE_NAMED_REGISTER && stream->name[0])
		crash_dump_add_register(&stream->crash, stream->name, item->value);
	if (what == FWTRACE_WIRE_NAMED_TASK && stream->name[0] && task->key != TASK_MAIN)
		return stacks_switch_task(stream->core, task->key, stream->name);
	return 0;
}

static int play_item(struct sample_reader *reader, struct stream *stream,
		     const struct sample_item *item)
{
	if (item->kind != FWTRACE_WIRE_ITEM_PC && item->kind <= FWTRACE_WIRE_ITEM_WORD) {
		if (stream->is_open)
			stack_words_add(&stream->stack, item);
		return 0;
	}

	int err = close_sample(reader, stream);

	if (err)
		return err;
	if (item->kind == FWTRACE_WIRE_ITEM_PC)
		return open_sample(reader, stream, item);
	if (item->kind == FWTRACE_WIRE_ITEM_NO_PC)
		return add_without_pc(reader, stream, item->a);
	if (item->kind == FWTRACE_WIRE_ITEM_NAMED)
		return use_name(stream, item);
	if (item->kind == FWTRACE_WIRE_ITEM_TEXT) {
		keep_name_piece(stream, item);
	} else if (item->a == FWTRACE_WIRE_SET_TASK) {
		return switch_task(stream, (uint32_t)item->value);
	} else if (item->a == FWTRACE_WIRE_SET_DROPPED) {
		stream->sequence.calls += (uint32_t)item->value;
		return report_gap(reader, GAP_SAMPLES_DROPPED, stream->sequence.line,
				  (uint32_t)item->value);
	}
	return 0;
}

/* Whatever was being gathered cannot go on after a gap. */
static int break_stream(struct sample_reader *reader, struct stream *stream)
{
	int err = close_sample(reader, stream);

	stream->name_pieces = 0;
	stack_words_forget(&stream->stack);
	return err;
}

static int end_stream(struct sample_reader *reader, struct stream *stream)
{
	const struct sequence ended = stream->sequence;
	int err = break_stream(reader, stream);

	stream->sequence = (struct sequence){ 0 };
	stream->crash.open = false;
	if (err || !ended.mid_flush)
		return err;
	reader->damaged_line = 0;
	return report_gap(reader, GAP_LOG_ENDS_EARLY, ended.line, 0);
}

static int find_stream(struct sample_reader *reader, unsigned int core, struct stream **stream)
{
	if (!reader->streams[core] && !(reader->streams[core] = calloc(1, sizeof(**stream))))
		return diag_no_memory(reader->stacks->events->diag);
	*stream = reader->streams[core];
	return stacks_core(reader->stacks, core, &(*stream)->core);
}

/* Reports what is missing before a line. */
static int join_line(struct sample_reader *reader, struct stream *stream,
		     const struct console_item *item, const struct sample_line *line)
{
	struct sequence *sequence = &stream->sequence;
	uint16_t number = item->wire_line.number;
	int err =
		sequence_restarts(sequence, number, line->samples) ? end_stream(reader, stream) : 0;
	uint32_t lost = line->samples - sequence->calls;

	if (!err && (number != sequence->next || lost)) {
		err = break_stream(reader, stream);
		if (!err)
			err = report_gap(reader,
					 sequence->started ? GAP_SAMPLE_LINES_MISSING :
							     GAP_SAMPLES_START_LATE,
					 item->line, lost);
	}
	reader->damaged_line = 0;
	sequence_advance(sequence, item, line->flags & FWTRACE_WIRE_SAMPLES_LAST);
	sequence->calls = line->samples;
	stream->stack.pointer_size = line->flags & FWTRACE_WIRE_SAMPLES_64_BIT ? 8 : 4;
	return err ? err : switch_task(stream, line->task);
}

int sample_reader_feed(struct sample_reader *reader, const struct console_item *item)
{
	struct sample_line line;
	struct stream *stream;
	unsigned int missing;

	if (item->kind != CONSOLE_WIRE_LINE) {
		reader->damaged_line = reader->damaged_line ?: item->line;
		return 0;
	}
	if (!sample_line_parse(&item->wire_line, &line))
		return report_gap(reader, GAP_LINE_MALFORMED, item->line, 0);
	if (line.flags & FWTRACE_WIRE_SAMPLES_NEWER)
		return report_gap(reader, GAP_LINE_TOO_NEW, item->line, 0);

	int err = find_stream(reader, line.core, &stream);
	int verdict =
		err ? err : line_history_judge(&stream->history, item, line.samples, &missing);

	if (verdict < 0)
		return err ? err : diag_no_memory(reader->stacks->events->diag);
	if (verdict == LINE_REPEATED)
		return 0;
	if (verdict != LINE_NEW)
		err = report_gap(reader, GAP_LINE_FOREIGN, item->line, 0);
	if (err || verdict == LINE_FOREIGN)
		return err;
	err = join_line(reader, stream, item, &line);
	for (size_t i = 0; !err && i < line.count; i++)
		err = play_item(reader, stream, &line.items[i]);
	return err || stream->sequence.mid_flush ? err : close_sample(reader, stream);
}

int sample_reader_finish(struct sample_reader *reader)
{
	int err = 0;

	for (size_t i = 0; !err && i < CORES_MAX; i++) {
		if (!reader->streams[i])
			continue;
		err = end_stream(reader, reader->streams[i]);
		line_history_restart(&reader->streams[i]->history, true);
	}
	if (!err && reader->damaged_line)
		err = report_gap(reader, GAP_SAMPLE_LINES_MISSING, reader->damaged_line, 0);
	reader->damaged_line = 0;
	return err;
}

int sample_reader_notice(struct sample_reader *reader, const struct console_item *item)
{
	return strstr(item->notice, " " FWTRACE_WIRE_NOTICE_START " ") ?
		       sample_reader_finish(reader) :
		       0;
}
