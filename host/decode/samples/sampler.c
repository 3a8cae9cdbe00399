#include "decode/samples/sampler.h"

#include <elf.h>

/* Damaged samples can be anywhere. */
#define BLOCKS_MAX 400000

/* Called for each function of a stack, outermost first. The first has no call. */
struct stack_walk {
	struct sampler *sampler;
	const struct address_map *images;
	int (*visit)(void *ctx, struct function *function, const struct call *call, bool inlined);
	void *ctx;
	/* The innermost function so far, and its instruction; NULL if it has no code. */
	struct function *top;
	const struct block *block;
};

static enum isa isa_at(const struct address_map *images, uint64_t address)
{
	uint64_t linked;
	const struct mapping *mapping = address_map_find(images, address, &linked);
	const struct symbol *function = mapping ? image_function_at(mapping->image, linked) : NULL;

	if (mapping && mapping->image->machine == EM_AARCH64)
		return ISA_A64;
	return !function || function->thumb ? ISA_T32 : ISA_A32;
}

static struct instruction_range instruction_at(const struct address_map *images, uint64_t pc,
					       enum isa isa)
{
	size_t available = 0;
	const uint8_t *code = address_map_code(images, pc, &available);
	unsigned int size = code && available >= 2 ? isa_instruction_size(isa, code) : 2;

	return (struct instruction_range){
		pc,         pc + size,         .cycles = 1,       .count = 1,
		.isa = isa, .last_size = size, .has_cycles = true
	};
}

static int walk_into(struct stack_walk *walk, struct function *function, const struct block *block)
{
	const struct block *from = walk->block;
	struct call wanted = { .caller = walk->top, .callee = function };
	const struct call *call = NULL;

	if (from) {
		wanted.from = wanted.site = from->link_start;
		if (from->program->image)
			wanted.at = image_line_at(from->program->image, wanted.site);
	}

	int err = walk->top ? catalog_call(walk->sampler->blocks.catalog, &wanted, &call) : 0;

	walk->top = function;
	walk->block = block;
	return err ? err : walk->visit(walk->ctx, function, call, false);
}

static int walk_instance(struct stack_walk *walk, const struct instance *instance,
			 const struct block *block)
{
	if (!instance->parent)
		return walk_into(walk, instance->function, block);

	int err = walk_instance(walk, instance->parent, block);

	walk->top = instance->function;
	return err ? err : walk->visit(walk->ctx, instance->function, instance->call, true);
}

static int walk_block(struct stack_walk *walk, const struct block *block)
{
	struct function *function;

	if (block_last_instance(block)->real)
		return walk_instance(walk, block_last_instance(block), block);

	int err = catalog_function_at(walk->sampler->blocks.catalog, block->program,
				      block->link_start, &function);

	return err ? err : walk_into(walk, function, block);
}

static int walk_named(struct stack_walk *walk, struct program *program, const char *name)
{
	struct function *function;
	int err = catalog_function_named(walk->sampler->blocks.catalog, program, name, &function);

	return err ? err : walk_into(walk, function, NULL);
}

/* `pc` is the first frame's instruction. Its block is `walk->block` afterwards. */
static int walk_stack(struct stack_walk *walk, const struct unwound_frame *frames, size_t count,
		      bool is_cut, const struct instruction_range *pc)
{
	struct blocks *blocks = &walk->sampler->blocks;
	int err = 0;

	if (HASH_COUNT(blocks->all) > BLOCKS_MAX)
		sampler_forget(walk->sampler);
	for (size_t i = count; !err && i--;) {
		const struct instruction_range range =
			i ? instruction_at(walk->images, frames[i].address, pc->isa) : *pc;
		struct block *block;

		err = blocks_find(blocks, walk->images, &range, &block);
		if (!err && is_cut && !walk->top)
			err = walk_named(walk, block->program, CUT_FUNCTION);
		if (!err)
			err = walk_block(walk, block);
		if (!err && frames[i].was_interrupted)
			err = walk_named(walk, block->program, EXCEPTION_FUNCTION);
	}
	return err;
}

