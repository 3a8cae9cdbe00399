#include "decode/records/stages.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

#define HOOK_SYMBOL "__cyg_profile_func_enter"

void stages_init(struct stages *stages, struct events *events, struct resolver_images images)
{
	static const struct address_map no_images;

	*stages = (struct stages){ .events = events, .images = images };
	if (!images.given)
		stages->images.given = &no_images;
}

static bool may_be_thumb(const struct image *image)
{
	return image->machine == EM_ARM || image->machine == EM_NONE;
}

/* The load offset: the hook's logged address less its linked one. False if either is unknown. */
static bool hook_offset(const struct image *image, uint64_t hook, uint64_t *offset)
{
	uint64_t symbol;

	if (!hook || !image_find_symbol(image, HOOK_SYMBOL, &symbol))
		return false;
	*offset = (hook - symbol) & ~(uint64_t)may_be_thumb(image);
	return true;
}

/* Without build IDs, an image that has the hook at the logged address is the likeliest. */
static const struct mapping *pick_by_hook(const struct address_map *map,
					  const struct image_notice *notice)
{
	for (size_t i = 0; i < map->mappings.count; i++) {
		const struct mapping *mapping = &map->mappings.items[i];
		uint64_t offset;

		if ((!mapping->image->build_id.size || !notice->build_id.size) &&
		    hook_offset(mapping->image, notice->hook, &offset) && offset == mapping->offset)
			return mapping;
	}
	return NULL;
}

static const struct mapping *pick_spare(struct stages *stages, const struct build_id *id)
{
	const struct address_map *spare = stages->images.spare;

	for (size_t i = 0; spare && i < spare->mappings.count; i++)
		if (build_id_matches(&spare->mappings.items[i].image->build_id, id))
			return &spare->mappings.items[i];
	return NULL;
}

static const struct mapping *pick_image(struct stages *stages, const struct image_notice *notice)
{
	const struct address_map *given = stages->images.given;
	const struct mapping *mapping, *by_hook;
	struct diag mismatch = { 0 };
	char where[DIAG_MESSAGE_SIZE / 2];

	if (!given->mappings.count)
		return pick_spare(stages, &notice->build_id);
	snprintf(where, sizeof(where), "%s: line %" PRIu64, stages->events->capture, notice->line);
	if (address_map_pick(given, &notice->build_id, where, &mismatch, &mapping)) {
		if (!stages->build_id_error[0])
			memcpy(stages->build_id_error, mismatch.error,
			       sizeof(stages->build_id_error));
		return NULL;
	}
	if (build_id_matches(&mapping->image->build_id, &notice->build_id))
		return mapping;
	by_hook = pick_by_hook(given, notice);
	return by_hook ? by_hook : mapping;
}

static bool same_id(const struct build_id *a, const struct build_id *b)
{
	return (!a->size && !b->size) || build_id_matches(a, b) || build_id_matches(b, a);
}

static int start_program(struct stages *stages, const struct image_notice *notice)
{
	const struct mapping *mapping = pick_image(stages, notice);
	int err = catalog_stage(stages->events->catalog, mapping ? mapping->image : NULL,
				&notice->build_id, notice->hook, &stages->program);

	if (err)
		return err;
	events_begin_stage(stages->events, stages->program);
	stages->mapping = mapping ? *mapping : (struct mapping){ 0 };
	stages->any_image_used |= mapping != NULL;
	stages->first_hook = notice->hook;
	if (!mapping || mapping->image->machine == EM_NONE) {
		stages->program->pointer_size = notice->pointer_size;
		stages->program->big_endian = notice->big_endian;
	}
	return 0;
}

int stages_apply_notice(struct stages *stages, const struct image_notice *notice)
{
	bool same_program =
		stages->has_notice && same_id(&stages->last_notice.build_id, &notice->build_id);

	if (same_program && !notice->is_start && stages->last_notice.hook == notice->hook)
		return 0;
	if (!same_program || notice->is_start) {
		int err = start_program(stages, notice);

		if (err)
			return err;
	}
	stages->has_notice = true;
	stages->last_notice = *notice;
	/* With no image, the best guess is that the program started where it was linked. */
	if (!stages->mapping.image)
		stages->mapping.offset = notice->hook - stages->first_hook;
	else if (!stages->mapping.offset_given)
		hook_offset(stages->mapping.image, notice->hook, &stages->mapping.offset);
	return 1;
}

