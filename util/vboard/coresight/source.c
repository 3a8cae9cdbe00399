#include "vboard/coresight/source.h"

#include <inttypes.h>

#define OVERFLOW_EVERY_BYTES 700
#define OVERFLOW_LOST_BLOCKS 25

static struct executed_list *executed_list_of(const struct source *source)
{
	return source->component.system->executed;
}

static void send_packets(struct source *source)
{
	struct transfer data = { source->trace_id, source->encoder.bytes, source->encoder.size };
	FILE *stream = source->component.system->stream;

	if (!data.size)
		return;
	source->encoder.size = 0;
	executed_list_of(source)->totals.trace_bytes += data.size;
	if (stream)
		fwrite_unlocked(data.bytes, 1, data.size, stream);
	component_send(&source->component, 0, &data);
}

void source_start(struct source *source, const struct encoder_ops *ops,
		  const struct encoder_config *config)
{
	const struct core_state *core = source->component.system->core;

	if (source->component.faults & FAULT_DENIED)
		return;
	source->encoder = (struct encoder){
		.ops = ops,
		.config = *config,
		.core = core,
		.counted_cycle = core->cycle,
	};
	source->running = true;
	source->continuous = source->sent_a_sync = source->overflowed = false;
	source->wants_timestamp = source->wants_trigger = false;
	source->next_overflow = executed_list_of(source)->totals.trace_bytes + OVERFLOW_EVERY_BYTES;
	executed_event(executed_list_of(source), "source on");
}

void source_drain(struct source *source)
{
	if (!source->running)
		return;
	source->encoder.ops->drain(&source->encoder);
	send_packets(source);
}

/* The instructions since the last waypoint produce no packet, so they are listed as untraced. */
void source_stop(struct source *source)
{
	if (!source->running)
		return;
	source_drain(source);
	source->running = source->block.open = false;
	executed_mark_pending(executed_list_of(source), false);
	executed_event(executed_list_of(source), "source off");
}

static bool overflow_drops_block(struct source *source)
{
	if (!(source->component.faults & FAULT_OVERFLOW))
		return false;
	if (executed_list_of(source)->totals.trace_bytes >= source->next_overflow) {
		source->next_overflow =
			executed_list_of(source)->totals.trace_bytes + OVERFLOW_EVERY_BYTES;
		source->blocks_to_lose = OVERFLOW_LOST_BLOCKS;
		source->overflowed = true;
	}
	return source->blocks_to_lose && source->blocks_to_lose--;
}

static void synchronise(struct source *source)
{
	struct encoder *encoder = &source->encoder;
	unsigned int period = encoder->config.sync_period;
	bool with_a_sync = !source->sent_a_sync || source->overflowed ||
			   (period && encoder->since_sync >= period);
	enum sync_reason reason = source->overflowed ? SYNC_OVERFLOW :
				  source->continuous ? SYNC_PERIODIC :
						       SYNC_TRACE_ON;

	if (!with_a_sync && source->continuous)
		return;
	encoder->ops->sync(encoder, source->block.first, source->block.cycle, reason, with_a_sync);
	source->sent_a_sync = source->continuous = source->wants_timestamp = true;
	source->overflowed = false;
}

/* Returns whether the open block is traced. If it is, first emits any sync that is due. */
static bool close_block(struct source *source)
{
	const struct source_filter *filter = source->filter;
	bool traced = source->block.selected;

	if (traced && filter->keeps_block)
		traced = filter->keeps_block(source, source->block.first.address,
					     source->block.last.address);
	traced = traced && !overflow_drops_block(source);
	source->block.open = false;
	executed_mark_pending(executed_list_of(source), traced);
	if (traced)
		synchronise(source);
	else
		source->continuous = false;
	return traced;
}

static void fire_trigger(struct source *source)
{
	struct component *sink =
		coresight_find(source->component.system, source->component.spec->trigger);

	source->wants_trigger = false;
	if (source->sent_a_sync)
		source->encoder.ops->trigger(&source->encoder);
	send_packets(source);
	if (sink)
		sink->spec->type->trigger(sink);
}

static uint64_t read_timestamp(struct source *source)
{
	struct component *component = &source->component;

	if (component_gate_is_open(component, component->spec->timestamps))
		return core_time(component->system->core);
	diagnose(component, "every timestamp is 0: %s has not been started",
		 component->spec->timestamps->name);
	return 0;
}

static void finish_element(struct source *source)
{
	struct encoder *encoder = &source->encoder;

	if (encoder->config.context_id_bytes && encoder->context_id != encoder->core->context_id)
		encoder->ops->context(encoder);
	if (source->wants_timestamp && encoder->config.timestamps)
		encoder->ops->timestamp(encoder, read_timestamp(source));
	source->wants_timestamp = false;
	send_packets(source);
}

void source_trace(struct source *source, const struct retired_instruction *instruction)
{
	const struct source_filter *filter = source->filter;
	struct executed_list *executed = executed_list_of(source);
	bool selected = filter->selects(source, instruction);

	executed->totals.running_cycles += instruction->cycles;
	executed->totals.enabled_cycles += selected ? instruction->cycles : 0;
	if (unlikely(source->wants_trigger))
		fire_trigger(source);
	if (!source->block.open) {
		/* Only PTM can trace a block whose first instruction was not selected. */
		if (!selected && !filter->keeps_block) {
			source->continuous = false;
			executed_mark_pending(executed, false);
			return;
		}
		source->block.open = true;
		source->block.selected = false;
		source->block.first = instruction->at;
		source->block.cycle = instruction->cycle;
	}
	source->block.selected |= selected;
	source->block.last = instruction->at;
	if (!(source->waypoints & BIT(instruction->kind)) || !close_block(source))
		return;
	source->encoder.ops->waypoint(&source->encoder, instruction,
				      is_taken_branch(instruction) &&
					      filter->broadcasts(source, instruction));
	source->wants_timestamp |=
		instruction->kind == KIND_ISB || (instruction->returns_from_exception &&
						  instruction->passed && !instruction->tail_chains);
	finish_element(source);
}

void source_exception(struct source *source, const struct exception *exception)
{
	static const char *const names[] = {
		[EXCEPTION_IRQ] = "irq",
		[EXCEPTION_CALL] = "call",
		[EXCEPTION_UNDEFINED] = "undefined",
		[EXCEPTION_BREAKPOINT] = "breakpoint",
		[EXCEPTION_FETCH_ABORT] = "fetch-abort",
		[EXCEPTION_DATA_ABORT] = "data-abort",
		[EXCEPTION_ALIGNMENT] = "alignment",
	};
	struct executed_list *executed = executed_list_of(source);
	bool mid_block = source->block.open;

	if (source->running && (mid_block ? close_block(source) : source->continuous)) {
		source->encoder.ops->exception(&source->encoder, exception,
					       mid_block ? &source->block.last : NULL);
		source->wants_timestamp = true;
		finish_element(source);
	}
	executed->totals.exceptions++;
	executed_event(executed, "exception %s %" PRIx64 "%s", names[exception->kind],
		       exception->resume.address, exception->tail_chained ? " tail-chained" : "");
}

/* For a board with no trace unit. It never starts, and only lists what was executed. */
const struct component_type no_source_type = { .size = sizeof(struct source), .role = ROLE_SOURCE };
