#include "decode/callstack/blocks.h"

#include <fnmatch.h>

struct known_position {
	const void *key; /* a scope, or a function that has none */
	struct position position;
	UT_hash_handle hh;
};

void blocks_forget(struct blocks *blocks)
{
	memset(blocks->recent, 0, sizeof(blocks->recent));
	HASH_RELEASE(blocks->all, free);
}

void blocks_forget_steps(struct blocks *blocks)
{
	for (struct block *block = blocks->all; block; block = block->hh.next)
		block->first_step = block->last_step = NULL;
}

void blocks_free(struct blocks *blocks)
{
	blocks_forget(blocks);
	HASH_RELEASE(blocks->positions, free);
}

static int keep_position(struct blocks *blocks, const void *key, struct position wanted,
			 const struct position **position)
{
	struct known_position *known = malloc(sizeof(*known));

	if (known) {
		*known = (struct known_position){ .key = key, .position = wanted };
		HASH_ADD_PTR(blocks->positions, key, known);
	}
	if (!known || !HASH_ADDED(known)) {
		free(known);
		return diag_no_memory(blocks->catalog->diag);
	}
	*position = &known->position;
	return 0;
}

/* Of an inlined copy in `real`; or, if `scope` is not one, of `real` itself. */
static int position_of(struct blocks *blocks, struct function *real, const struct scope *scope,
		       const struct position **position)
{
	bool inlined = scope && scope->parent;
	const void *key = inlined ? (const void *)scope : real;
	struct position wanted = { .function = real, .real = real };
	struct known_position *known;

	HASH_FIND_PTR(blocks->positions, &key, known);
	if (known) {
		*position = &known->position;
		return 0;
	}
	if (inlined) {
		struct call call = { .site = scope->address, .at = scope->called_at };
		int err = position_of(blocks, real, scope->parent, &wanted.parent);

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
	return keep_position(blocks, key, wanted, position);
}

static int piece_at(struct blocks *blocks, struct program *program, uint64_t address,
		    struct piece *piece)
{
	struct image *image = program->image;
	struct function *real;

	*piece = (struct piece){ .position = &blocks->nowhere };
	if (!image || !image_function_at(image, address))
		return 0;

	const struct scope *scope =
		blocks->real_frames_only ? NULL : image_scope_at(image, address);
	int err = catalog_function_at(blocks->catalog, program, address, &real);

	if (!err)
		err = position_of(blocks, real, scope, &piece->position);
	while (scope && scope->parent && scope->address == address)
		scope = scope->parent;
	piece->entered_below = scope ? scope->depth : 0;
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

/* Without the code, Thumb instructions cannot be counted: then the first stands for them all. */
static int cut_into_pieces(struct blocks *blocks, const struct instruction_range *range,
			   struct block *block)
{
	const struct image *image = block->program->image;
	size_t available = 0, offset = 0;
	const uint8_t *code = image ? image_code(image, block->link_start, &available) : NULL;
	struct piece *last = NULL, piece;

	for (unsigned int i = 0; i < range->count; i++) {
		if (!last || offset + 2 <= available) {
			int err = piece_at(blocks, block->program, block->link_start + offset,
					   &piece);

			if (err)
				return err;
			if (!last || piece.position != last->position) {
				last = &block->pieces[block->piece_count++];
				*last = piece;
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
	err = cut_into_pieces(blocks, range, block);
	block->in_one_function = block->start != STARTS_VENEER;
	for (uint32_t i = 1; i < block->piece_count; i++)
		block->in_one_function &=
			block->pieces[i].position->real == block->pieces[0].position->real;
	return err;
}

int blocks_find_slowly(struct blocks *blocks, const struct address_map *images,
		       const struct instruction_range *range, struct block **found)
{
	const struct block_key key = { range->start, range->end, images };
	struct block *block, *fitted;

	HASH_FIND(hh, blocks->all, &key, sizeof(key), block);
	if (block) {
		*found = block;
		return 0;
	}
	block = calloc(1, sizeof(*block) + range->count * sizeof(struct piece));
	if (!block)
		return diag_no_memory(blocks->catalog->diag);
	block->key = key;
	block->instructions = range->count;

	int err = describe(blocks, range, block);

	fitted = realloc(block, sizeof(*block) + block->piece_count * sizeof(struct piece));
	block = fitted ? fitted : block;
	if (!err) {
		HASH_ADD(hh, blocks->all, key, sizeof(key), block);
		err = HASH_ADDED(block) ? 0 : diag_no_memory(blocks->catalog->diag);
	}
	if (err)
		free(block);
	else
		*found = block;
	return err;
}
