#include "decode/records/stages.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

#define HOOK_SYMBOL "__cyg_profile_func_enter"

static bool may_be_thumb(const struct image *image)
{
	return image->machine == EM_ARM || image->machine == EM_NONE;
}

/* How far the hook is from where the image has it. False if the image has none. */
static bool hook_offset(const struct image *image, uint64_t hook, uint64_t *offset)
{
	uint64_t linked;

	if (!hook || !image_find_symbol(image, HOOK_SYMBOL, &linked))
		return false;
	*offset = (hook - linked) & ~(uint64_t)may_be_thumb(image);
	return true;
}

/* Without build IDs, an image that has the hook at the logged address is the likeliest. */
static const struct mapping *pick_by_hook(const struct address_map *map,
					  const struct announcement *announcement)
{
	for (size_t i = 0; i < map->mappings.count; i++) {
		const struct mapping *mapping = &map->mappings.items[i];
		uint64_t offset;

		if ((!mapping->image->build_id.size || !announcement->build_id.size) &&
		    hook_offset(mapping->image, announcement->hook, &offset) &&
		    offset == mapping->offset)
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

static const struct mapping *pick(struct stages *stages, const struct announcement *announcement)
{
	const struct address_map *given = stages->images.given;
	const struct mapping *mapping, *by_hook;
	struct diag complaint = { 0 };
	char place[DIAG_MESSAGE_SIZE / 2];

	if (!given->mappings.count)
		return pick_spare(stages, &announcement->build_id);
	snprintf(place, sizeof(place), "%s: line %" PRIu64, stages->events->capture,
		 announcement->line);
	if (address_map_pick(given, &announcement->build_id, place, &complaint, &mapping)) {
		if (!stages->wrong_image[0])
			memcpy(stages->wrong_image, complaint.error, sizeof(stages->wrong_image));
		return NULL;
	}
	if (build_id_matches(&mapping->image->build_id, &announcement->build_id))
		return mapping;
	by_hook = pick_by_hook(given, announcement);
	return by_hook ? by_hook : mapping;
}

static bool same_id(const struct build_id *a, const struct build_id *b)
{
	return (!a->size && !b->size) || build_id_matches(a, b) || build_id_matches(b, a);
}

static int start_program(struct stages *stages, const struct announcement *announcement)
{
	const struct mapping *mapping = pick(stages, announcement);
	int err = catalog_program(stages->events->catalog, mapping ? mapping->image : NULL,
				  &announcement->build_id, &stages->program);

	if (err)
		return err;
	stages->mapping = mapping ? *mapping : (struct mapping){ 0 };
	stages->any_image_used |= mapping != NULL;
	stages->first_hook = announcement->hook;
	if (!mapping || mapping->image->machine == EM_NONE) {
		stages->program->pointer_size = announcement->pointer_size;
		stages->program->big_endian = announcement->big_endian;
	}
	return 0;
}

int stages_announce(struct stages *stages, const struct announcement *announcement)
{
	bool same_program =
		stages->announced && same_id(&stages->last.build_id, &announcement->build_id);

	if (same_program && stages->last.hook == announcement->hook)
		return 0;
	if (!same_program || !announcement->moved) {
		int err = start_program(stages, announcement);

		if (err)
			return err;
	}
	stages->announced = true;
	stages->last = *announcement;
	/* With no image, the best guess is that the program started where it was linked. */
	if (!stages->mapping.image)
		stages->mapping.offset = announcement->hook - stages->first_hook;
	else if (!stages->mapping.offset_given)
		hook_offset(stages->mapping.image, announcement->hook, &stages->mapping.offset);
	return 1;
}

/* Until a log says otherwise, the first image is running. */
static void assume_first_image(struct stages *stages)
{
	const struct address_map *given = stages->images.given;

	if (!stages->announced && !stages->mapping.image && given->mappings.count)
		stages->mapping = given->mappings.items[0];
}

bool stages_relocate(struct stages *stages, uint64_t offset)
{
	assume_first_image(stages);
	if (stages->announced || stages->mapping.offset_given || stages->mapping.offset == offset)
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

int stages_locate(struct stages *stages, uint64_t address, struct place *place)
{
	int err = stages_current(stages, &place->program);
	const struct mapping *running = &stages->mapping, *other;

	if (err)
		return err;
	if (!running->image) {
		bool narrow = place->program->pointer_size != 8 && address <= UINT32_MAX;

		place->address = (address - running->offset) & (narrow ? UINT32_MAX : UINT64_MAX);
		return 0;
	}
	place->address = mapping_link_address(running, address);
	if (image_has_code_at(running->image, place->address))
		return 0;
	other = address_map_find(stages->images.given, address, &place->address);
	if (other && other->image != running->image)
		return catalog_program(stages->events->catalog, other->image, NULL,
				       &place->program);
	place->address = address;
	return 0;
}

void stages_check_entry(struct stages *stages, uint64_t logged, struct place place)
{
	const struct image *image = place.program->image;
	struct fit *fit = &stages->fits[place.program->id];

	if (!image)
		return;

	const struct symbol *symbol = image_function_at(image, place.address);

	if (symbol && place.address - symbol->start <= may_be_thumb(image)) {
		fit->at_entry++;
		return;
	}
	if (!fit->inside && !fit->outside)
		fit->first_misfit = logged;
	fit->inside += symbol != NULL;
	fit->outside += symbol == NULL;
}

static int judge_fit(const struct events *events, const struct image *image, const struct fit *fit)
{
	uint64_t misfits = fit->inside + fit->outside;

	if (!misfits)
		return 0;
	if (image->stripped || !image->function_count)
		return diag_fail(events->diag, ERR_FORMAT,
				 "%s: is stripped: it has no symbols; use the unstripped ELF",
				 image->path);
	if (!fit->at_entry || fit->inside > fit->at_entry)
		return diag_fail(
			events->diag, ERR_FORMAT,
			"%s: %s is the wrong %s: in %" PRIu64 " of %" PRIu64
			" arcs, the callee (such as 0x%08" PRIx64
			") is not the start of a function. If the image was relocated, add @OFFSET",
			events->capture, image->path,
			image->machine == EM_NONE ? "symbol table" : "ELF", misfits,
			misfits + fit->at_entry, fit->first_misfit);
	diag_note(
		events->diag,
		"%s: in %" PRIu64 " of %" PRIu64 " arcs, the callee (such as 0x%08" PRIx64
		") is not the start of a function in %s: another stage, another build, or line noise",
		events->capture, misfits, misfits + fit->at_entry, fit->first_misfit, image->path);
	return 0;
}

int stages_finish(struct stages *stages)
{
	const struct events *events = stages->events;
	int err = 0;

	if (stages->wrong_image[0] && !stages->any_image_used)
		return diag_fail(events->diag, ERR_FORMAT, "%s", stages->wrong_image);
	if (stages->wrong_image[0])
		diag_note(events->diag, "%s; that stage is shown by address", stages->wrong_image);
	for (size_t i = 0; !err && i < events->catalog->programs.count; i++)
		err = judge_fit(events, events->catalog->programs.items[i]->image,
				&stages->fits[i]);
	return err;
}
