#include "decode/callstack/trace_crash.h"

#include <inttypes.h>

#include "base/text.h"

#define REASON_SIZE 160

static bool is_in_a_function(const struct address_map *images, uint64_t address)
{
	uint64_t link_address;
	const struct mapping *mapping = address_map_find(images, address, &link_address);

	return mapping && image_function_at(mapping->image, link_address);
}

static struct source_line line_at(const struct address_map *images, uint64_t address)
{
	uint64_t link_address;
	const struct mapping *mapping = address_map_find(images, address, &link_address);

	return mapping ? image_line_at(mapping->image, link_address) : (struct source_line){ 0 };
}

/* The firmware's word comes first: not every protocol gives an exception's address. */
static bool find_pc(const struct dump_facts *dump, const struct crash_site *site, uint64_t *pc)
{
	const struct dump_register *given = dump_facts_pc(dump);

	*pc = given ? given->value : site->exception->address;
	return given || site->exception->has_address;
}

static void name_cause(const struct trace_source *source, const struct dump_facts *dump,
		       const struct crash_site *site, char reason[REASON_SIZE])
{
	char name[EXCEPTION_NAME_MAX];
	const char *cause = "fault";

	if (dump->reason[0])
		cause = dump->reason;
	else if (dump->crash == DUMP_HANG)
		cause = "hang";
	else if (site->exception)
		cause = exception_name(source, site->exception->value, name);
	snprintf(reason, REASON_SIZE, "%s", cause);
}

static void name_bad_target(const struct instruction_range *branch, uint64_t target,
			    char reason[REASON_SIZE])
{
	const char *kind = branch->last & INSN_LINK                             ? "call" :
			   branch->last & (INSN_RETURN | INSN_EXCEPTION_RETURN) ? "return" :
										  "jump";

	message_append(reason, REASON_SIZE, ", ", "after a %s to 0x%08" PRIx64, kind, target);
}

/* Leaves the builder's top frame at the instruction that crashed. */
static int locate(struct callstack_builder *builder, const struct address_map *images,
		  const struct dump_facts *dump, const struct crash_site *site, struct crash *crash,
		  char reason[REASON_SIZE])
{
	const struct instruction_range *last = site->last;
	uint64_t pc;
	bool has_pc = find_pc(dump, site, &pc);
	int err = 0;

	if (has_pc && is_in_a_function(images, pc)) {
		err = callstack_builder_stop_at(builder, images, pc);
	} else if (last) {
		if (has_pc && last->taken && last->last & INSN_BRANCH)
			name_bad_target(last, site->target ? site->target : pc, reason);
		pc = last->end - last->last_size;
	} else {
		return 0;
	}

	const struct stack_frame *top = stacks_top(builder->stack.core);

	crash->function = top ? top->function : NULL;
	crash->at = line_at(images, pc);
	return err;
}

/* Calls that were made before the trace begins are unknown, so the backtrace ends there. */
static size_t list_calls(const struct track *track, const struct call **calls)
{
	size_t count = 0;

	for (size_t depth = track->frames.count; depth--;) {
		const struct stack_frame *frame = &track->frames.items[depth];

		if (frame->call || frame->resumed)
			calls[count++] = frame->call ? frame->call : frame->resumed;
	}
	return count;
}

int trace_crash_report(struct callstack_builder *builder, const struct trace_source *source,
		       const struct address_map *images, const struct dump_facts *dump,
		       const struct crash_site *site)
{
	const struct core *core = builder->stack.core;
	const struct events *events = core->stacks->events;
	struct crash_register registers[DUMP_REGISTERS_MAX];
	char reason[REASON_SIZE];
	struct crash crash = { .reason = reason,
			       .registers = registers,
			       .register_count = dump->register_count };
	int err = callstack_builder_flush(builder);

	name_cause(source, dump, site, reason);
	for (size_t i = 0; i < dump->register_count; i++)
		registers[i] = (struct crash_register){ dump->registers[i].name,
							dump->registers[i].value };
	if (!err && site->exception)
		err = locate(builder, images, dump, site, &crash, reason);
	if (err)
		return err;

	const struct call **calls = calloc(core->current->frames.count + 1, sizeof(void *));

	if (!calls)
		return diag_no_memory(events->diag);
	crash.stack = calls;
	crash.depth = list_calls(core->current, calls);
	err = events_point(events, &(struct point){ POINT_CRASH, core, .crash = crash });
	free(calls);
	return err;
}
