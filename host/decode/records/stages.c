#include "decode/records/stages.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

void stages_init(struct stages *stages, struct events *events, struct resolver_images images)
{
	static const struct address_map no_images;

	*stages = (struct stages){ .events = events, .images = images };
	if (!images.given)
		stages->images.given = &no_images;
	stages->match.images = stages->images.given;
	stages->undecided = stages->images.given->mappings.count > 1;
}

void stages_free(struct stages *stages)
{
	free(stages->match.candidates.items);
}

static const struct mapping *find_by_id(const struct address_map *map, const struct build_id *id)
{
	for (size_t i = 0; map && i < map->mappings.count; i++)
		if (build_id_matches(&map->mappings.items[i].image->build_id, id))
			return &map->mappings.items[i];
	return NULL;
}

static bool same_id(const struct build_id *a, const struct build_id *b)
{
	return (!a->size && !b->size) || build_id_matches(a, b) || build_id_matches(b, a);
}

static void follow_hook(struct stages *stages)
{
	uint64_t hook = stages->last_notice.hook;

	stages->program->was_relocated |= hook != stages->program->first_hook;
	/* With no image, the best guess is that the program started where it was linked. */
	if (!stages->mapping.image)
		stages->mapping.offset = hook - stages->first_hook;
	else if (!stages->mapping.offset_given)
		hook_offset(stages->mapping.image, hook, &stages->mapping.offset);
}

/* Starts the stage of the last notice. `mapping` is NULL if it has no image. */
static int start_program(struct stages *stages, const struct mapping *mapping)
{
	const struct image_notice *notice = &stages->last_notice;
	uint64_t fingerprint =
		notice->hook ^ (uint64_t)(notice->code_distance * 31 + notice->data_distance) << 32;
	int err = catalog_stage(stages->events->catalog, mapping ? mapping->image : NULL,
				&notice->build_id, fingerprint, &stages->program);

	if (err)
		return err;
	events_begin_stage(stages->events, stages->program);
	stages->mapping = mapping ? *mapping : (struct mapping){ 0 };
	stages->any_image_used |= mapping != NULL;
	stages->first_hook = notice->hook;
	if (!stages->program->first_hook)
		stages->program->first_hook = notice->hook;
	stages->program->was_relocated |= stages->printed_offset != 0;
	if (!mapping || mapping->image->machine == EM_NONE) {
		stages->program->pointer_size = notice->pointer_size;
		stages->program->big_endian = notice->big_endian;
	}
	follow_hook(stages);
	return 0;
}

static void describe_place(const struct stages *stages, char *text, size_t size)
{
	snprintf(text, size, "%s", stages->events->capture);
	if (stages->has_notice)
		message_append(text, size, "", ": line %" PRIu64, stages->last_notice.line);
}

static void keep_mismatch(struct stages *stages, const char *place)
{
	const struct address_map *given = stages->images.given;
	const struct mapping *unused;
	struct diag why = { 0 };

	if (stages->mismatch[0])
		return;
	/* Where build IDs rule out every image, that makes the best message. */
	if (!address_map_pick(given, &stages->last_notice.build_id, place, &why, &unused)) {
		if (given->mappings.count == 1)
			diag_set_error(
				&why,
				"%s: %s is the wrong ELF: the stage that ran has its functions at other addresses",
				place, given->mappings.items[0].image->path);
		else
			diag_set_error(
				&why,
				"%s: wrong ELF files: none has its functions where the stage that ran has",
				place);
	}
	memcpy(stages->mismatch, why.error, sizeof(stages->mismatch));
}

int stages_decide(struct stages *stages)
{
	const struct stage_candidate *best[2];
	enum stage_verdict verdict = stage_match_verdict(&stages->match, best);
	const struct mapping *mapping = verdict == STAGE_FOUND ? &best[0]->mapping : NULL;
	char place[DIAG_MESSAGE_SIZE / 2];

	stages->undecided = false;
	describe_place(stages, place, sizeof(place));
	if (verdict == STAGE_TWO_FIT)
		return diag_fail(
			stages->events->diag, ERR_FORMAT,
			"%s: both %s and %s fit the stage that ran, and nothing in the log tells them apart; give only one, or link with build IDs",
			place, best[0]->mapping.image->path, best[1]->mapping.image->path);
	if (verdict == STAGE_NONE_FITS)
		keep_mismatch(stages, place);
	if (stages->has_notice)
		return start_program(stages, mapping);
	if (verdict == STAGE_NO_EVIDENCE)
		return 0;
	stages->mapping = mapping ? *mapping : (struct mapping){ 0 };
	return catalog_program(stages->events->catalog, stages->mapping.image, NULL,
			       &stages->program);
}

