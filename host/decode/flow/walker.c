#include "decode/flow/walker.h"

/* An IT instruction makes at most this many instructions conditional. */
#define IT_BLOCK_MAX 4
/* A longer run for one packet is not code: it is zeroed or erased memory, of any size. */
#define RUN_INSTRUCTIONS_MAX 65536

_Static_assert(sizeof(struct instruction_range) == 3 * sizeof(uint64_t),
	       "copy_range() copies words");

struct code_block pending_target_block;

static void set_pc_state(struct walker *walker, enum pc_state pc_state, uint64_t address)
{
	walker->block = NULL;
	walker->state->pc_state = pc_state;
	walker->state->address = address;
}

void walker_save_pc(struct walker *walker)
{
	struct code_block *block = walker->block;

	if (block == &pending_target_block) {
		set_pc_state(walker, PC_AWAITED, 0);
	} else if (block) {
		walker->state->pc_state = PC_KNOWN;
		walker->state->address = block->range.start;
		walker->state->isa = block->range.isa;
	}
	if (walker->state->pc_state != PC_KNOWN)
		walker->state->isa = 0;
}

uint64_t walker_offset(struct walker *walker)
{
	const struct trace_protocol *protocol = walker->space.source->protocol;
	const uint8_t *packet = walker->packet;

	if (!packet)
		return walker->offset;
	if (protocol->packet_of_atom)
		packet = protocol->packet_of_atom(packet, walker->atoms_left);
	return piece_offset(walker->piece, packet - walker->piece->bytes.items,
			    &walker->origin_cursor);
}

void walker_event(struct walker *walker, struct flow_event event)
{
	event.offset = walker_offset(walker);
	if (event.kind == FLOW_GAP)
		stats_count_gap(&walker->stats, event.cause, event.address);
	batch_add_event(walker->batch, &event);
}

void walker_report(struct walker *walker, enum flow_event_kind kind, uint64_t value)
{
	walker_event(walker, (struct flow_event){ .kind = kind, .value = value });
}

void walker_clear_return_stack(struct walker *walker)
{
	struct walk_state *state = walker->state;

	if (!state->return_depth)
		return;
	memset(state->return_addresses, 0, sizeof(state->return_addresses));
	memset(state->return_isas, 0, sizeof(state->return_isas));
	state->return_depth = 0;
}

void walker_lose_pc(struct walker *walker)
{
	set_pc_state(walker, PC_LOST, 0);
}

void walker_gap(struct walker *walker, enum gap_cause cause)
{
	struct flow_event gap = { .kind = FLOW_GAP, .cause = cause };

	walker_save_pc(walker);
	if (cause >= GAP_NO_IMAGE && walker->state->pc_state == PC_KNOWN) {
		gap.address = walker->state->address;
		gap.has_address = true;
	} else if (cause == GAP_MISMATCH) { /* an indirect branch has no target */
		gap.address = batch_last_instruction(walker->batch);
		gap.has_address = true;
	}
	walker_event(walker, gap);
	walker_lose_pc(walker);
	/* The calls and returns in the gap will be missed. */
	walker_clear_return_stack(walker);
}

void walker_set_pc(struct walker *walker, uint64_t address, enum isa isa)
{
	set_pc_state(walker, PC_KNOWN, address);
	walker->state->isa = isa;
}

void walker_set_context(struct walker *walker, const struct core_context *context)
{
	struct walk_state *state = walker->state;

	if (state->has_context && !memcmp(&state->context, context, sizeof(*context)))
		return;
	walker_save_pc(walker);
	walker->block = NULL;
	state->context = *context;
	state->has_context = true;
	address_space_set_context(&walker->space, walker->cache, walker->source_index, context);
	walker_event(walker, (struct flow_event){ .kind = FLOW_CONTEXT, .context = *context });
}

void walker_exception(struct walker *walker, unsigned int number, const uint64_t *address)
{
	struct flow_event event = { .kind = FLOW_EXCEPTION,
				    .value = number,
				    .has_address = address };

	event.address = address ? *address : 0;
	event.exception = exception_look_up(walker->space.source, number).kind;
	walker_event(walker, event);
	walker->state->halt_state =
		event.exception == EXCEPTION_DEBUG_HALT ? CORE_HALTED : CORE_RUNNING;
}

void walker_gap_while_halted(struct walker *walker)
{
	walker_lose_pc(walker);
	if (walker->state->halt_state == CORE_HALTED)
		walker_gap(walker, GAP_WHILE_HALTED);
	walker->state->halt_state = CORE_HALTED_GAP_REPORTED;
}

