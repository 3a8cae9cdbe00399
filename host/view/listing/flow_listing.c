#include "view/listing/flow_listing.h"

#include <inttypes.h>

#include "base/put.h"
#include "decode/coresight/capture_decode.h"

#define EVENT_TEXT_MAX 192

static void write_context(char *out, const struct core_context *context)
{
	static const char *const states[] = { "secure", "non-secure", "root", "realm" };

	out += sprintf(out, "context: %s, %s", context->aarch64 ? "AArch64" : "AArch32",
		       states[context->security]);
	if (context->has_exception_level)
		out += sprintf(out, ", EL%u", context->exception_level);
	if (context->has_context_id)
		out += sprintf(out, ", ctxid %x", context->context_id);
	if (context->has_vmid)
		sprintf(out, ", vmid %x", context->vmid);
}

static char *write_access(char *out, const struct flow_event *event)
{
	const struct data_access *access = &event->access;

	out += sprintf(out, "comparator %u: ", access->comparator);
	if (access->size)
		out += sprintf(out, "%s 0x%0*" PRIx64, access->is_write ? "write" : "read",
			       2 * access->size, event->value);
	else
		out += sprintf(out, "match");
	if (access->address_size)
		out += sprintf(out, ", address 0x%.*s%0*" PRIx32, 8 - 2 * access->address_size,
			       "????????", 2 * access->address_size, access->address);
	return out;
}

static void write_counters(char *out, uint64_t wrapped)
{
	static const char *const names[] = { "CPI", "EXC", "SLEEP", "LSU", "FOLD", "CYC" };

	out += sprintf(out, "counter wrapped:");
	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
		if (wrapped >> bit & 1)
			out += sprintf(out, " %s", names[bit]);
}

/* Returns the line without a newline, in `text` or as a constant. */
static const char *event_text(const struct trace_source *source, const struct flow_event *event,
			      char text[EVENT_TEXT_MAX])
{
	char name[EXCEPTION_NAME_MAX], *out = text;
	const char *before_address = NULL;

	switch (event->kind) {
	case FLOW_TRACE_ON:
		return event->reason == TRACE_ON_DEBUG_EXIT ? "trace on, after a debug halt" :
							      "trace on";
	case FLOW_EXCEPTION_RETURN:
		return "exception return";
	case FLOW_FUNCTION_RETURN:
		return "function return";
	case FLOW_TRANSACTION_START:
		return "transaction start";
	case FLOW_TRANSACTION_COMMIT:
		return "transaction commit";
	case FLOW_TRANSACTION_FAIL:
		return "transaction fail";
	case FLOW_TIMESTAMP_MARKER:
		return "marker for the next timestamp";
	case FLOW_SAMPLE_ASLEEP:
		return "sample: asleep";
	case FLOW_SAMPLE_PROHIBITED:
		return "sample: tracing prohibited";
	case FLOW_SAMPLE:
		out += sprintf(out, "sample");
		before_address = " at";
		break;
	case FLOW_LOCAL_TIMESTAMP:
		sprintf(text, "local time %" PRIu64, event->value);
		break;
	case FLOW_STIMULUS:
		sprintf(text, "port %u: 0x%0*" PRIx64, event->stimulus.port,
			2 * event->stimulus.size, event->value);
		break;
	case FLOW_HANDLER_ENTERED:
	case FLOW_HANDLER_LEFT:
	case FLOW_HANDLER_RESUMED:
		sprintf(text, "exception %" PRIu64 " (%s) %s", event->value,
			exception_name(source, event->value, name),
			event->kind == FLOW_HANDLER_ENTERED ? "entered" :
			event->kind == FLOW_HANDLER_LEFT    ? "left" :
							      "resumed");
		break;
	case FLOW_DATA_ACCESS:
		out = write_access(out, event);
		before_address = ", at";
		break;
	case FLOW_COUNTER_WRAP:
		write_counters(text, event->value);
		break;
	case FLOW_PMU_OVERFLOW:
		sprintf(text, "PMU counters overflowed: 0x%02" PRIx64, event->value);
		break;
	case FLOW_GAP:
		out += sprintf(out, "gap at offset %" PRIu64 ": %s", event->offset,
			       gap_cause_text(event->cause));
		if (event->cause == GAP_UNSYNCED || event->cause == GAP_DAMAGED)
			out += sprintf(out, ", %" PRIu64 " byte%s", event->value,
				       plural(event->value));
		before_address = ", at";
		break;
	case FLOW_EXCEPTION:
		out += sprintf(out, "exception %" PRIu64 " (%s)", event->value,
			       exception_name(source, event->value, name));
		before_address = ", return address";
		break;
	case FLOW_UNKNOWN_PATH:
		out += sprintf(out, "untraced path: %" PRIu64 " instruction%s", event->value,
			       plural(event->value));
		before_address = " from";
		break;
	case FLOW_CONTEXT:
		write_context(text, &event->context);
		break;
	case FLOW_TIMESTAMP:
		sprintf(text, "timestamp %" PRIu64, event->value);
		break;
	case FLOW_CYCLES:
		sprintf(text, "cycles +%" PRIu64, event->value);
		break;
	case FLOW_TRACE_EVENT:
		sprintf(text, "event %" PRIu64, event->value);
		break;
	case FLOW_INSTRUMENTATION:
		sprintf(text, "instrumentation 0x%" PRIx64, event->value);
		break;
	}
	if (before_address && event->has_address)
		sprintf(out, "%s %08" PRIx64, before_address, event->address);
	return text;
}

