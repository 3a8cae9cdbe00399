#include "decode/callstack/blocks.h"

#include <fnmatch.h>

#include "image/inlined_entries.h"

/* The compiler's mark for a call of an inlined function. */
struct marked_entry {
	const struct instance *instance;
	uint32_t instructions_before; /* in its block */
};

struct known_instance {
	const void *key; /* a scope, or a function that has none */
	struct instance instance;
	UT_hash_handle hh;
};

void blocks_forget(struct blocks *blocks)
{
	memset(blocks->recent, 0, sizeof(blocks->recent));
	HASH_RELEASE(blocks->all, free);
	blocks->generation++;
}

void blocks_free(struct blocks *blocks)
{
	blocks_forget(blocks);
	HASH_RELEASE(blocks->instances, free);
	free(blocks->subranges.items);
	free(blocks->entries.items);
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
		wanted.entries_are_marked = image_marks_entries(real->program->image, scope);
		wanted.depth = wanted.parent->depth + 1;
		err = catalog_call(blocks->catalog, &call, &wanted.call);
		if (err)
			return err;
	}
	return keep_instance(blocks, key, wanted, instance);
}

static int instance_at(struct blocks *blocks, struct program *program, uint64_t address,
		       const struct instance **instance)
{
	struct image *image = program->image;
	struct function *real;

	*instance = &blocks->no_symbol;
	if (!image || !image_function_at(image, address))
		return 0;

	const struct scope *scope =
		blocks->real_frames_only ? NULL : image_scope_at(image, address);
	int err = catalog_function_at(blocks->catalog, program, address, &real);

	return err ? err : instance_of(blocks, real, scope, instance);
}

/* Lists the marks at the block's instruction `index`. Returns their number, or an error. */
static int find_entries(struct blocks *blocks, struct function *real, uint64_t address,
			uint32_t index)
{
	const struct scope *copies[SOURCE_FRAMES_MAX];
	size_t count = real && !blocks->real_frames_only ?
			       image_entries_at(real->program->image, address, copies) :
			       0;

	for (size_t i = 0; i < count; i++) {
		struct marked_entry entry = { .instructions_before = index };
		int err = instance_of(blocks, real, copies[i], &entry.instance);

		if (err)
			return err;
		if (!array_push(&blocks->entries, entry))
			return diag_no_memory(blocks->catalog->diag);
	}
	return (int)count;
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
			      const struct block *block)
{
	const struct image *image = block->program->image;
	size_t available = 0, offset = 0;
	const uint8_t *code = image ? image_code(image, block->link_start, &available) : NULL;
	const struct instance *last = NULL, *instance;

	blocks->subranges.count = blocks->entries.count = 0;
	for (unsigned int i = 0; i < range->count; i++) {
		if (!last || offset + 2 <= available) {
			uint64_t address = block->link_start + offset;
			int err = instance_at(blocks, block->program, address, &instance);
			int entries = err ? err : find_entries(blocks, instance->real, address, i);

			if (entries < 0)
				return entries;
			if ((entries || instance != last) &&
			    !array_push(&blocks->subranges,
					(struct subrange){ .instance = instance }))
				return diag_no_memory(blocks->catalog->diag);
			last = instance;
		}
		blocks->subranges.items[blocks->subranges.count - 1].count++;
		if (offset + 2 <= available)
			offset += isa_instruction_size(range->isa, code + offset);
	}
	return 0;
}

/* The index of the first subrange in an instance, or their count. */
static size_t first_subrange_in(const struct blocks *blocks, const struct instance *instance)
{
	size_t index = 0;

	while (index < blocks->subranges.count &&
	       !instance_holds(instance, blocks->subranges.items[index].instance))
		index++;
	return index;
}

/* Makes a call begin at a subrange, or in an empty one just before it. False if memory ran out. */
static bool add_call(struct blocks *blocks, size_t index, const struct instance *instance,
		     enum inlined_call call)
{
	if (!array_reserve(&blocks->subranges, blocks->subranges.count + 1))
		return false;

	struct subrange *at = &blocks->subranges.items[index];

