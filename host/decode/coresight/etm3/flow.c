/* Turns ETMv3's packets into flow (Arm IHI 0014, chapter 7). Every instruction has an atom. */
#include "decode/coresight/etm3/etm3.h"

static void emit(struct walker *walker, struct instruction_range *range)
{
	if (range->count)
		walker_emit(walker, range);
	*range = (struct instruction_range){ 0 };
}

static void emit_deferred(struct flow_decoder *decoder)
{
	struct etm3_state *state = etm3_state(decoder);

	for (size_t i = 0; i < state->deferred_count; i++)
		batch_add_event(decoder->walker.batch, &state->deferred[i]);
	memset(state->deferred, 0, state->deferred_count * sizeof(*state->deferred));
	state->deferred_count = 0;
}

/* The last instruction can no longer be cancelled: adds it to the run, and emits a finished run. */
static void retire_last(struct flow_decoder *decoder, bool end_run)
{
	struct etm3_state *state = etm3_state(decoder);
	struct instruction_range *run = &state->run, *last = &state->last;

	if (last->count) {
		last->start = run->count ? run->start : last->start;
		last->count += run->count;
		*run = *last;
		*last = (struct instruction_range){ 0 };
	}
	if (end_run || state->deferred_count || !run->taken || (run->last & INSN_WAYPOINT) ||
	    run->has_cycles || run->count == UINT16_MAX)
		emit(&decoder->walker, run);
	if (state->deferred_count)
		emit_deferred(decoder);
}

/* Reports the cycles that belong to no instruction. */
static void report_cycles(struct flow_decoder *decoder)
{
	struct etm3_state *state = etm3_state(decoder);

	if (state->cycles)
		walker_report(&decoder->walker, FLOW_CYCLES, state->cycles);
	state->cycles = 0;
}

void etm3_flush(struct flow_decoder *decoder)
{
	struct etm3_state *state = etm3_state(decoder);

	retire_last(decoder, true);
	report_cycles(decoder);
	state->in_it_block = 0;
	state->half_done = state->unstacking = false;
}

/* Holds back an event that follows the last instruction, which may still be cancelled. */
static void defer(struct flow_decoder *decoder, struct flow_event event)
{
	struct etm3_state *state = etm3_state(decoder);

	event.offset = walker_offset(&decoder->walker);
	state->deferred[state->deferred_count++] = event;
	if (!state->last.count || state->deferred_count == ETM3_DEFERRED_EVENTS)
		retire_last(decoder, true);
}

static void report_gap(struct flow_decoder *decoder, enum gap_cause cause)
{
	retire_last(decoder, true);
	walker_gap(&decoder->walker, cause);
}

/* The instruction that runs next; or NULL, with the reason reported. */
static struct code_block *current_instruction(struct flow_decoder *decoder)
{
	struct walker *walker = &decoder->walker;
	const struct walk_state *state = walker->state;

	if (walker_has_block(walker))
		return walker->block;
	if (walker_resolve_pc(walker))
		return walker->block =
			       block_cache_find(walker->cache, &walker->space, state->address,
						state->isa, ONE_INSTRUCTION);
	if (state->pc_state != PC_LOST)
		report_gap(decoder, GAP_MISMATCH);
	return NULL;
}

/* With branch broadcast, A32 needs no image: the next address is traced, or is 4 bytes on. */
static bool step_without_code(struct flow_decoder *decoder, struct instruction_range *range)
{
	if (range->isa != ISA_A32 || !etmcr_has(decoder->source, ETMCR_BRANCH_BROADCAST)) {
		report_gap(decoder, range->isa == ISA_JAZELLE ? GAP_UNSUPPORTED : GAP_NO_IMAGE);
		return false;
	}
	range->end = range->start + 4;
	range->count = 1;
	range->last_size = 4;
	range->last = INSN_UNKNOWN;
	walker_set_pc(&decoder->walker, (uint32_t)range->end, ISA_A32);
	return true;
}

static void step(struct flow_decoder *decoder, struct code_block *block,
		 struct instruction_range *range)
{
	struct etm3_state *state = etm3_state(decoder);
	struct walker *walker = &decoder->walker;
	bool taken = range->taken;

