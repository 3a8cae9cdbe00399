#include "decode/callstack/builder.h"

void callstack_builder_init(struct callstack_builder *b, struct core *core, struct blocks *blocks,
			    struct edge_graph *graph)
{
	*b = (struct callstack_builder){
		.stack = { .core = core,
			   .blocks = blocks,
			   .counts_instructions = core->stacks->events->unit == UNIT_INSTRUCTIONS },
		.counts = { .graph = graph, .stack = &b->stack },
		.calls.stack = &b->stack,
		.switches.stack = &b->stack,
		.lookahead.switches = &b->switches,
	};
}

void callstack_builder_free(struct callstack_builder *b)
{
	frame_data_free(&b->stack.tracks);
	task_lookahead_free(&b->lookahead);
	call_counts_free(&b->calls);
}

static inline int flush_counts(struct callstack_builder *b)
{
	return call_counts_active(&b->calls) ? call_counts_flush(&b->calls) :
					       edge_counts_flush(&b->counts);
}

/* Opens a frame that has no return address: for `call` or, if that is NULL, for `function`. */
static int enter_root(struct thread_stack *stack, const struct call *call,
		      struct function *function, const struct instance *instance)
{
	const struct frame_state state = { .instance = instance_outermost(instance),
					   .kind = FRAME_ASSUMED };

	return thread_stack_enter(stack, call, 1, function, state);
}

/* The thread was already running in `instance` when the trace came to it. */
static int assume(struct thread_stack *stack, const struct block *block,
		  const struct instance *instance)
{
	struct function *function = instance->real;
	int err = function ? 0 :
			     catalog_function_named(stack->blocks->catalog, block->program,
						    "<unknown>", &function);

	return err ? err : enter_root(stack, NULL, function, instance);
}

/* Replaces a stack that has grown too deep with one frame, for `caller`. */
static int restart_stack(struct thread_stack *stack, struct function *caller)
{
	const struct instance *instance = stack->instance;
	int err = thread_stack_unwind_to(stack, 0);

	if (!err)
		err = events_gap(stack->core->stacks->events, stack->core,
				 (struct gap){ .cause = GAP_STACK_RESTARTED });
	return err ? err : enter_root(stack, NULL, caller, instance);
}

/* A call, or a tail call, from the top frame to `instance` in `to`. */
static inline int enter(struct thread_stack *stack, struct block *from, struct block *to,
			const struct instance *instance, enum frame_kind kind)
{
	struct function *caller = stacks_top(stack->core)->function;
	const struct call *call;
	int err = unlikely(thread_stack_depth(stack) >= THREAD_DEPTH_MAX) ?
			  restart_stack(stack, caller) :
			  0;

	if (!err)
		err = blocks_find_call(stack->blocks, caller, from, to, instance, &call);
	if (unlikely(err))
		return err;
	return thread_stack_enter(
		stack, call, 1, caller,
		(struct frame_state){ instance_outermost(instance), kind, from->key.end, 0 });
}

static int enter_handler(struct callstack_builder *b, struct block *block)
{
	const struct instance *instance = block_first_instance(block);
	struct blocks *blocks = b->stack.blocks;
	struct function *root;
	const struct call *call;
	int err = catalog_function_named(blocks->catalog, block->program, b->switches.exception,
					 &root);

	b->switches.exception[0] = '\0';
	if (!err)
		err = blocks_describe_call(blocks, root, NULL, block, instance, &call);
	return err ? err : enter_root(&b->stack, call, call->callee, instance);
}

/* A jump, or a fall-through, into another function. A cycle of them must not pile up frames. */
static int tail_call(struct thread_stack *stack, struct block *from, struct block *to,
		     const struct instance *instance)
{
	size_t first = thread_stack_returning_depth(stack);
	long earlier =
		instance->real ? thread_stack_find_function(stack, instance->real, first) : -1;

	if (earlier < 0)
		return enter(stack, from, to, instance, FRAME_TAIL_CALLED);
	if (to->start != STARTS_FUNCTION)
		return thread_stack_return_to(stack, earlier + 1);

	/* The function starts again: count a call, but reuse its earlier frame. */
	const struct call *call;
	int err = blocks_describe_call(stack->blocks, stacks_top(stack->core)->function, from, to,
				       instance, &call);

	if (!err)
		err = events_count(stack->core->stacks->events, call, 1, NULL);
	return err ? err : thread_stack_return_to(stack, earlier + 1);
}

/* Handles exceptions, calls and returns. Jumps are left to move_to(). */
__attribute__((always_inline)) static inline int arrive(struct callstack_builder *b,
							struct block *block)
{
	struct thread_stack *stack = &b->stack;
	struct transfer *transfer = &stack->transfer;
	int err = unlikely(b->switches.leaving_exception) ?
			  switches_exception_return(&b->switches, block) :
			  0;

