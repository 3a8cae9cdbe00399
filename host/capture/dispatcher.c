#include "capture/dispatcher.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/diag.h"

bool options_describe_source(const struct capture_options *options)
{
	return options->cpu_model || options->protocol;
}

void dispatcher_hint(struct dispatcher *dispatcher, const char *format, ...)
{
	va_list args;

	if (dispatcher->info->hint[0])
		return;
	va_start(args, format);
	vsnprintf(dispatcher->info->hint, sizeof(dispatcher->info->hint), format, args);
	va_end(args);
}

void dispatcher_note_damage(struct dispatcher *dispatcher, uint64_t line, uint64_t missing)
{
	if (dispatcher->is_selected)
		diag_note_at(dispatcher->diag, dispatcher->info->name, line,
			     "%" PRIu64 " byte%s of the dump lost here", missing, plural(missing));
}

static struct trace_source described_source(struct dispatcher *dispatcher)
{
	const struct capture_options *options = dispatcher->options;
	const struct cpu_model *model = options->cpu_model;
	const struct trace_protocol *protocol =
		options->protocol ? options->protocol : dispatcher->recognised;
	struct trace_source source;

	if (model && (!options->protocol || options->protocol == model->protocol))
		cpu_model_describe(model, &source);
	else
		trace_source_init(&source, protocol, model ? model->profile : PROFILE_A);
	dispatcher->core.type = model ? model->name : NULL;
	source.user = &dispatcher->core;
	source.may_be_itm = model && model->profile == PROFILE_M && !options->protocol;
	strcpy(source.name, source.protocol == &itm_protocol ? "itm" : "etm");
	return source;
}

/* A message about a buffer of several protocols names the last instruction trace in the table. */
static const struct trace_protocol *last_protocol(const struct dispatcher *dispatcher)
{
	const struct trace_protocol *last = NULL;

	for (const struct trace_protocol *const *row = trace_protocols; *row; row++)
		for (size_t i = 0; i < dispatcher->sources.count; i++)
			if (dispatcher->sources.items[i].protocol == *row &&
			    (!last || (*row)->traces_instructions))
				last = *row;
	return last;
}

static int apply_registers(struct dispatcher *dispatcher)
{
	const struct capture_options *options = dispatcher->options;

	for (size_t r = 0; r < options->registers.count; r++) {
		const struct register_setting *setting = &options->registers.items[r];
		bool applied = false;

		if (setting->is_assumed && dispatcher->buffer.states_registers)
			continue;
		for (size_t s = 0; s < dispatcher->sources.count; s++)
			applied |= trace_source_set(&dispatcher->sources.items[s], setting->name,
						    setting->value);
		if (!applied && last_protocol(dispatcher))
			return diag_fail(dispatcher->diag, ERR_USAGE,
					 "%s: --reg %s does not apply to %s trace",
					 dispatcher->info->name, setting->name,
					 last_protocol(dispatcher)->name);
	}
	return 0;
}

/* Leaves only the source that --id names to be decoded. False if there is none. */
static bool select_source(struct dispatcher *dispatcher)
{
	bool found = false;

	for (size_t i = 0; i < dispatcher->sources.count; i++) {
		struct trace_source *source = &dispatcher->sources.items[i];

		if (source->id == TRACE_ID_ANY)
			source->id = dispatcher->options->id;
		if (!source->protocol)
			continue;
		dispatcher->ids_seen[source->id % TRACE_ID_COUNT] = true;
		if (source->id == dispatcher->options->id)
			found = true;
		else
			source->protocol = NULL;
	}
	return found;
}

static int collect_sources(struct dispatcher *dispatcher, const struct trace_buffer *trace)
{
	dispatcher->sources.count = 0;
	for (size_t i = 0; i < trace->source_count; i++)
		if (!array_push(&dispatcher->sources, trace->sources[i]))
			return diag_no_memory(dispatcher->diag);
	if (!trace->source_count &&
	    (options_describe_source(dispatcher->options) || dispatcher->recognised) &&
	    !array_push(&dispatcher->sources, described_source(dispatcher)))
		return diag_no_memory(dispatcher->diag);
	dispatcher->buffer.trace.sources = dispatcher->sources.items;
	dispatcher->buffer.trace.source_count = dispatcher->sources.count;
	return apply_registers(dispatcher);
}

static int place_images(struct dispatcher *dispatcher)
{
	const struct address_map *given = dispatcher->options->images;
	struct capture_buffer *buffer = &dispatcher->buffer;
	char place[DIAG_MESSAGE_SIZE];
	const struct mapping *picked;
	int err;

	if (buffer->images)
		return 0;
	dispatcher->images.mappings.count = 0;
	buffer->images = &dispatcher->images;
	if (!given || !given->mappings.count)
		return 0;
	snprintf(place, sizeof(place), "%s:%" PRIu64, dispatcher->info->name, buffer->line);
	picked = &given->mappings.items[0];
	if (buffer->build_id.size &&
	    (err = address_map_pick(given, &buffer->build_id, place, dispatcher->diag, &picked)))
		return err;

	/* The image that ran goes first, so that it wins where images overlap. */
	struct mapping first = *picked;

	if (!first.offset_given)
		first.offset += buffer->load_offset;
	err = address_map_add(&dispatcher->images, first);
	for (size_t i = 0; !err && i < given->mappings.count; i++)
		if (&given->mappings.items[i] != picked)
			err = address_map_add(&dispatcher->images, given->mappings.items[i]);
	return err;
}