	if (state->in_it_block || !taken)
		range->last |= INSN_CONDITIONAL;
	state->in_it_block = state->in_it_block ? state->in_it_block - 1 : block->it_length;

	if (taken && (range->last & INSN_INDIRECT))
		walker->block = block->next[true] = &pending_target_block;
	else if (block->next[taken])
		walker->block = block->next[taken];
	else
		walker->block =
			block_cache_successor(walker->cache, &walker->space, block, taken, true);
}

/* Older cores trace each half of a 32-bit Thumb instruction. */
static bool is_first_half(struct flow_decoder *decoder, const struct instruction_range *range)
{
	struct etm3_state *state = etm3_state(decoder);

	if (range->last_size != 4 || range->isa == ISA_A32 ||
	    (decoder->source->registers[REG_ETMIDR] & ETMIDR_THUMB32_AS_ONE))
		return false;
	state->half_done = !state->half_done;
	return state->half_done;
}

static void handle_atom(struct flow_decoder *decoder, bool executed)
{
	struct etm3_state *state = etm3_state(decoder);
	struct code_block *block = current_instruction(decoder);
	struct instruction_range range;

	if (!block || is_first_half(decoder, &block->range))
		return;
	range = block->range;
	range.taken = executed;
	if (range.count)
		step(decoder, block, &range);
	else if (!step_without_code(decoder, &range))
		return;

	retire_last(decoder, false);
	if (etmcr_has(decoder->source, ETMCR_CYCLE_ACCURATE)) {
		range.cycles = MIN(state->cycles, UINT32_MAX);
		range.has_cycles = true;
		state->cycles -= range.cycles;
	}
	state->last = range;
}

void etm3_follow_atoms(struct flow_decoder *decoder, struct p_header fields)
{
	struct etm3_state *state = etm3_state(decoder);

	state->cycles += fields.waits;
	for (unsigned int i = 0; i < fields.atom_count; i++) {
		state->cycles += fields.waits_per_atom;
		state->unstacking = false;
		handle_atom(decoder, fields.atoms >> i & 1);
	}
}

static void handle_exception(struct flow_decoder *decoder, const struct packet *packet)
{
	struct etm3_state *state = etm3_state(decoder);
	bool known = walker_resolve_pc(&decoder->walker);
	uint64_t address = decoder->walker.state->address;

	if (packet->flags & CANCELS_INSTRUCTION) {
		/* After an exception return, what is cancelled is the unstacking. */
		known = state->last.count || state->half_done;
		if (state->last.count && !state->half_done) {
			address = state->last.start;
			state->cycles += state->last.cycles;
			state->last = (struct instruction_range){ 0 };
		}
	}
	retire_last(decoder, true);
	if (packet->exception)
		walker_exception(&decoder->walker, packet->exception,
				 known && !state->unstacking ? &address : NULL);
}

/* If the image disagrees with a traced branch, count a mismatch and believe the trace. */
static void check_branch(struct flow_decoder *decoder, const struct packet *packet)
{
	const struct instruction_range *last = &etm3_state(decoder)->last;
	struct walker *walker = &decoder->walker;

	if (last->count && !(last->last & INSN_UNKNOWN) && walker_resolve_pc(walker) &&
	    walker->state->address != packet->address)
		stats_count_mismatch(&walker->stats, last->start);
}

static void handle_branch(struct flow_decoder *decoder, const struct packet *packet)
{
	struct etm3_state *state = etm3_state(decoder);
	struct walker *walker = &decoder->walker;

	if (packet->exception || (packet->flags & CANCELS_INSTRUCTION))
		handle_exception(decoder, packet);
	else
		check_branch(decoder, packet);
	retire_last(decoder, true);
	walker_save_pc(walker);
	if (walker->state->pc_state == PC_LOST)
		report_cycles(decoder);
	if (packet->flags & HAS_STATE)
		walker_set_context(walker, &packet->context);
	walker_jump(walker, packet->address, packet->isa, ONE_INSTRUCTION);
	/* Without a block, the fast path leaves the atoms to etm3_follow(). */
	if (unlikely(walker->state->halt_state))
		walker_lose_pc(walker);
	state->in_it_block = 0;
	state->half_done = state->unstacking = false;
}