	if (at->instance != instance || at->call) {
		memmove(at + 1, at, (blocks->subranges.count++ - index) * sizeof(*at));
		*at = (struct subrange){ .instance = instance };
	}
	at->call = call;
	return true;
}

/* The call begins with the block's first code of the instance, or else at the mark itself. */
static bool add_marked_call(struct blocks *blocks, const struct marked_entry *entry)
{
	const struct subrange *subranges = blocks->subranges.items;
	size_t index = first_subrange_in(blocks, entry->instance);

	if (index == blocks->subranges.count ||
	    (subranges[index].instance == entry->instance && subranges[index].call)) {
		uint32_t passed = 0;

		for (index = 0; passed < entry->instructions_before || !subranges[index].count;
		     index++)
			passed += subranges[index].count;
	}
	/* A loop at the start of the function jumps back to the address of the mark. */
	return add_call(blocks, index, entry->instance,
			entry->instructions_before ? CALL_ALWAYS : CALL_IF_FROM_OUTSIDE);
}

/*
 * Compilers interleave the instructions of several functions, but seldom across a branch. So
 * without marks, a block enters an instance once at most, and only after a branch that is not the
 * instance's.
 */
static bool add_unmarked_calls(struct blocks *blocks)
{
	for (size_t i = 0; i < blocks->subranges.count; i++) {
		const struct subrange subrange = blocks->subranges.items[i];

		for (const struct instance *in = subrange.instance; subrange.count && in->depth;
		     in = in->parent) {
			size_t first = in->entries_are_marked ? 0 : first_subrange_in(blocks, in);
			const struct subrange *begins = &blocks->subranges.items[first];

			if (!in->entries_are_marked && !(begins->instance == in && begins->call) &&
			    !add_call(blocks, first, in, CALL_IF_FROM_OUTSIDE))
				return false;
		}
	}
	return true;
}

static int add_calls(struct blocks *blocks)
{
	bool ok = true;

	for (size_t i = 0; ok && i < blocks->entries.count; i++)
		if (blocks->entries.items[i].instance->entries_are_marked)
			ok = add_marked_call(blocks, &blocks->entries.items[i]);
	return ok && add_unmarked_calls(blocks) ? 0 : diag_no_memory(blocks->catalog->diag);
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
	if (block->start != STARTS_VENEER &&
	    (!mapping || blocks->real_frames_only || !image_has_inlined_code(mapping->image)))
		block->span = address_map_span(block->key.images, range->start);
	err = cut_into_subranges(blocks, range, block);
	if (!err)
		err = add_calls(blocks);

	const struct subrange *subranges = blocks->subranges.items;

	block->subrange_count = blocks->subranges.count;
	block->in_one_function = block->start != STARTS_VENEER;
	for (uint32_t i = 1; i < block->subrange_count; i++)
		block->in_one_function &=
			subranges[i].instance->real == subranges[0].instance->real;
	return err;
}

int blocks_find_slowly(struct blocks *blocks, const struct address_map *images,
		       const struct instruction_range *range, struct block **found)
{
	const struct block_key key = { range->start, range->end, images };
	struct block *block;
	unsigned int hash;

	HASH_VALUE(&key, sizeof(key), hash);
	HASH_FIND_BYHASHVALUE(hh, blocks->all, &key, sizeof(key), hash, *found);
	if (*found)
		return 0;

	struct block head = { .key = key,
			      .id = HASH_COUNT(blocks->all),
			      .instructions = range->count };
	int err = describe(blocks, range, &head);
	size_t size = head.subrange_count * sizeof(struct subrange);

	if (err)
		return err;
	block = malloc(sizeof(*block) + size);
	if (!block)
		return diag_no_memory(blocks->catalog->diag);
	*block = head;
	memcpy(block->subranges, blocks->subranges.items, size);
	HASH_ADD_BYHASHVALUE(hh, blocks->all, key, sizeof(key), hash, block);
	if (!HASH_ADDED(block)) {
		free(block);
		return diag_no_memory(blocks->catalog->diag);
	}
	*found = block;
	return 0;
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
