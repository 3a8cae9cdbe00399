#include "capture/delivery.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/message.h"

#define DAMAGE_NOTES_MAX 5

bool options_describe_source(const struct capture_options *options)
{
	return options->core || options->protocol != PROTOCOL_OTHER;
}

void delivery_hint(struct delivery *delivery, const char *format, ...)
{
	va_list args;

	if (delivery->facts->hint[0])
		return;
	va_start(args, format);
	vsnprintf(delivery->facts->hint, sizeof(delivery->facts->hint), format, args);
	va_end(args);
}

void delivery_note_damage(struct delivery *delivery, uint64_t line, uint64_t missing)
{
	if (!delivery->is_selected || delivery->damage_notes == DAMAGE_NOTES_MAX)
		return;
	diag_note(delivery->diag, "%s:%" PRIu64 ": %" PRIu64 " byte%s of the dump lost here%s",
		  delivery->facts->name, line, missing, plural(missing),
		  ++delivery->damage_notes == DAMAGE_NOTES_MAX ?
			  "; further damage is only counted" :
			  "");
}

static struct trace_source described_source(struct delivery *delivery)
{
	const struct capture_options *options = delivery->options;
	const struct cpu_model *core = options->core;
	struct trace_source source;

	if (core && (options->protocol == PROTOCOL_OTHER || options->protocol == core->protocol))
		cpu_model_describe(core, &source);
	else
		trace_source_init(&source, options->protocol, core ? core->profile : PROFILE_A);
	delivery->core.type = core ? core->name : NULL;
	source.user = &delivery->core;
	strcpy(source.name, "etm");
	return source;
}

static int apply_registers(struct delivery *delivery)
{
	const struct capture_options *options = delivery->options;

	for (size_t r = 0; r < options->registers.count; r++) {
		const struct register_setting *setting = &options->registers.items[r];
		enum trace_protocol protocol = PROTOCOL_OTHER;
		bool applied = false;

		if (setting->is_assumed && delivery->buffer.states_registers)
			continue;
		for (size_t s = 0; s < delivery->sources.count; s++) {
			struct trace_source *source = &delivery->sources.items[s];

			applied |= trace_source_set(source, setting->name, setting->value);
			protocol = MAX(protocol, source->protocol);
		}
		if (!applied && protocol != PROTOCOL_OTHER)
			return diag_fail(delivery->diag, ERR_USAGE,
					 "%s: --reg %s does not apply to %s trace",
					 delivery->facts->name, setting->name,
					 trace_protocol_name(protocol));
	}
	return 0;
}

/* Leaves only the source that --id names to be decoded. False if there is none. */
static bool select_source(struct delivery *delivery)
{
	bool found = false;

	for (size_t i = 0; i < delivery->sources.count; i++) {
		struct trace_source *source = &delivery->sources.items[i];

		if (source->id == TRACE_ID_ANY)
			source->id = delivery->options->id;
		if (source->protocol == PROTOCOL_OTHER)
			continue;
		delivery->ids_seen[source->id % TRACE_ID_COUNT] = true;
		if (source->id == delivery->options->id)
			found = true;
		else
			source->protocol = PROTOCOL_OTHER;
	}
	return found;
}

static int collect_sources(struct delivery *delivery, const struct trace_buffer *trace)
{
	delivery->sources.count = 0;
	for (size_t i = 0; i < trace->source_count; i++) {
		if (!array_push(&delivery->sources, trace->sources[i]))
			return diag_no_memory(delivery->diag);
	}
	if (!trace->source_count && options_describe_source(delivery->options) &&
	    !array_push(&delivery->sources, described_source(delivery)))
		return diag_no_memory(delivery->diag);
	delivery->buffer.trace.sources = delivery->sources.items;
	delivery->buffer.trace.source_count = delivery->sources.count;
	return apply_registers(delivery);
}

static int place_images(struct delivery *delivery)
{
	const struct address_map *given = delivery->options->images;
	struct capture_buffer *buffer = &delivery->buffer;
	char place[DIAG_MESSAGE_SIZE];
	const struct mapping *picked;
	int err;

	if (buffer->images)
		return 0;
	delivery->images.mappings.count = 0;
	buffer->images = &delivery->images;
	if (!given || !given->mappings.count)
		return 0;
	snprintf(place, sizeof(place), "%s:%" PRIu64, delivery->facts->name, buffer->line);
	picked = &given->mappings.items[0];
	if (buffer->build_id.size &&
	    (err = address_map_pick(given, &buffer->build_id, place, delivery->diag, &picked)))
		return err;

	/* The image that ran goes first, so that it wins where images overlap. */
	struct mapping first = *picked;

	if (!first.offset_given)
		first.offset += buffer->load_offset;
	err = address_map_add(&delivery->images, first);
	for (size_t i = 0; !err && i < given->mappings.count; i++) {
		if (&given->mappings.items[i] != picked)
			err = address_map_add(&delivery->images, given->mappings.items[i]);
	}
	return err;
}