	if (unlikely(b->switches.exception[0]) && !err)
		return enter_handler(b, block);
	/* A veneer only carries the call or jump on, and its cost is the caller's. */
	transfer->through_veneer = block->start == STARTS_VENEER && stack->instance;
	if (err || transfer->kind == TRANSFER_NONE || transfer->through_veneer || !stack->instance)
		return err;

	size_t first = thread_stack_returning_depth(stack);

	switch (classify_arrival(transfer, stack->instance->real,
				 thread_stack_return_address(stack, first), block)) {
	case ARRIVAL_CALL:
		return enter(stack, transfer->from, block, block_first_instance(block),
			     FRAME_CALLED);
	case ARRIVAL_RETURN:
		return thread_stack_return_to(stack, first);
	case ARRIVAL_UNEXPECTED:
		return switches_unexpected_return(&b->switches, block);
	default:
		return 0;
	}
}

/* Makes the subrange's instance the top frame. */
static int move_to(struct thread_stack *stack, struct block *block, const struct subrange *subrange,
		   bool is_call)
{
	const struct instance *instance = subrange->instance;
	struct block *from =
		subrange == block->subranges && stack->transfer.from ? stack->transfer.from : block;
	int err = 0;

	if (unlikely(!stack->instance))
		err = assume(stack, block, instance);
	else if (instance->real != stack->instance->real)
		err = tail_call(stack, from, block, instance);
	if (err || (instance == stack->instance && !is_call))
		return err;
	return thread_stack_move_inline(stack, instance, is_call);
}

static int run_subranges(struct thread_stack *stack, struct block *block, uint64_t cycles)
{
	const struct instance *before = stack->instance;
	uint64_t left = cycles;

	for (uint32_t i = 0; i < block->subrange_count; i++) {
		const struct subrange *subrange = &block->subranges[i];
		bool is_call = subrange_is_call(subrange, before);
		bool stays = (subrange->instance == stack->instance && !is_call) ||
			     stack->transfer.through_veneer;
		int err = stays ? 0 : move_to(stack, block, subrange, is_call);

		if (unlikely(err))
			return err;
		thread_stack_spend(stack, stack->counts_instructions ?
						  subrange->count :
						  block_share(block, subrange, cycles, &left));
	}
	return 0;
}

/* Notes how the range ended. That takes effect when the next block shows where it led. */
static inline void depart(struct callstack_builder *b, struct block *block,
			  const struct instruction_range *range)
{
	struct transfer *transfer = &b->stack.transfer;
	unsigned int last = range->taken ? range->last : 0;

	if (unlikely(transfer->through_veneer))
		return;
	transfer->from = block;
	transfer->taken = range->taken;
	transfer->kind = transfer_kind_of(last);
	b->switches.leaving_exception = last & INSN_EXCEPTION_RETURN;
}

/* Returns 1 if the fast path can now count the range. Otherwise it takes the slow path. */
__attribute__((always_inline)) static inline int
take_block(struct callstack_builder *b, struct block *block, const struct instruction_range *range)
{
	int err = 0;

	if (edge_counts_active(&b->counts)) {
		err = edge_counts_add(&b->counts, block);
		if (!err)
			err = edge_counts_flush(&b->counts);
	} else if (call_counts_active(&b->calls)) {
		err = call_counts_flush(&b->calls);
	}
	if (!err)
		err = arrive(b, block);
	if (!err)
		err = run_subranges(&b->stack, block, range->cycles + b->long_cost);
	if (err)
		return err;
	depart(b, block, range);
	if (!b->counts.graph || b->switches.leaving_exception)
		return 0;
	return span_holds(block->span, range) ? call_counts_start(&b->calls) :
						edge_counts_start(&b->counts);
}

static int take_block_slowly(struct callstack_builder *b, struct block *block,
			     const struct instruction_range *range)
{
	int err = flush_counts(b);

	return err ? err : take_block(b, block, range);
}

static int take_event(struct callstack_builder *b, const struct trace_source *source,
		      const struct flow_event *event)
{
	int err = flush_counts(b);

	if (err)
		return err;
	if (event->kind == FLOW_CONTEXT)
		return switches_context(&b->switches, &event->context);
	if (event->kind == FLOW_EXCEPTION)
		return switches_exception(&b->switches, source, event);
	b->switches.leaving_exception = true;
	return 0;
}

