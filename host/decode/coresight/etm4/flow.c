/* Turns ETMv4 and ETE elements into flow (Arm IHI 0064, chapter 5; DDI 0487, chapter D4). */
#include "decode/coresight/etm4/etm4.h"

/* From here up the M profile has no code: a tail-chained exception gives such an address. */
#define M_PROFILE_NO_ADDRESS 0xfeffff00

static void set_context(struct walker *walker, const struct packet *packet)
{
	struct walk_state *state = walker->state;

	if (!(packet->flags & HAS_STATE))
		return;
	walker_set_context(walker, &packet->context);
	if (!walker->block && state->pc_state == PC_KNOWN)
		state->isa = etm4_isa_in_context(state, state->isa);
}

static void set_address(struct walker *walker, const struct packet *packet)
{
	walker_set_pc(walker, packet->address, etm4_isa_in_context(walker->state, packet->isa));
}

static void handle_exception(struct flow_decoder *decoder, const struct packet *packet)
{
	struct walker *walker = &decoder->walker;
	uint64_t address = packet->address;

	set_context(walker, packet);
	if (!(packet->flags & HAS_ADDRESS) ||
	    (decoder->source->profile == PROFILE_M && packet->address >= M_PROFILE_NO_ADDRESS)) {
		walker_exception(walker, packet->exception, NULL);
		walker_lose_pc(walker);
		return;
	}
	if (packet->detail != EXCEPTION_ADDRESS_IS_ALSO_TARGET) {
		if (decoder->source->profile == PROFILE_M)
			address = walker_run_to_interrupted(walker, address);
		else
			walker_run_to(walker, address, STOP_BEFORE);
	}
	walker_exception(walker, packet->exception, &address);
	/* If the handler is not traced, trace resumes here with no address packet. */
	walker_set_pc(walker, address, etm4_isa_in_context(walker->state, packet->isa));
}

static void handle_q(struct walker *walker, const struct packet *packet)
{
	bool has_address = packet->flags & HAS_ADDRESS;

	if (!walker_run_count(walker, packet->value, has_address ? &packet->address : NULL)) {
		bool known = walker_resolve_pc(walker);

		walker_event(walker, (struct flow_event){ .kind = FLOW_UNKNOWN_PATH,
							  .address = walker->state->address,
							  .has_address = known,
							  .value = packet->value });
		walker_clear_return_stack(walker);
	}
	if (has_address)
		set_address(walker, packet);
	else
		walker_lose_pc(walker);
}

static void handle_source_address(struct walker *walker, const struct packet *packet)
{
	/* Whatever came before, the instruction at that address was executed. */
	if (walker_resolve_pc(walker) && walker->state->address > packet->address)
		walker_gap(walker, GAP_MISMATCH);
	if (!walker_resolve_pc(walker))
		set_address(walker, packet);
	walker_run_to(walker, packet->address, TAKE_BRANCH);
}

/* Until a context comes, A32 cannot be told from A64. */
bool etm4_can_walk(const struct flow_decoder *decoder)
{
	const struct trace_source *source = decoder->source;

	return !TRCCONFIGR_INSTP0(source->registers[REG_TRCCONFIGR]) &&
	       (decoder->state.walk.has_context || source->profile == PROFILE_M);
}

/* The elements that stand for instructions. */
static void execute_instructions(struct flow_decoder *decoder, const struct packet *packet)
{
	struct walker *walker = &decoder->walker;

	if (unlikely(walker->state->halt_state)) {
		if (packet->kind != PACKET_EXCEPTION ||
		    exception_look_up(decoder->source, packet->exception).kind != EXCEPTION_RESET) {
			walker_gap_while_halted(walker);
			return;
		}
		walker_lose_pc(walker);
	}
	if (!etm4_can_walk(decoder)) {
		if (walker_resolve_pc(walker))
			walker_gap(walker, GAP_UNSUPPORTED);
		if (packet->kind != PACKET_EXCEPTION)
			return;
	}
	if (packet->kind == PACKET_ATOMS)
		walker_atoms(walker, packet->atoms, packet->atom_count);
	else if (packet->kind == PACKET_EXCEPTION)
		handle_exception(decoder, packet);
	else if (packet->kind == PACKET_Q)
		handle_q(walker, packet);
	else
		handle_source_address(walker, packet);
}

void etm4_execute(struct flow_decoder *decoder, const struct packet *packet)
{
	struct walker *walker = &decoder->walker;

	walker->offset = packet->offset;
	switch (packet->kind) {
	case PACKET_ATOMS:
	case PACKET_EXCEPTION:
	case PACKET_Q:
	case PACKET_SOURCE_ADDRESS:
		execute_instructions(decoder, packet);
		break;
	case PACKET_ADDRESS:
		set_context(walker, packet);
		set_address(walker, packet);
		break;
	case PACKET_CONTEXT:
		set_context(walker, packet);
		break;
	case PACKET_TRACE_INFO:
		walker_clear_return_stack(walker);
		/* What follows a sync point can be decoded, whichever run of the core it is from.
		 */
		if (walker->state->halt_state)
			walker_lose_pc(walker);
		walker->state->halt_state = CORE_RUNNING;
		break;
	case PACKET_TRACE_ON:
		walker->state->halt_state = CORE_RUNNING;
		walker_event(walker, (struct flow_event){ .kind = FLOW_TRACE_ON,
							  .reason = TRACE_ON_ENABLED });
		walker_lose_pc(walker);
		break;
	case PACKET_PE_RESET:
		walker_exception(walker, 0, NULL);
		walker_lose_pc(walker);
		break;
	case PACKET_EXCEPTION_RETURN:
		walker_report(walker, FLOW_EXCEPTION_RETURN, 0);
		/* The target of an exception return never comes from the return stack. */
		if (decoder->source->profile == PROFILE_M)
			walker_lose_pc(walker);
		break;
	case PACKET_FUNCTION_RETURN:
		walker_report(walker, FLOW_FUNCTION_RETURN, 0);
		break;
	case PACKET_TIMESTAMP:
		/* Ignore its cycle count: the next Cycle Count packet includes those cycles. */
		walker_report(walker, FLOW_TIMESTAMP, packet->value);
		break;
	case PACKET_TIMESTAMP_MARKER:
		walker_report(walker, FLOW_TIMESTAMP_MARKER, 0);
		break;
	case PACKET_CYCLE_COUNT:
		if (packet->flags & HAS_CYCLES)
			walker_report(walker, FLOW_CYCLES, packet->cycles);
		break;
	case PACKET_EVENT:
		for (unsigned int number = 0; number < 4; number++)
			if (packet->value >> number & 1)
				walker_report(walker, FLOW_TRACE_EVENT, number);
		break;
	case PACKET_INSTRUMENTATION:
		walker_report(walker, FLOW_INSTRUMENTATION, packet->value);
		break;
	case PACKET_TRANSACTION_START:
		walker_report(walker, FLOW_TRANSACTION_START, 0);
		break;
	case PACKET_TRANSACTION_COMMIT:
		walker_report(walker, FLOW_TRANSACTION_COMMIT, 0);
		break;
	case PACKET_TRANSACTION_FAIL:
		walker_report(walker, FLOW_TRANSACTION_FAIL, 0);
		walker_lose_pc(walker);
		break;
	default:
		break;
	}
}