static int begin(void *ctx, const struct capture_buffer *given)
{
	struct delivery *delivery = ctx;
	const struct capture_options *options = delivery->options;
	struct capture_buffer *buffer = &delivery->buffer;
	int err;

	*buffer = *given;
	delivery->is_open = true;
	delivery->is_selected = false;
	snprintf(delivery->name, sizeof(delivery->name), "dump%" PRIu64, delivery->buffers_seen++);
	if (!buffer->trace.name)
		buffer->trace.name = delivery->name;
	message_list(delivery->names_seen, sizeof(delivery->names_seen), "%s", buffer->trace.name);
	if (options->buffer && strcasecmp(options->buffer, buffer->trace.name))
		return 0;
	delivery->name_was_seen = true;
	if (options->framing != FRAMING_AUTO)
		buffer->trace.framing = options->framing;
	if ((err = collect_sources(delivery, &given->trace)))
		return err;
	if (!delivery->sources.count) {
		diag_note(delivery->diag, "%s: skipped %s, whose source is not described",
			  delivery->facts->name, buffer->trace.name);
		delivery_hint(delivery, "describe %s with --core or --protocol",
			      buffer->trace.name);
		return 0;
	}
	if (options->has_id && !select_source(delivery))
		return 0;
	if ((err = place_images(delivery)))
		return err;
	delivery->is_selected = true;
	delivery->facts->buffers++;
	return delivery->next.begin(delivery->next.ctx, buffer);
}

static int data(void *ctx, const uint8_t *bytes, size_t size)
{
	struct delivery *delivery = ctx;

	return delivery->is_selected && size ?
		       delivery->next.data(delivery->next.ctx, bytes, size) :
		       0;
}

static int gap(void *ctx, enum gap_cause cause, uint64_t missing)
{
	struct delivery *delivery = ctx;

	return delivery->is_selected ? delivery->next.gap(delivery->next.ctx, cause, missing) : 0;
}

static int end(void *ctx)
{
	struct delivery *delivery = ctx;

	delivery->is_open = false;
	return delivery->is_selected ? delivery->next.end(delivery->next.ctx) : 0;
}

int delivery_copy(struct delivery *delivery, struct input *input, uint64_t *size)
{
	while (*size) {
		const uint8_t *bytes;
		ssize_t got = input_peek(input, 1, &bytes);

		if (got <= 0)
			return (int)got;
		got = MIN((uint64_t)got, *size);
		input_skip(input, got);
		*size -= got;

		int err = data(delivery, bytes, got);

		if (err)
			return err;
	}
	return 0;
}

static void before_read(void *ctx, const struct input *input)
{
	struct delivery *delivery = ctx;

	sizer_before_read(&delivery->sizer, input);
	if (delivery->options->before_read)
		delivery->options->before_read(delivery->options->ctx, input);
}

void delivery_watch_input(struct delivery *delivery, struct input *input)
{
	input->before_read = before_read;
	input->ctx = delivery;
}

void delivery_init(struct delivery *delivery, const struct capture_options *options,
		   const struct capture_sink *sink, struct diag *diag, struct capture_facts *facts)
{
	*delivery = (struct delivery){
		.options = options,
		.facts = facts,
		.diag = diag,
		.sink = { begin, data, gap, end, delivery },
		.caller = sink,
		.next = sink->buffers,
	};
	if (sink->wants_sizes)
		delivery->next = sizer_init(&delivery->sizer, delivery->next);
	if (options->reverse_words)
		delivery->next = word_reverser_init(&delivery->reverser, delivery->next);
}

static int check_selection(const struct delivery *delivery)
{
	const struct capture_options *options = delivery->options;
	char ids[256] = "";

	if (!delivery->buffers_seen || delivery->facts->buffers)
		return 0;
	if (!delivery->name_was_seen)
		return diag_fail(delivery->diag, ERR_EMPTY,
				 "%s: no buffer is called '%s'; it has %s", delivery->facts->name,
				 options->buffer, delivery->names_seen);
	for (unsigned int id = 0; id < TRACE_ID_COUNT; id++) {
		if (delivery->ids_seen[id])
			message_list(ids, sizeof(ids), "0x%02x", id);
	}
	if (!ids[0])
		return 0;
	return diag_fail(delivery->diag, ERR_EMPTY, "%s: no source has ID 0x%02x; it has %s",
			 delivery->facts->name, options->id, ids);
}

void delivery_abandon(struct delivery *delivery)
{
	if (delivery->caller->abandon)
		delivery->caller->abandon(delivery->caller->buffers.ctx);
}

int delivery_finish(struct delivery *delivery, int status)
{
	if (status)
		delivery_abandon(delivery);
	free(delivery->sources.items);
	address_map_free(&delivery->images);
	sizer_free(&delivery->sizer);
	return status ? status : check_selection(delivery);
}
