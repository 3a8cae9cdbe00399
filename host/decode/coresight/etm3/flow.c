/* What ETMv3's packets mean (Arm IHI 0014, chapter 7). Every instruction has an atom. */
#include "decode/coresight/etm3/etm3.h"

static bool has_option(const struct flow_decoder *follower, uint32_t option)
{
	return follower->source->registers[REG_ETMCR] & option;
}

static void emit(struct walker *walker, struct instruction_range *range)
{
	if (range->count)
		walker_emit(walker, range);
	*range = (struct instruction_range){ 0 };
}

static void emit_deferred(struct flow_decoder *follower)
{
	struct etm3_state *state = etm3_state(follower);

	for (size_t i = 0; i < state->deferred_count; i++)
		batch_add_event(follower->walker.batch, &state->deferred[i]);
	memset(state->deferred, 0, state->deferred_count * sizeof(*state->deferred));
	state->deferred_count = 0;
}

/* The last instruction is now certain. It joins the run, which ends if it cannot go on. */
static void retire_last(struct flow_decoder *follower, bool end_run)
{
	struct etm3_state *state = etm3_state(follower);
	struct instruction_range *run = &state->run, *last = &state->last;

	if (last->count) {
		last->start = run->count ? run->start : last->start;
		last->count += run->count;
		*run = *last;
		*last = (struct instruction_range){ 0 };
	}
	if (end_run || state->deferred_count || !run->taken || (run->last & INSN_WAYPOINT) ||
	    run->has_cycles || run->count == UINT16_MAX)
		emit(&follower->walker, run);
	if (state->deferred_count)
		emit_deferred(follower);
}

/* For the cycles that no instruction will carry. */
static void report_cycles(struct flow_decoder *follower)
{
	struct etm3_state *state = etm3_state(follower);

	if (state->cycles)
		walker_event(&follower->walker,
			     (struct flow_event){ .kind = FLOW_CYCLES, .value = state->cycles });
	state->cycles = 0;
}

void etm3_flush(struct flow_decoder *follower)
{
	struct etm3_state *state = etm3_state(follower);

	retire_last(follower, true);
	report_cycles(follower);
	state->in_it_block = 0;
	state->half_done = state->unstacking = false;
}

/* An event that comes after the last instruction, but does not make that certain. */
static void defer(struct flow_decoder *follower, struct flow_event event)
{
	struct etm3_state *state = etm3_state(follower);

	event.offset = walker_offset(&follower->walker);
	state->deferred[state->deferred_count++] = event;
	if (!state->last.count || state->deferred_count == ETM3_DEFERRED_EVENTS)
		retire_last(follower, true);
}

static void report_gap(struct flow_decoder *follower, enum gap_cause cause)
{
	retire_last(follower, true);
	walker_gap(&follower->walker, cause);
}

/* The instruction that runs next; or NULL, with the reason reported. */
static struct code_block *current_instruction(struct flow_decoder *follower)
{
	struct walker *walker = &follower->walker;
	const struct walk_state *state = walker->state;

	if (walker_has_block(walker))
		return walker->block;
	if (walker_resolve(walker))
		return walker->block =
			       block_cache_find(walker->cache, &walker->view, state->address,
						state->isa, ONE_INSTRUCTION);
	if (state->whereabouts != ADDRESS_LOST)
		report_gap(follower, GAP_MISMATCH);
	return NULL;
}

/* With branch broadcast the trace gives every address but those that follow in A32 code. */
static bool step_without_code(struct flow_decoder *follower, struct instruction_range *range)
{
	if (range->isa != ISA_A32 || !has_option(follower, ETMCR_BRANCH_BROADCAST)) {
		report_gap(follower, range->isa == ISA_JAZELLE ? GAP_UNSUPPORTED : GAP_NO_IMAGE);
		return false;
	}
	range->end = range->start + 4;
	range->count = 1;
	range->last_size = 4;
	range->last = INSN_UNKNOWN;
	walker_set_address(&follower->walker, (uint32_t)range->end, ISA_A32);
	return true;
}