static int list_plain_ranges(void *ctx, const struct trace_source *source,
			     const struct instruction_range *ranges, size_t count)
{
	struct line_writer *writer = ((struct flow_listing *)ctx)->writer;
	int err = 0;

	for (const struct instruction_range *range = ranges; !err && range < ranges + count;
	     range++) {
		char *out = put_id(writer->next, source->id);

		out = put_hex(put(out, " "), range->start, 1);
		out = put_hex(put(out, " "), range->end, 1);
		out = put_decimal(put(out, " "), range->count);
		err = line_writer_commit(writer, put(out, "\n"));
	}
	return err;
}

static bool may_have_several_sources(const struct trace_buffer *trace,
				     const struct trace_source *source)
{
	size_t decoded = 0;

	for (size_t i = 0; i < trace->source_count; i++) {
		/* Bytes without frames get ID 0. */
		if (trace->sources[i].id == TRACE_ID_ANY && source->id)
			return true;
		decoded += trace->sources[i].protocol != NULL;
	}
	return decoded > 1 && trace->framing != FRAMING_NONE;
}

static int announce_source(struct flow_listing *listing, const struct trace_source *source)
{
	if (likely(source == listing->latest_source))
		return 0;
	listing->latest_source = source;
	if (!may_have_several_sources(&listing->buffer->trace, source))
		return 0;
	return line_writer_print(listing->writer, "source 0x%02x", source->id);
}

static char *put_flow_start(char *out, const struct listed_source *state, uint64_t address,
			    bool counts_cycles)
{
	out = put_hex(put(out, "trace flow started at "), address, 8);
	if (counts_cycles)
		out = put_decimal(put(out, ", cycle "), state->cycle);
	out = put_hex(put(out, ", ctxid "), state->context.context_id, 1);
	return put(out, "\n");
}

