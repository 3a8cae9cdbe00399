#include "decode/samples/sampler.h"

/* Damaged samples can be anywhere. */
#define BLOCKS_MAX 400000

static int enter_instance(struct core *core, const struct instance *instance)
{
	if (!instance->parent)
		return stacks_assume(core, instance->function);

	int err = enter_instance(core, instance->parent);

	return err ? err : stacks_enter_inlined(core, instance->call, 0);
}

static int enter_block(struct core *core, const struct block *block)
{
	struct function *function;

	if (block_last_instance(block)->real)
		return enter_instance(core, block_last_instance(block));

	int err = catalog_function_at(core->stacks->events->catalog, block->program,
				      block->link_start, &function);

	return err ? err : stacks_assume(core, function);
}

static int spend_sample(struct core *core, size_t depth)
{
	stacks_spend(core, 1);
	return stacks_unwind(core, depth);
}

int sampler_add(struct sampler *sampler, struct core *core, const struct address_map *images,
		uint64_t pc, enum isa isa)
{
	struct events *events = core->stacks->events;
	size_t available = 0, depth = core->current->frames.count;
	const uint8_t *code = address_map_code(images, pc, &available);
	unsigned int size = code && available >= 2 ? isa_instruction_size(isa, code) : 2;
	const struct instruction_range range = {
		pc,         pc + size,         .cycles = 1,       .count = 1,
		.isa = isa, .last_size = size, .has_cycles = true
	};
	const struct execution execution = { &range, 1, images, core, .starts_window = true };
	struct block *block;
	int err;

	if (HASH_COUNT(sampler->blocks.all) > BLOCKS_MAX)
		sampler_forget(sampler);
	if ((err = events_set_unit(events, UNIT_SAMPLES)) ||
	    (err = blocks_find(&sampler->blocks, images, &range, &block)) ||
	    (err = SINK_CALL(events->sink, executed, &execution)) ||
	    (err = enter_block(core, block)))
		return err;
	err = events_point(events,
			   &(struct point){ POINT_SAMPLE, core,
					    .sample = { block->program, block->link_start } });
	events->samples++;
	return err ? err : spend_sample(core, depth);
}

int sampler_add_without_pc(struct core *core, struct function *function)
{
	size_t depth = core->current->frames.count;
	int err = events_set_unit(core->stacks->events, UNIT_SAMPLES);

	if (!err)
		err = stacks_assume(core, function);
	core->stacks->events->samples++;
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