/* Runs what the lookahead has held, now that it is done. */
static int replay_held(struct callstack_builder *b)
{
	struct task_lookahead *ahead = &b->lookahead;
	uint64_t long_cost = b->long_cost;
	size_t count = ahead->held.count;
	int err = 0;

	ahead->held.count = 0;
	b->guessed_switches += !ahead->resumed && ahead->is_in_doubt;
	b->switches.resumed = ahead->resumed;
	for (const struct lookahead_item *held = ahead->held.items; !err && count--; held++) {
		b->long_cost = held->long_cost;
		err = held->block ? take_block_slowly(b, held->block, &held->range) :
				    take_event(b, held->source, &held->event);
	}
	b->long_cost = long_cost;
	return err;
}

/* Returns 1 if the lookahead has held the range or event. Otherwise it holds nothing any more. */
static int offer_to_lookahead(struct callstack_builder *b, const struct lookahead_item *flow)
{
	int result = b->lookahead.held.count ? task_lookahead_take(&b->lookahead, flow) : 0;

	if (!result && b->lookahead.held.count)
		result = replay_held(b);
	if (result || !flow->block || !b->switches.leaving_exception)
		return result;
	result = flush_counts(b);
	if (result || !task_lookahead_begin(&b->lookahead, flow->range.start))
		return result;
	return task_lookahead_take(&b->lookahead, flow);
}

/* For as long as the lookahead holds the trace back, the handler has not yet been left. */
__attribute__((noinline)) static int take_block_after_handler(struct callstack_builder *b,
							      struct block *block,
							      const struct instruction_range *range)
{
	const struct lookahead_item flow = { .block = block,
					     .range = *range,
					     .long_cost = b->long_cost };
	int result = offer_to_lookahead(b, &flow);

	return result ? MIN(result, 0) : take_block_slowly(b, block, range);
}

/* Moves `*range` past those that the tree of calls can count. */
__attribute__((noinline)) static int count_calls(struct callstack_builder *b,
						 const struct address_map *images,
						 const struct instruction_range **range,
						 const struct instruction_range *end)
{
	const struct instruction_range *first = *range;
	struct block *block;
	int err =
		b->switches.leaving_exception ? 0 : call_counts_run(&b->calls, images, range, end);

	if (err || *range == first)
		return err;
	err = blocks_find(b->stack.blocks, images, *range - 1, &block);
	if (!err)
		depart(b, block, *range - 1);
	return err;
}

int callstack_builder_ranges(struct callstack_builder *b, const struct address_map *images,
			     const struct instruction_range *ranges, size_t count)
{
	const struct instruction_range *range = ranges, *end = ranges + count;
	struct block *block;

	while (range < end) {
		if (edge_counts_active(&b->counts)) {
			const struct instruction_range *first = range;

			range = edge_counts_run(&b->counts, first, end, &block);
			if (range != first)
				depart(b, block, range - 1);
			if (range == end)
				break;
		} else if (call_counts_active(&b->calls)) {
			const struct instruction_range *next = range;
			int err = count_calls(b, images, &next, end);

			range = next;
			if (err || range == end)
				return err;
		}

		int result = range->count ? blocks_find(b->stack.blocks, images, range, &block) : 0;

		if (likely(range->count && !result))
			result = unlikely(b->switches.leaving_exception) ?
					 take_block_after_handler(b, block, range) :
					 take_block(b, block, range);
		if (unlikely(result < 0))
			return result;
		range += !result;
	}
	return 0;
}

int callstack_builder_long_range(struct callstack_builder *b, const struct address_map *images,
				 const struct instruction_range *range, uint64_t cost)
{
	int err = flush_counts(b);

	/* With the counts flushed the range takes the slow path, which reads `long_cost`. */
	b->long_cost = cost;
	if (!err)
		err = callstack_builder_ranges(b, images, range, 1);
	b->long_cost = 0;
	return err;
}

int callstack_builder_event(struct callstack_builder *b, const struct trace_source *source,
			    const struct flow_event *event)
{
	int result = offer_to_lookahead(
		b, &(struct lookahead_item){ .source = source, .event = *event });

	return result ? MIN(result, 0) : take_event(b, source, event);
}

int callstack_builder_stop_at(struct callstack_builder *b, const struct address_map *images,
			      uint64_t address)
{
	/* No real range has one byte, so this block is apart from those that ran. */
	const struct instruction_range range = {
		.start = address, .end = address + 1, .count = 1, .isa = ISA_A32
	};
	struct block *block;
	int err = blocks_find(b->stack.blocks, images, &range, &block);

	if (!err)
		err = arrive(b, block);
	return err || b->stack.transfer.through_veneer ?
		       err :
		       move_to(&b->stack, block, block->subranges,
			       subrange_is_call(block->subranges, b->stack.instance));
}

int callstack_builder_flush(struct callstack_builder *b)
{
	int err = b->lookahead.held.count ? replay_held(b) : 0;

	return err ? err : flush_counts(b);
}

int callstack_builder_break(struct callstack_builder *b)
{
	int err = callstack_builder_flush(b);

	return err ? err : switches_break(&b->switches);
}