void etm3_follow_isync(struct flow_decoder *decoder, const struct packet *packet)
{
	struct walker *walker = &decoder->walker;
	bool continues = decoder->state.started && packet->detail == ISYNC_PERIODIC &&
			 !walker->state->halt_state;

	walker->state->halt_state = CORE_RUNNING;
	if (packet->detail == ISYNC_OVERFLOW)
		walker_gap(walker, GAP_OVERFLOW);
	else if (!continues)
		walker_event(walker,
			     (struct flow_event){ .kind = FLOW_TRACE_ON,
						  .reason = packet->detail == ISYNC_DEBUG_EXIT ?
								    TRACE_ON_DEBUG_EXIT :
								    TRACE_ON_ENABLED });
	else if (walker_resolve_pc(walker) && walker->state->address != packet->address)
		walker_gap(walker, GAP_MISMATCH);

	if (packet->cycles)
		walker_report(walker, FLOW_CYCLES, packet->cycles);
	decoder->state.started = true;
	walker_clear_return_stack(walker);
	walker_set_context(walker, &packet->context);
	walker_set_pc(walker, packet->address, packet->isa);
}

/* After a periodic I-sync that changes nothing, the last instruction can still be cancelled. */
static bool isync_changes_state(struct flow_decoder *decoder, const struct packet *packet)
{
	struct walker *walker = &decoder->walker;

	return packet->detail != ISYNC_PERIODIC || packet->cycles || !walker_resolve_pc(walker) ||
	       walker->state->address != packet->address ||
	       memcmp(&walker->state->context, &packet->context, sizeof(packet->context)) != 0;
}

static void handle_isync(struct flow_decoder *decoder, const struct packet *packet)
{
	if (!(packet->flags & HAS_ADDRESS))
		return;
	if (packet->detail != ISYNC_PERIODIC)
		etm3_flush(decoder);
	else if (isync_changes_state(decoder, packet))
		retire_last(decoder, true);
	etm3_follow_isync(decoder, packet);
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

bool etm3_drops_while_halted(struct flow_decoder *decoder, const struct packet *packet)
{
	bool is_reset =
		packet->exception &&
		exception_look_up(decoder->source, packet->exception).kind == EXCEPTION_RESET;

	walker_lose_pc(&decoder->walker);
	if (is_reset || (!packet->atom_count && packet->kind != PACKET_ADDRESS &&
			 packet->kind != PACKET_WAYPOINT_UPDATE))
		return false;
	walker_gap_while_halted(&decoder->walker);
	return true;
}

void etm3_follow(struct flow_decoder *decoder, const struct packet *packet)
{
	struct walker *walker = &decoder->walker;

	if (packet->kind == PACKET_ISYNC)
		handle_isync(decoder, packet);
	if (!decoder->state.started && packet->kind != PACKET_TIMESTAMP)
		return;
	if (unlikely(walker->state->halt_state) && etm3_drops_while_halted(decoder, packet))
		return;

	switch (packet->kind) {
	case PACKET_ATOMS:
		etm3_follow_atoms(decoder,
				  etm3_p_header(packet->bytes[0],
						etmcr_has(decoder->source, ETMCR_CYCLE_ACCURATE)));
		break;
	case PACKET_ADDRESS:
		handle_branch(decoder, packet);
		break;
	case PACKET_CONTEXT:
	case PACKET_VMID:
		retire_last(decoder, true);
		walker_set_context(walker, &packet->context);
		break;
	case PACKET_TIMESTAMP:
		defer(decoder, etm3_timestamp_event(decoder->source, packet));
		break;
	case PACKET_EVENT:
		defer(decoder, (struct flow_event){ .kind = FLOW_TRACE_EVENT });
		break;
	case PACKET_CYCLE_COUNT:
		defer(decoder, (struct flow_event){ .kind = FLOW_CYCLES, .value = packet->cycles });
		break;
	case PACKET_EXCEPTION_RETURN:
		retire_last(decoder, true);
		walker_report(walker, FLOW_EXCEPTION_RETURN, 0);
		etm3_state(decoder)->unstacking = decoder->source->profile == PROFILE_M;
		break;
	default:
		break;
	}
}
