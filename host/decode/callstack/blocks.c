#include "decode/callstack/blocks.h"

#include <fnmatch.h>

struct known_instance {
	const void *key; /* a scope, or a function that has none */
	struct instance instance;
	UT_hash_handle hh;
};

void blocks_forget(struct blocks *blocks)
{
	memset(blocks->recent, 0, sizeof(blocks->recent));
	HASH_RELEASE(blocks->all, free);
}

void blocks_free(struct blocks *blocks)
{
	blocks_forget(blocks);
	HASH_RELEASE(blocks->instances, free);
}

static int keep_instance(struct blocks *blocks, const void *key, struct instance wanted,
			 const struct instance **instance)
{
	struct known_instance *known = HASH_ADD_NEW(blocks->instances, key, &key, sizeof(key));

	if (!known)
		return diag_no_memory(blocks->catalog->diag);
	known->instance = wanted;
	known->instance.id = ++blocks->last_instance_id;
	*instance = &known->instance;
	return 0;
}

/* The instance for `scope` if that is an inlined copy in `real`, and else for `real` itself. */
static int instance_of(struct blocks *blocks, struct function *real, const struct scope *scope,
		       const struct instance **instance)
{
	bool inlined = scope && scope->parent;
	const void *key = inlined ? (const void *)scope : real;
	struct instance wanted = { .function = real, .real = real };
	struct known_instance *known;

	HASH_FIND_PTR(blocks->instances, &key, known);
	if (known) {
		*instance = &known->instance;
		return 0;
	}
	if (inlined) {
		struct call call = { .site = scope->address, .at = scope->called_at };
		int err = instance_of(blocks, real, scope->parent, &wanted.parent);

		if (!err)
			err = catalog_function_of(blocks->catalog, real->program, scope,
						  &call.callee);
		if (err)
			return err;
		call.caller = wanted.parent->function;
		wanted.function = call.callee;
		wanted.depth = wanted.parent->depth + 1;
		err = catalog_call(blocks->catalog, &call, &wanted.call);
		if (err)
			return err;
	}
	return keep_instance(blocks, key, wanted, instance);
}

static int subrange_at(struct blocks *blocks, struct program *program, uint64_t address,
		       struct subrange *subrange)
{
	struct image *image = program->image;
	struct function *real;

	*subrange = (struct subrange){ .instance = &blocks->no_symbol };
	if (!image || !image_function_at(image, address))
		return 0;

	const struct scope *scope =
		blocks->real_frames_only ? NULL : image_scope_at(image, address);
	int err = catalog_function_at(blocks->catalog, program, address, &real);

	if (!err)
		err = instance_of(blocks, real, scope, &subrange->instance);
	while (scope && scope->parent && scope->address == address)
		scope = scope->parent;
	subrange->called_below = scope ? scope->depth : 0;
	return err;
}

static enum block_start classify_start(const struct image *image, uint64_t address)
{
	/* GNU ld's names, then LLD's. */
	static const char *const veneers[] = { "__*_veneer", "__*_from_thumb", "__*_from_arm",
					       "__*Thunk_*" };
	const struct symbol *symbol = image ? image_function_at(image, address) : NULL;

	if (!symbol)
		return STARTS_INSIDE;
	for (size_t i = 0; i < ARRAY_SIZE(veneers); i++)
		if (!fnmatch(veneers[i], symbol->name, 0))
			return STARTS_VENEER;

	const char *suffix = symbol->name + symbol_stem_size(symbol->name);

	if (address != symbol->start || strstr(suffix, ".cold"))
		return STARTS_INSIDE;
	return strstr(suffix, ".part") ? STARTS_SPLIT_PART : STARTS_FUNCTION;
}

/* Where the code is missing, instruction sizes are unknown: the last subrange takes the rest. */
static int cut_into_subranges(struct blocks *blocks, const struct instruction_range *range,
			      struct block *block)
{
	const struct image *image = block->program->image;
	size_t available = 0, offset = 0;
	const uint8_t *code = image ? image_code(image, block->link_start, &available) : NULL;
	struct subrange *last = NULL, subrange;

	for (unsigned int i = 0; i < range->count; i++) {
		if (!last || offset + 2 <= available) {
			int err = subrange_at(blocks, block->program, block->link_start + offset,
					      &subrange);

			if (err)
				return err;
			if (!last || subrange.instance != last->instance) {
				last = &block->subranges[block->subrange_count++];
				*last = subrange;
			}
		}
		last->count++;
		if (offset + 2 <= available)
			offset += isa_instruction_size(range->isa, code + offset);
	}
	return 0;
}

static int describe(struct blocks *blocks, const struct instruction_range *range,
		    struct block *block)
{
	const struct mapping *mapping =
		address_map_find(block->key.images, range->start, &block->link_start);
	int err = catalog_program(blocks->catalog, mapping ? mapping->image : NULL, NULL,
				  &block->program);

	if (err)
		return err;
	if (!mapping)
		block->link_start = range->start;
	if (!block->program->pointer_size)
		block->program->pointer_size = range->isa == ISA_A64 ? 8 : 4;
	block->start = classify_start(block->program->image, block->link_start);
	err = cut_into_subranges(blocks, range, block);
	block->in_one_function = block->start != STARTS_VENEER;
	for (uint32_t i = 1; i < block->subrange_count; i++)
		block->in_one_function &=
			block->subranges[i].instance->real == block->subranges[0].instance->real;
	return err;
}

int blocks_find_slowly(struct blocks *blocks, const struct address_map *images,
		       const struct instruction_range *range, struct block **found)
{
	const struct block_key key = { range->start, range->end, images };
	struct block *block, *fitted;
	unsigned int hash;

	HASH_VALUE(&key, sizeof(key), hash);
	HASH_FIND_BYHASHVALUE(hh, blocks->all, &key, sizeof(key), hash, *found);
	if (*found)
		return 0;
	block = calloc(1, sizeof(*block) + range->count * sizeof(struct subrange));
	if (!block)
		return diag_no_memory(blocks->catalog->diag);
	block->key = key;
	block->id = HASH_COUNT(blocks->all);
	block->instructions = range->count;

	int err = describe(blocks, range, block);

	fitted = realloc(block, sizeof(*block) + block->subrange_count * sizeof(struct subrange));
	block = fitted ? fitted : block;
	if (!err) {
		HASH_ADD_BYHASHVALUE(hh, blocks->all, key, sizeof(key), hash, block);
		err = HASH_ADDED(block) ? 0 : diag_no_memory(blocks->catalog->diag);
	}
	if (err)
		free(block);
	else
		*found = block;
	return err;
}

int blocks_describe_call(struct blocks *blocks, struct function *caller, const struct block *from,
			 const struct block *to, const struct instance *target,
			 const struct call **call)
{
	struct call wanted = { .caller = caller, .callee = target->real };

	if (from) {
		wanted.from = wanted.site =
			from->link_start + (from->key.end - from->key.start) - 1;
		if (from->program->image)
			wanted.at = image_line_at(from->program->image, wanted.site);
	}

	int err = wanted.callee ? 0 :
				  catalog_function_named_after(blocks->catalog, to->program,
							       to->link_start, &wanted.callee);

	return err ? err : catalog_call(blocks->catalog, &wanted, call);
}