static int open_frame(void *ctx, struct function *function, const struct call *call, bool inlined)
{
	if (!call)
		return stacks_assume(ctx, function);
	return inlined ? stacks_enter_inlined(ctx, call, 0) : stacks_reenter(ctx, call);
}

static int spend_sample(struct core *core, size_t depth)
{
	core->stacks->events->samples++;
	stacks_spend(core, 1);
	return stacks_unwind(core, depth);
}

static int add(struct stack_walk walk, struct core *core, const struct unwound_frame *frames,
	       size_t count, bool is_cut, enum isa isa)
{
	struct events *events = core->stacks->events;
	size_t depth = core->current->frames.count;
	const struct instruction_range pc = instruction_at(walk.images, frames->address, isa);
	const struct execution execution = { &pc, 1, walk.images, core, .starts_window = true };
	int err;

	walk.visit = open_frame;
	walk.ctx = core;
	if ((err = events_set_unit(events, UNIT_SAMPLES)) ||
	    (err = SINK_CALL(events->sink, executed, &execution)) ||
	    (err = walk_stack(&walk, frames, count, is_cut, &pc)))
		return err;
	err = events_point(events, &(struct point){ POINT_SAMPLE, core,
						    .sample = { walk.block->program,
								walk.block->link_start } });
	return err ? err : spend_sample(core, depth);
}

int sampler_add(struct sampler *sampler, struct core *core, const struct address_map *images,
		uint64_t pc, enum isa isa)
{
	return add((struct stack_walk){ .sampler = sampler, .images = images }, core,
		   &(struct unwound_frame){ .address = pc }, 1, false, isa);
}

int sampler_add_stack(struct sampler *sampler, struct core *core, const struct address_map *images,
		      const struct unwound_stack *stack)
{
	core->stacks->events->cut_stacks += stack->is_cut;
	return add((struct stack_walk){ .sampler = sampler, .images = images }, core, stack->frames,
		   stack->count, stack->is_cut, isa_at(images, stack->frames->address));
}

/* Filled from its end, so that the innermost call comes first. */
struct backtrace {
	const struct call *calls[STACK_DEPTH_MAX];
	size_t count;
};

static int add_to_backtrace(void *ctx, struct function *function, const struct call *call,
			    bool inlined)
{
	struct backtrace *backtrace = ctx;

	(void)function;
	(void)inlined;
	if (call && backtrace->count < STACK_DEPTH_MAX)
		backtrace->calls[STACK_DEPTH_MAX - ++backtrace->count] = call;
	return 0;
}

int sampler_add_crash(struct sampler *sampler, struct core *core, const struct address_map *images,
		      const struct unwound_stack *stack, struct crash crash)
{
	struct backtrace backtrace = { .count = 0 };
	struct stack_walk walk = { sampler, images, add_to_backtrace, .ctx = &backtrace };
	const struct instruction_range pc = instruction_at(images, stack->frames->address,
							   isa_at(images, stack->frames->address));
	int err = walk_stack(&walk, stack->frames, stack->count, stack->is_cut, &pc);

	if (err)
		return err;
	crash.function = walk.top;
	if (walk.block->program->image)
		crash.at = image_line_at(walk.block->program->image, walk.block->link_start);
	crash.stack = backtrace.calls + STACK_DEPTH_MAX - backtrace.count;
	crash.depth = backtrace.count;
	return events_point(core->stacks->events,
			    &(struct point){ POINT_CRASH, core, .crash = crash });
}

int sampler_add_without_pc(struct core *core, struct function *function)
{
	size_t depth = core->current->frames.count;
	int err = events_set_unit(core->stacks->events, UNIT_SAMPLES);

	if (!err)
		err = stacks_assume(core, function);
	return err ? err : spend_sample(core, depth);
}

void sampler_forget(struct sampler *sampler)
{
	blocks_forget(&sampler->blocks);
}

void sampler_free(struct sampler *sampler)
{
	blocks_free(&sampler->blocks);
}