static int begin(void *ctx, const struct capture_buffer *given)
{
	struct dispatcher *dispatcher = ctx;
	const struct capture_options *options = dispatcher->options;
	struct capture_buffer *buffer = &dispatcher->buffer;
	int err;

	*buffer = *given;
	dispatcher->is_open = true;
	dispatcher->is_selected = false;
	snprintf(dispatcher->name, sizeof(dispatcher->name), "dump%" PRIu64,
		 dispatcher->buffers_seen++);
	if (!buffer->trace.name)
		buffer->trace.name = dispatcher->name;
	message_list(dispatcher->names_seen, sizeof(dispatcher->names_seen), "%s",
		     buffer->trace.name);
	if (options->buffer && strcasecmp(options->buffer, buffer->trace.name))
		return 0;
	dispatcher->name_was_seen = true;
	if (options->framing != FRAMING_AUTO)
		buffer->trace.framing = options->framing;
	if ((err = collect_sources(dispatcher, &given->trace)))
		return err;
	if (!dispatcher->sources.count) {
		diag_note(dispatcher->diag, "%s: skipped %s, whose source is not described",
			  dispatcher->info->name, buffer->trace.name);
		dispatcher_hint(dispatcher, "describe %s with --core or --protocol",
				buffer->trace.name);
		return 0;
	}
	if (options->has_id && !select_source(dispatcher))
		return 0;
	if ((err = place_images(dispatcher)))
		return err;
	dispatcher->is_selected = true;
	dispatcher->info->buffers++;
	return dispatcher->next.begin(dispatcher->next.ctx, buffer);
}

static int data(void *ctx, const uint8_t *bytes, size_t size)
{
	struct dispatcher *dispatcher = ctx;

	return dispatcher->is_selected && size ?
		       dispatcher->next.data(dispatcher->next.ctx, bytes, size) :
		       0;
}

static int gap(void *ctx, enum buffer_gap cause, uint64_t missing)
{
	struct dispatcher *dispatcher = ctx;

	return dispatcher->is_selected ?
		       dispatcher->next.gap(dispatcher->next.ctx, cause, missing) :
		       0;
}

static int end(void *ctx)
{
	struct dispatcher *dispatcher = ctx;

	dispatcher->is_open = false;
	return dispatcher->is_selected ? dispatcher->next.end(dispatcher->next.ctx) : 0;
}

int dispatcher_copy(struct dispatcher *dispatcher, struct input *input, uint64_t *size)
{
	while (*size) {
		const uint8_t *bytes;
		ssize_t got = input_peek(input, 1, &bytes);

		if (got <= 0)
			return (int)got;
		got = MIN((uint64_t)got, *size);
		input_skip(input, got);
		*size -= got;

		int err = data(dispatcher, bytes, got);

		if (err)
			return err;
	}
	return 0;
}

static void before_read(void *ctx, const struct input *input)
{
	struct dispatcher *dispatcher = ctx;

	size_lookahead_before_read(&dispatcher->lookahead, input);
	if (dispatcher->options->before_read)
		dispatcher->options->before_read(dispatcher->options->ctx, input);
}

void dispatcher_watch_input(struct dispatcher *dispatcher, struct input *input)
{
	input->before_read = before_read;
	input->ctx = dispatcher;
}

void dispatcher_init(struct dispatcher *dispatcher, const struct capture_options *options,
		     const struct capture_sink *sink, struct diag *diag, struct capture_info *info)
{
	*dispatcher = (struct dispatcher){
		.options = options,
		.info = info,
		.diag = diag,
		.sink = { begin, data, gap, end, dispatcher },
		.caller = sink,
		.next = sink->buffers,
	};
	if (sink->wants_sizes)
		dispatcher->next = size_lookahead_init(&dispatcher->lookahead, dispatcher->next);
	if (options->reverse_words)
		dispatcher->next = word_reverser_init(&dispatcher->reverser, dispatcher->next);
}

static int check_selection(const struct dispatcher *dispatcher)
{
	const struct capture_options *options = dispatcher->options;
	char ids[256] = "";

	if (!dispatcher->buffers_seen || dispatcher->info->buffers)
		return 0;
	if (!dispatcher->name_was_seen)
		return diag_fail(dispatcher->diag, ERR_EMPTY,
				 "%s: no buffer is called '%s'; it has %s", dispatcher->info->name,
				 options->buffer, dispatcher->names_seen);
	for (unsigned int id = 0; id < TRACE_ID_COUNT; id++)
		if (dispatcher->ids_seen[id])
			message_list(ids, sizeof(ids), "0x%02x", id);
	if (!ids[0])
		return 0;
	return diag_fail(dispatcher->diag, ERR_EMPTY, "%s: no source has ID 0x%02x; it has %s",
			 dispatcher->info->name, options->id, ids);
}

void dispatcher_abandon(struct dispatcher *dispatcher)
{
	if (dispatcher->caller->abandon)
		dispatcher->caller->abandon(dispatcher->caller->buffers.ctx);
}

int dispatcher_finish(struct dispatcher *dispatcher, int status)
{
	if (status)
		dispatcher_abandon(dispatcher);
	free(dispatcher->sources.items);
	address_map_free(&dispatcher->images);
	size_lookahead_free(&dispatcher->lookahead);
	return status ? status : check_selection(dispatcher);
}
