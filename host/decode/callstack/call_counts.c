/* Follows ranges through the tree of calls, and adds to it. */
#include "decode/callstack/call_tree.h"

#define LEAVES_FUNCTION (INSN_LINK | INSN_RETURN | INSN_INDIRECT | INSN_EXCEPTION_RETURN)

/* One call of call_counts_run(). */
struct run {
	struct call_counts *counts;
	const struct address_map *images;
	const struct instruction_range *first;
	int err;
};

void call_counts_free(struct call_counts *counts)
{
	free(counts->tree);
}

static void forget_links(struct call_tree *tree)
{
	for (; tree->last_link; tree->last_link--)
		tree->link_slots[tree->links[tree->last_link].slot] = 0;
}

int call_counts_start(struct call_counts *counts)
{
	const struct thread_stack *stack = counts->stack;

	if (stack->transfer.through_veneer || stack->transfer.kind == TRANSFER_RETURN ||
	    thread_stack_depth(stack) >= THREAD_DEPTH_MAX - CALL_NODE_DEPTH_MAX)
		return 0;
	if (!counts->tree && !(counts->tree = calloc(1, sizeof(*counts->tree))))
		return diag_no_memory(stack->blocks->catalog->diag);
	if (counts->tree->generation != stack->blocks->generation)
		forget_links(counts->tree);
	counts->tree->generation = stack->blocks->generation;
	counts->running = counts->tree->nodes;
	counts->tree->node_count = 1;
	*counts->running = (struct call_node){
		.span = stack->transfer.from->span,
		.return_address =
			thread_stack_return_address(stack, thread_stack_returning_depth(stack)),
		.function = thread_stack_real_function(stack),
		.instance = stack->instance,
	};
	return 0;
}

static inline size_t slot_of(const void *caller, struct branch branch, unsigned int bits)
{
	return ((uintptr_t)caller + (branch.from << 20) + branch.to) * 0x9e3779b97f4a7c15 >>
	       (64 - bits);
}

static inline bool is_same_branch(struct branch a, struct branch b)
{
	return a.from == b.from && a.to == b.to && a.kind == b.kind;
}

/* The slow path takes cycles of tail calls, and tail calls that return with the base frame. */
static bool tail_call_is_simple(const struct call_node *from, const struct function *target)
{
	for (const struct call_node *node = from; node != from->returns_to; node = node->caller)
		if (node->function == target)
			return false;
	return from->returns_to;
}

/* Fills in a link as the slow path would decide. False if the range must take that path. */
__attribute__((noinline)) static bool make_link(struct run *run, const struct call_node *caller,
						struct branch branch,
						const struct instruction_range *range,
						struct call_link *link)
{
	const struct thread_stack *stack = run->counts->stack;
	struct transfer transfer = { stack->transfer.from, branch.kind, true, false };
	const struct call *call = NULL;
	struct block *to;

	if (range != run->first)
		run->err = blocks_find(stack->blocks, run->images, range - 1, &transfer.from);
	if (!run->err)
		run->err = blocks_find(stack->blocks, run->images, range, &to);
	if (run->err || !span_holds(to->span, range))
		return false;

	const struct instance *instance = block_first_instance(to);
	enum arrival arrival =
		classify_arrival(&transfer, caller->instance->real, NO_RETURN_ADDRESS, to);
	bool stays = arrival == ARRIVAL_JUMP && instance == caller->instance;

	if (arrival == ARRIVAL_UNEXPECTED ||
	    (arrival == ARRIVAL_JUMP && !stays && !tail_call_is_simple(caller, instance->real)))
		return false;
	if (!stays)
		run->err = blocks_find_call(stack->blocks, caller->function, transfer.from, to,
					    instance, &call);
	if (run->err)
		return false;
	*link = (struct call_link){ .caller = caller->function,
				    .images = run->images,
				    .branch = branch,
				    .stays = stays,
				    .span = to->span,
				    .function = call ? call->callee : caller->function,
				    .call = call,
				    .instance = instance };
	return true;
}

/* NULL if the range needs the slow path. */
static inline const struct call_link *find_link(struct run *run, const struct call_node *caller,
						struct branch branch,
						const struct instruction_range *range)
{
	struct call_tree *tree = run->counts->tree;
	size_t slot = slot_of(caller->function, branch, LINK_SLOT_BITS);
	struct call_link *link;

	if (unlikely(tree->last_link == LINKS_MAX))
		forget_links(tree);
	for (; tree->link_slots[slot]; slot = (slot + 1) % ARRAY_SIZE(tree->link_slots)) {
		link = &tree->links[tree->link_slots[slot]];
		if (link->caller == caller->function && is_same_branch(link->branch, branch) &&
		    link->images == run->images)
			return span_holds(link->span, range) ? link : NULL;
	}
	link = &tree->links[tree->last_link + 1];
	if (!range->count || !make_link(run, caller, branch, range, link))
		return NULL;
	link->slot = slot;
	tree->link_slots[slot] = ++tree->last_link;
	return link;
}