static void remove_return(struct walk_state *state, unsigned int index)
{
	for (state->return_depth--; index < state->return_depth; index++) {
		state->return_addresses[index] = state->return_addresses[index + 1];
		state->return_isas[index] = state->return_isas[index + 1];
	}
	state->return_addresses[index] = state->return_isas[index] = 0;
}

static void push_return(struct walk_state *state, const struct instruction_range *call)
{
	if (state->return_depth == RETURN_STACK_DEPTH)
		remove_return(state, 0);
	state->return_addresses[state->return_depth] = call->end;
	state->return_isas[state->return_depth++] = call->isa;
}

bool walker_resolve_pc(struct walker *walker)
{
	struct walk_state *state = walker->state;
	int index;

	walker_save_pc(walker);
	if (state->pc_state < PC_AWAITED)
		return state->pc_state == PC_KNOWN;
	/* The trace unit looks at its stack before it pushes. */
	index = state->return_depth - (state->pc_state == PC_AWAITED ? 1 : 2);
	if (index < 0)
		return false;
	walker_set_pc(walker, state->return_addresses[index], state->return_isas[index]);
	remove_return(state, index);
	return true;
}

/* The block that runs next; or NULL, with the reason reported. */
static struct code_block *current_block(struct walker *walker)
{
	struct walk_state *state = walker->state;

	if (walker->block && walker->block->range.count)
		return walker->block;
	if (!walker->block && state->pc_state == PC_LOST)
		return NULL;
	if (!walker_resolve_pc(walker)) {
		walker_gap(walker, walker->has_return_stack ? GAP_RETURN_UNKNOWN : GAP_MISMATCH);
		return NULL;
	}
	if (!walker->block)
		walker->block = block_cache_find(walker->cache, &walker->space, state->address,
						 state->isa, TO_WAYPOINT);
	if (!walker->block->range.count)
		walker_gap(walker, state->isa == ISA_JAZELLE ? GAP_UNSUPPORTED : GAP_NO_IMAGE);
	return walker->block;
}

static bool may_be_skipped(const struct instruction_range *range)
{
	bool thumb = range->isa == ISA_T32 || range->isa == ISA_THUMBEE;

	/* An IT instruction may lie before the block, if the trace began inside the IT block. */
	return (range->last & INSN_CONDITIONAL) || (thumb && range->count <= IT_BLOCK_MAX);
}

/* Reports a whole block and moves on. Links the successor if the hot loop can take this step. */
static void run_block(struct walker *walker, struct code_block *block, bool taken,
		      const uint32_t *cycles)
{
	const struct instruction_range *code = &block->range;
	struct instruction_range *range = walker->batch->next;
	bool waypoint = code->last & INSN_WAYPOINT;
	bool pushes = taken && walker->has_return_stack && (code->last & INSN_LINK);
	bool leaves_handler =
		taken && walker->infers_exception_returns && (code->last & INSN_EXCEPTION_RETURN);
	bool link = waypoint && !pushes && !leaves_handler;

	copy_range(range, code, taken || !waypoint);
	if (cycles) {
		range->cycles = *cycles;
		range->has_cycles = true;
	}
	if (waypoint && !taken && !(code->last & INSN_CONDITIONAL)) {
		if (may_be_skipped(code))
			range->last |= INSN_CONDITIONAL;
		else if (code->last & INSN_BRANCH)
			stats_count_mismatch(&walker->stats, code->end - code->last_size);
		link = false;
	}
	walker_keep_range(walker);
	if (pushes)
		push_return(walker->state, code);
	if (leaves_handler)
		walker_report(walker, FLOW_EXCEPTION_RETURN, 0);

	if (!taken || !(code->last & INSN_INDIRECT))
		walker->block = block->next[taken] ?
					block->next[taken] :
					block_cache_successor(walker->cache, &walker->space, block,
							      taken, link);
	else if (link)
		walker->block = block->next[true] = &pending_target_block;
	else
		set_pc_state(walker, pushes ? PC_AWAITED_AFTER_CALL : PC_AWAITED, 0);
}

/* The current block, for a walk that began when the count of instructions was `first`. */
static struct code_block *next_in_run(struct walker *walker, uint64_t first)
{
	if (walker->stats.instructions - first < RUN_INSTRUCTIONS_MAX)
		return current_block(walker);
	walker_gap(walker, GAP_MISMATCH);
	return NULL;
}