static void step(struct flow_decoder *follower, struct code_block *block,
		 struct instruction_range *range)
{
	struct etm3_state *state = etm3_state(follower);
	struct walker *walker = &follower->walker;
	bool taken = range->taken;

	if (state->in_it_block || !taken)
		range->last |= INSN_CONDITIONAL;
	state->in_it_block = state->in_it_block ? state->in_it_block - 1 : block->it_length;

	if (taken && (range->last & INSN_INDIRECT))
		walker->block = block->next[true] = &walker_awaiting;
	else if (block->next[taken])
		walker->block = block->next[taken];
	else
		walker->block =
			block_cache_successor(walker->cache, &walker->view, block, taken, true);
}

/* Older cores trace each half of a 32-bit Thumb instruction. */
static bool is_first_half(struct flow_decoder *follower, const struct instruction_range *range)
{
	struct etm3_state *state = etm3_state(follower);

	if (range->last_size != 4 || range->isa == ISA_A32 ||
	    (follower->source->registers[REG_ETMIDR] & ETMIDR_THUMB32_AS_ONE))
		return false;
	state->half_done = !state->half_done;
	return state->half_done;
}

static void take_atom(struct flow_decoder *follower, bool executed)
{
	struct etm3_state *state = etm3_state(follower);
	struct code_block *block = current_instruction(follower);
	struct instruction_range range;

	if (!block || is_first_half(follower, &block->range))
		return;
	range = block->range;
	range.taken = executed;
	if (range.count)
		step(follower, block, &range);
	else if (!step_without_code(follower, &range))
		return;

	retire_last(follower, false);
	if (has_option(follower, ETMCR_CYCLE_ACCURATE)) {
		range.cycles = MIN(state->cycles, UINT32_MAX);
		range.has_cycles = true;
		state->cycles -= range.cycles;
	}
	state->last = range;
}

void etm3_follow_atoms(struct flow_decoder *follower, struct p_header fields)
{
	struct etm3_state *state = etm3_state(follower);

	state->cycles += fields.waits;
	for (unsigned int i = 0; i < fields.atom_count; i++) {
		state->cycles += fields.waits_per_atom;
		state->unstacking = false;
		take_atom(follower, fields.atoms >> i & 1);
	}
}

static void take_exception(struct flow_decoder *follower, const struct packet *packet)
{
	struct etm3_state *state = etm3_state(follower);
	bool known = walker_resolve(&follower->walker);
	uint64_t address = follower->walker.state->address;

	if (packet->flags & CANCELS_INSTRUCTION) {
		/* After a return from an exception it is the unstacking that was given up. */
		known = state->last.count || state->half_done;
		if (state->last.count && !state->half_done) {
			address = state->last.start;
			state->cycles += state->last.cycles;
			state->last = (struct instruction_range){ 0 };
		}
	}
	retire_last(follower, true);
	if (packet->exception)
		walker_exception(&follower->walker, packet->exception,
				 known && !state->unstacking ? &address : NULL);
}

/* A branch that the code does not have is worth counting, but the trace is right. */
static void check_branch(struct flow_decoder *follower, const struct packet *packet)
{
	const struct instruction_range *last = &etm3_state(follower)->last;
	struct walker *walker = &follower->walker;

	if (last->count && !(last->last & INSN_UNKNOWN) && walker_resolve(walker) &&
	    walker->state->address != packet->address)
		stats_count_mismatch(&walker->stats, last->start);
}

static void take_branch(struct flow_decoder *follower, const struct packet *packet)
{
	struct etm3_state *state = etm3_state(follower);
	struct walker *walker = &follower->walker;

	if (packet->exception || (packet->flags & CANCELS_INSTRUCTION))
		take_exception(follower, packet);
	else
		check_branch(follower, packet);
	retire_last(follower, true);
	walker_settle(walker);
	if (walker->state->whereabouts == ADDRESS_LOST)
		report_cycles(follower);
	if (packet->flags & HAS_STATE)
		walker_set_context(walker, &packet->context);
	walker_jump(walker, packet->address, packet->isa, ONE_INSTRUCTION);
	state->in_it_block = 0;
	state->half_done = state->unstacking = false;
}