/* Until a notice names another, the first image given is assumed to be running. */
static void assume_first_image(struct stages *stages)
{
	const struct address_map *given = stages->images.given;

	if (!stages->has_notice && !stages->mapping.image && given->mappings.count)
		stages->mapping = given->mappings.items[0];
}

bool stages_set_load_offset(struct stages *stages, uint64_t offset)
{
	assume_first_image(stages);
	if (stages->has_notice || stages->mapping.offset_given || stages->mapping.offset == offset)
		return false;
	stages->mapping.offset = offset;
	return true;
}

int stages_current(struct stages *stages, struct program **program)
{
	int err = 0;

	if (!stages->program) {
		assume_first_image(stages);
		err = catalog_program(stages->events->catalog, stages->mapping.image, NULL,
				      &stages->program);
	}
	*program = stages->program;
	return err;
}

int stages_locate(struct stages *stages, uint64_t address, struct program_address *linked)
{
	int err = stages_current(stages, &linked->program);
	const struct mapping *running = &stages->mapping, *other;

	if (err)
		return err;
	if (!running->image) {
		bool narrow = linked->program->pointer_size != 8 && address <= UINT32_MAX;

		linked->address = (address - running->offset) & (narrow ? UINT32_MAX : UINT64_MAX);
		return 0;
	}
	linked->address = mapping_link_address(running, address);
	if (image_has_code_at(running->image, linked->address))
		return 0;
	other = address_map_find(stages->images.given, address, &linked->address);
	if (other && other->image != running->image)
		return catalog_program(stages->events->catalog, other->image, NULL,
				       &linked->program);
	linked->address = address;
	return 0;
}

void stages_count_callee(struct stages *stages, uint64_t logged, struct program_address linked)
{
	const struct image *image = linked.program->image;
	struct callee_stats *stats = &stages->callee_stats[linked.program->id];

	if (!image)
		return;

	const struct symbol *symbol = image_function_at(image, linked.address);

	if (symbol && linked.address - symbol->start <= may_be_thumb(image)) {
		stats->at_entry++;
		return;
	}
	if (!stats->inside && !stats->outside)
		stats->first_mismatch = logged;
	stats->inside += symbol != NULL;
	stats->outside += symbol == NULL;
}

static int check_image(const struct events *events, const struct image *image,
		       const struct callee_stats *stats)
{
	uint64_t mismatches = stats->inside + stats->outside;

	if (!mismatches)
		return 0;
	if (image->stripped || !image->function_count)
		return diag_fail(events->diag, ERR_FORMAT,
				 "%s: is stripped: it has no symbols; use the unstripped ELF",
				 image->path);
	if (!stats->at_entry || stats->inside > stats->at_entry)
		return diag_fail(
			events->diag, ERR_FORMAT,
			"%s: %s is the wrong %s: in %" PRIu64 " of %" PRIu64
			" arcs, the callee (such as 0x%08" PRIx64
			") is not the start of a function. If the image was relocated, add @OFFSET",
			events->capture, image->path,
			image->machine == EM_NONE ? "symbol table" : "ELF", mismatches,
			mismatches + stats->at_entry, stats->first_mismatch);
	diag_note(
		events->diag,
		"%s: in %" PRIu64 " of %" PRIu64 " arcs, the callee (such as 0x%08" PRIx64
		") is not the start of a function in %s: another stage, another build, or line noise",
		events->capture, mismatches, mismatches + stats->at_entry, stats->first_mismatch,
		image->path);
	return 0;
}

int stages_finish(struct stages *stages)
{
	const struct events *events = stages->events;
	int err = 0;

	if (stages->build_id_error[0] && !stages->any_image_used)
		return diag_fail(events->diag, ERR_FORMAT, "%s", stages->build_id_error);
	if (stages->build_id_error[0])
		diag_note(events->diag, "%s; that stage is shown by address",
			  stages->build_id_error);
	for (size_t i = 0; !err && i < events->catalog->programs.count; i++)
		err = check_image(events, events->catalog->programs.items[i]->image,
				  &stages->callee_stats[i]);
	return err;
}