void walker_atom(struct walker *walker, bool taken, const uint32_t *cycles)
{
	uint64_t first = walker->stats.instructions;
	struct code_block *block;

	while ((block = next_in_run(walker, first))) {
		if (block->range.last & INSN_WAYPOINT) {
			run_block(walker, block, taken, cycles);
			return;
		}
		run_block(walker, block, false, NULL);
	}
	if (cycles)
		walker_report(walker, FLOW_CYCLES, *cycles);
}

/* The first instructions of a block: at most `count`, and only those that start before `end`. */
static struct instruction_range block_prefix(struct walker *walker, const struct code_block *block,
					     uint64_t end, uint64_t count)
{
	struct instruction_range range = { .start = block->range.start,
					   .end = block->range.start,
					   .isa = block->range.isa,
					   .last_size = 4,
					   .taken = true };

	if (range.isa == ISA_A32 || range.isa == ISA_A64) {
		range.count = MIN((end - range.start + 3) / 4, count);
		range.end += 4 * range.count;
		return range;
	}
	for (; range.end < end && range.count < count; range.count++) {
		block = block_cache_find(walker->cache, &walker->space, range.end, range.isa,
					 ONE_INSTRUCTION);
		range.last_size = block->range.last_size;
		range.end = block->range.end;
	}
	return range;
}

static void run_prefix(struct walker *walker, struct instruction_range range)
{
	walker_emit(walker, &range);
	walker_set_pc(walker, range.end, range.isa);
}

void walker_run_to(struct walker *walker, uint64_t address, enum walk_end end)
{
	uint64_t limit = end == STOP_BEFORE ? address : address + 1;
	uint64_t first = walker->stats.instructions;
	struct code_block *block;

	while (walker_resolve_pc(walker) && walker->state->address < limit &&
	       (block = next_in_run(walker, first))) {
		const struct instruction_range *range = &block->range;

		if (range->end - range->last_size >= limit) {
			run_prefix(walker, block_prefix(walker, block, limit, range->count));
			if (end == TAKE_BRANCH)
				walker_gap(walker, GAP_MISMATCH);
			return;
		}
		if (range->end >= limit && end == TAKE_BRANCH) {
			run_block(walker, block, true, NULL);
			return;
		}
		/* A branch before the address would have been traced with an atom. */
		if (end != TAKE_BRANCH && (range->last & INSN_BRANCH)) {
			walker_gap(walker, GAP_MISMATCH);
			return;
		}
		run_block(walker, block, false, NULL);
	}
}

/* A 16-bit one shows only if it is a POP of the PC, which would have had an atom if it had ended.
 */
static bool is_interrupted(const struct instruction_range *instruction)
{
	return instruction->last_size == 4 ||
	       (instruction->last & (INSN_INDIRECT | INSN_LINK)) == INSN_INDIRECT;
}

uint64_t walker_run_to_interrupted(struct walker *walker, uint64_t address)
{
	uint64_t at;

	if (!walker_resolve_pc(walker))
		return address;
	/* Instructions differ in size, so only a walk from a known one finds where they start. */
	at = walker->state->address;
	for (unsigned int n = 0; at < address && n < RUN_INSTRUCTIONS_MAX; n++) {
		const struct code_block *block = block_cache_find(
			walker->cache, &walker->space, at, walker->state->isa, ONE_INSTRUCTION);

		if (block->range.count && at + 2 == address && is_interrupted(&block->range))
			address = at;
		if (!block->range.count || (block->range.last & INSN_BRANCH))
			break;
		at = block->range.end;
	}
	walker->block = NULL;
	walker_run_to(walker, address, STOP_BEFORE);
	return address;
}

bool walker_run_count(struct walker *walker, uint64_t count, const uint64_t *next_address)
{
	struct code_block *block;
	bool taken;

	if (!count || !walker_resolve_pc(walker))
		return false;
	block = block_cache_find(walker->cache, &walker->space, walker->state->address,
				 walker->state->isa, TO_WAYPOINT);
	if (count > block->range.count)
		return false;
	if (count < block->range.count) {
		struct instruction_range prefix =
			block_prefix(walker, block, block->range.end, count);

		walker->block = NULL;
		if (!next_address || *next_address != prefix.end)
			return false;
		run_prefix(walker, prefix);
		return true;
	}
	taken = !(block->range.last & INSN_CONDITIONAL) || !next_address ||
		*next_address != block->range.end;
	run_block(walker, block, taken, NULL);
	return true;
}