void etm3_follow_isync(struct flow_decoder *follower, const struct packet *packet)
{
	struct walker *walker = &follower->walker;
	bool continues = follower->state.started && packet->detail == ISYNC_PERIODIC;

	if (packet->detail == ISYNC_OVERFLOW)
		walker_gap(walker, GAP_OVERFLOW);
	else if (!continues)
		walker_event(walker,
			     (struct flow_event){ .kind = FLOW_TRACE_ON,
						  .reason = packet->detail == ISYNC_DEBUG_EXIT ?
								    TRACE_ON_DEBUG_EXIT :
								    TRACE_ON_ENABLED });
	else if (walker_resolve(walker) && walker->state->address != packet->address)
		walker_gap(walker, GAP_MISMATCH);

	if (packet->cycles)
		walker_event(walker,
			     (struct flow_event){ .kind = FLOW_CYCLES, .value = packet->cycles });
	follower->state.started = true;
	walker_clear_return_stack(walker);
	walker_set_context(walker, &packet->context);
	walker_set_address(walker, packet->address, packet->isa);
}

/* A periodic I-sync that only confirms what is known leaves the last instruction open. */
static bool is_news(struct flow_decoder *follower, const struct packet *packet)
{
	struct walker *walker = &follower->walker;

	return packet->detail != ISYNC_PERIODIC || packet->cycles || !walker_resolve(walker) ||
	       walker->state->address != packet->address ||
	       memcmp(&walker->state->context, &packet->context, sizeof(packet->context)) != 0;
}

static void take_isync(struct flow_decoder *follower, const struct packet *packet)
{
	if (!(packet->flags & HAS_ADDRESS))
		return;
	if (packet->detail != ISYNC_PERIODIC)
		etm3_flush(follower);
	else if (is_news(follower, packet))
		retire_last(follower, true);
	etm3_follow_isync(follower, packet);
}

struct flow_event etm3_timestamp_event(const struct trace_source *source,
				       const struct packet *packet)
{
	uint64_t value = packet->value;

	if (!(source->registers[REG_ETMCCER] & ETMCCER_BINARY_TIMESTAMPS))
		for (unsigned int shift = 1; shift < 64; shift *= 2)
			value ^= value >> shift; /* from Gray code */
	return (struct flow_event){ .kind = FLOW_TIMESTAMP, .value = value };
}

void etm3_follow(struct flow_decoder *follower, const struct packet *packet)
{
	struct walker *walker = &follower->walker;

	if (packet->kind == PACKET_ISYNC)
		take_isync(follower, packet);
	if (!follower->state.started && packet->kind != PACKET_TIMESTAMP)
		return;

	switch (packet->kind) {
	case PACKET_ATOMS:
		etm3_follow_atoms(follower,
				  etm3_p_header(packet->bytes[0],
						has_option(follower, ETMCR_CYCLE_ACCURATE)));
		break;
	case PACKET_ADDRESS:
		take_branch(follower, packet);
		break;
	case PACKET_CONTEXT:
	case PACKET_VMID:
		retire_last(follower, true);
		walker_set_context(walker, &packet->context);
		break;
	case PACKET_TIMESTAMP:
		defer(follower, etm3_timestamp_event(follower->source, packet));
		break;
	case PACKET_EVENT:
		defer(follower, (struct flow_event){ .kind = FLOW_TRACE_EVENT });
		break;
	case PACKET_CYCLE_COUNT:
		defer(follower,
		      (struct flow_event){ .kind = FLOW_CYCLES, .value = packet->cycles });
		break;
	case PACKET_EXCEPTION_RETURN:
		retire_last(follower, true);
		walker_event(walker, (struct flow_event){ .kind = FLOW_EXCEPTION_RETURN });
		etm3_state(follower)->unstacking = follower->source->profile == PROFILE_M;
		break;
	default:
		break;
	}
}