int stages_want_callees(struct stages *stages)
{
	if (!stages->has_notice && stage_match_bare(&stages->match, stages->printed_offset))
		return diag_no_memory(stages->events->diag);
	stages->undecided = stages->match.candidates.count != 0;
	return stages->undecided;
}

/*
 * A lone image is taken for a log's first stage if it may be in place there, so that a live log is
 * not held up. stages_finish() still checks it.
 */
static bool needs_no_callees(const struct stages *stages, bool is_first)
{
	const struct stage_candidate *only = stages->match.candidates.items;

	return stages->match.candidates.count == 1 &&
	       (only->has_distances || (is_first && stages->images.given->mappings.count == 1 &&
					(only->is_in_place || only->mapping.image->stripped)));
}

static int identify_stage(struct stages *stages, bool is_first)
{
	const struct address_map *given = stages->images.given;
	const struct mapping *mapping =
		find_by_id(given->mappings.count ? given : stages->images.spare,
			   &stages->last_notice.build_id);

	stages->undecided = false;
	if (mapping || !given->mappings.count)
		return start_program(stages, mapping);
	if (stage_match_notice(&stages->match, &stages->last_notice))
		return diag_no_memory(stages->events->diag);
	if (needs_no_callees(stages, is_first))
		return start_program(stages, &stages->match.candidates.items[0].mapping);
	if (!stages->match.candidates.count)
		return stages_decide(stages);
	stages->undecided = true;
	stages->program = NULL;
	stages->mapping = (struct mapping){ 0 };
	return 0;
}

/* With no build ID, a notice that is no start line may still be another stage's, whose was lost. */
static bool is_same_program(const struct stages *stages, const struct image_notice *notice)
{
	const struct image_notice *last = &stages->last_notice;

	if (!stages->has_notice || !same_id(&last->build_id, &notice->build_id))
		return false;
	if (notice->build_id.size)
		return true;
	if (notice->has_distances)
		return last->code_distance == notice->code_distance &&
		       last->data_distance == notice->data_distance;
	for (size_t i = 0; last->hook != notice->hook && i < stages->images.given->mappings.count;
	     i++) {
		const struct mapping *other = &stages->images.given->mappings.items[i];
		uint64_t offset;

		if (other->image != stages->mapping.image &&
		    hook_offset(other->image, notice->hook, &offset) && offset == other->offset)
			return false;
	}
	return true;
}

int stages_apply_notice(struct stages *stages, const struct image_notice *notice)
{
	bool is_first = !stages->has_notice;
	int err = stages->undecided && !is_first ? stages_decide(stages) : 0;
	bool goes_on = !notice->is_start && is_same_program(stages, notice);

	if (err || (goes_on && stages->last_notice.hook == notice->hook))
		return err;
	stages->has_notice = true;
	stages->last_notice = *notice;
	if (goes_on)
		follow_hook(stages);
	else
		err = identify_stage(stages, is_first);
	return err ? err : 1;
}

/* With no notice and no images that overlap, any will do: stages_locate() finds the others. */
static void assume_first_image(struct stages *stages)
{
	const struct address_map *given = stages->images.given;

	if (!stages->has_notice && !stages->program && !stages->mapping.image &&
	    given->mappings.count)
		stages->mapping = given->mappings.items[0];
}

bool stages_set_load_offset(struct stages *stages, uint64_t offset)
{
	stages->printed_offset = offset;
	assume_first_image(stages);
	if (stages->has_notice || stages->mapping.offset_given || stages->mapping.offset == offset)
		return false;
	stages->mapping.offset = offset;
	return true;
}

int stages_current(struct stages *stages, struct program **program)
{
	int err = stages->undecided && stages->has_notice ? stages_decide(stages) : 0;

	if (!err && !stages->program) {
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

	if (is_function_entry(image, linked.address)) {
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
	int err = stages->undecided && stages->has_notice ? stages_decide(stages) : 0;

	if (stages->mismatch[0] && !stages->any_image_used)
		return diag_fail(events->diag, ERR_FORMAT, "%s", stages->mismatch);
	if (stages->mismatch[0])
		diag_note(events->diag, "%s; that stage is shown by address", stages->mismatch);
	for (size_t i = 0; !err && i < events->catalog->programs.count; i++)
		err = check_image(events, events->catalog->programs.items[i]->image,
				  &stages->callee_stats[i]);
	return err;
}