/* For a branch that has no node yet: the node that `range` runs in, or NULL for the slow path. */
__attribute__((noinline)) static struct call_node *add_node(struct run *run,
							    struct call_node *caller, uint64_t from,
							    enum transfer_kind kind,
							    const struct instruction_range *range)
{
	const struct branch branch = { from, range->start, kind };
	struct call_tree *tree = run->counts->tree;
	bool has_room = tree->node_count < CALL_NODES_MAX && caller->depth < CALL_NODE_DEPTH_MAX;
	const struct call_link *link = has_room ? find_link(run, caller, branch, range) : NULL;

	if (!link)
		return NULL;
	if (link->stays) {
		caller->span = link->span;
		return caller;
	}

	bool is_call = kind == TRANSFER_CALL;

	if (!is_call && !tail_call_is_simple(caller, link->instance->real))
		return NULL;

	struct call_node *node = &tree->nodes[tree->node_count];

	node->slot = slot_of(caller, branch, NODE_SLOT_BITS);
	tree->node_slots[node->slot] = tree->node_count++;
	node->caller = caller;
	node->branch = branch;
	node->span = link->span;
	node->returns_to = is_call ? caller : caller->returns_to;
	node->return_address = is_call ? from : caller->return_address;
	node->self = 0;
	node->durations = (struct durations){ 0 };
	node->function = link->function;
	node->call = link->call;
	node->instance = link->instance;
	node->depth = caller->depth + 1;
	node->has_frame = false;
	return node;
}

static inline struct call_node *enter_node(struct run *run, struct call_tree *tree,
					   struct call_node *caller, struct branch branch,
					   const struct instruction_range *range, uint64_t spent)
{
	size_t index = tree->node_slots[slot_of(caller, branch, NODE_SLOT_BITS)];
	struct call_node *node = &tree->nodes[index];

	if (!index || node->caller != caller || !is_same_branch(node->branch, branch) ||
	    !span_holds(node->span, range)) {
		node = add_node(run, caller, branch.from, branch.kind, range);
		if (unlikely(!node || node == caller))
			return node;
	}
	charge_node(tree, caller, spent);
	node->entered_at = spent;
	return node;
}

static inline struct call_node *leave_node(struct call_tree *tree, struct call_node *node,
					   const struct instruction_range *range, uint64_t spent)
{
	struct call_node *caller = node->returns_to;

	if (unlikely(!caller || !span_holds(caller->span, range)))
		return NULL;
	charge_node(tree, node, spent);
	do {
		durations_add(&node->durations, spent - node->entered_at);
		node = node->caller;
	} while (unlikely(node != caller));
	return caller;
}

/*
 * The node that `range` runs in, after one that ended at `from` with the flags `last`. NULL if it
 * needs the slow path.
 */
static inline __attribute__((always_inline)) struct call_node *
follow(struct run *run, struct call_tree *tree, struct call_node *node, uint64_t from,
       unsigned int last, const struct instruction_range *range, uint64_t spent)
{
	struct branch branch = { from, range->start, transfer_kind_of(last) };

	if (unlikely(last & INSN_EXCEPTION_RETURN))
		return NULL;
	if (branch.kind == TRANSFER_RETURN || branch.kind == TRANSFER_INDIRECT) {
		if (range->start == node->return_address)
			return leave_node(tree, node, range, spent);
		if (branch.kind == TRANSFER_RETURN)
			return NULL;
		if (span_holds(node->span, range))
			return node;
	}
	return enter_node(run, tree, node, branch, range, spent);
}

/* Compiled once for each value of `in_cycles`. */
static inline __attribute__((always_inline)) const struct instruction_range *
count_ranges(struct run *run, const struct instruction_range *end, bool in_cycles)
{
	static const uint8_t flags_of[] = { [TRANSFER_CALL] = INSN_LINK,
					    [TRANSFER_RETURN] = INSN_RETURN,
					    [TRANSFER_INDIRECT] = INSN_INDIRECT };
	struct call_counts *counts = run->counts;
	const struct instruction_range *range = run->first;
	struct call_tree *tree = counts->tree;
	struct call_node *node = counts->running;
	uint64_t spent = counts->spent, from = counts->stack->transfer.from->key.end;
	unsigned int last = flags_of[counts->stack->transfer.kind];

	while (range < end) {
		if (last & LEAVES_FUNCTION || !span_holds(node->span, range)) {
			struct call_node *next = follow(run, tree, node, from, last, range, spent);

			if (unlikely(!next))
				break;
			node = next;
		}

		const struct address_span span = node->span;

		do {
			spent += in_cycles ? range->cycles : range->count;
			last = range++->last;
		} while (!(last & LEAVES_FUNCTION) &&
			 likely(range < end && span_holds(span, range)));
		from = range[-1].end;
		last = range[-1].taken ? last : 0;
	}
	counts->running = node;
	counts->spent = spent;
	return range;
}

int call_counts_run(struct call_counts *counts, const struct address_map *images,
		    const struct instruction_range **range, const struct instruction_range *end)
{
	struct run run = { counts, images, *range, 0 };

	*range = counts->stack->counts_instructions ? count_ranges(&run, end, false) :
						      count_ranges(&run, end, true);
	counts->ranges += *range - run.first;
	return run.err;
}