static int list_range(struct flow_listing *listing, const struct trace_source *source,
		      const struct instruction_range *range, bool counts_cycles)
{
	struct listed_source *state = &listing->sources[source->id];
	const struct address_map *images =
		capture_buffer_images(listing->buffer, source, &state->context);
	struct machine_instruction instruction = { .isa = range->isa,
						   .m_profile = source->profile == PROFILE_M,
						   .address = range->start };
	const uint8_t *code = NULL;
	size_t available = 0;
	int err = 0;

	for (unsigned int left = range->count; !err && left--;) {
		if (available < 4)
			code = listing->code.read(listing->code.ctx, source, &state->context,
						  instruction.address, &available);

		size_t size = code && available >= 2 ? isa_instruction_size(range->isa, code) : 4;

		instruction.code = code && size <= available ? code : NULL;
		instruction.it_state = state->it_state;

		const struct instruction_text *text =
			instruction_text_of(&listing->texts, &instruction, images);
		char *out = listing->writer->next;

		if (!text)
			return diag_no_memory(listing->writer->output->diag);
		if (!left && range->has_cycles)
			state->cycle += range->cycles;
		if (unlikely(!state->in_flow))
			out = put_flow_start(out, state, instruction.address, counts_cycles);
		out = put_hex(put(out, "insn at "), instruction.address, 8);
		out = mempcpy(put(out, ": "), text->opcode, text->opcode_size);
		if (counts_cycles)
			out = put_decimal(put(out, " cycle: "), state->cycle);
		out = left || range->taken ? put(out, " cond: PASS") : put(out, " cond: FAIL");
		if (text->details)
			out = mempcpy(out, text->details, text->details_size);
		err = line_writer_commit(listing->writer, put(out, "\n"));

		state->in_flow = true;
		state->it_state = text->next_it_state;
		instruction.address += size;
		available = instruction.code ? available - size : 0;
		code = instruction.code ? code + size : NULL;
	}
	return err;
}

static int list_instructions(void *ctx, const struct trace_source *source,
			     const struct instruction_range *ranges, size_t count)
{
	bool counts_cycles = trace_source_counts_cycles(source);
	int err = announce_source(ctx, source);

	for (size_t i = 0; !err && i < count; i++)
		err = list_range(ctx, source, &ranges[i], counts_cycles);
	return err;
}

static void update_source_state(struct flow_listing *listing, struct listed_source *state,
				const struct flow_event *event)
{
	switch (event->kind) {
	case FLOW_CONTEXT:
		/* If events are not listed, only a new heading can show the change. */
		if (!listing->style.events &&
		    event->context.context_id != state->context.context_id)
			state->in_flow = false;
		state->context = event->context;
		break;
	case FLOW_CYCLES:
		state->cycle += event->value;
		break;
	case FLOW_TRACE_ON:
	case FLOW_GAP:
	case FLOW_UNKNOWN_PATH:
		state->in_flow = false;
		state->it_state = 0;
		break;
	case FLOW_EXCEPTION:
		state->it_state = 0;
		break;
	default:
		break;
	}
}

static void note_gap(struct flow_listing *listing, const struct trace_source *source,
		     const struct flow_event *event)
{
	char text[EVENT_TEXT_MAX];

	/* The summary gives the addresses that no image has. */
	if (event->cause != GAP_NO_IMAGE)
		diag_note(listing->writer->output->diag, "%s: ID 0x%02x: %s", listing->info->name,
			  source->id, event_text(source, event, text));
}

static int list_event(void *ctx, const struct trace_source *source, const struct flow_event *given)
{
	struct flow_listing *listing = ctx;
	struct flow_event moved = *given, *event = &moved;
	char text[EVENT_TEXT_MAX];

	moved.offset += listing->buffer->origin;
	update_source_state(listing, &listing->sources[source->id], event);
	if (!listing->style.events) {
		if (event->kind == FLOW_GAP)
			note_gap(listing, source, event);
		return 0;
	}

	int err = announce_source(listing, source);

	return err ? err :
		     line_writer_print(listing->writer, "%s", event_text(source, event, text));
}

int flow_listing_begin(void *ctx, const struct capture_buffer *buffer)
{
	struct flow_listing *listing = ctx;

	listing->buffer = buffer;
	listing->code = capture_buffer_code(buffer);
	listing->latest_source = NULL;
	memset(listing->sources, 0, sizeof(listing->sources));
	instruction_texts_invalidate(&listing->texts);
	if (!listing->buffers++ || !listing->style.events)
		return 0;
	return line_writer_print(listing->writer, "buffer %s", buffer->trace.name);
}

void flow_listing_init(struct flow_listing *listing, struct flow_listing_style style,
		       struct line_writer *writer, const struct capture_info *info)
{
	*listing = (struct flow_listing){
		.sink = { style.ranges ? list_plain_ranges : list_instructions, list_event,
			  listing },
		.style = style,
		.writer = writer,
		.texts.with_details = style.details,
		.info = info,
	};
}

void flow_listing_free(struct flow_listing *listing)
{
	instruction_texts_free(&listing->texts);
}
