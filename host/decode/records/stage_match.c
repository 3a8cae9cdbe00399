#include "decode/records/stage_match.h"

#include <elf.h>

#include "decode/records/late_hooks.h"
#include "fwtrace_sample_wire.h"

#define HOOK_SYMBOL "__cyg_profile_func_enter"

/* Line noise may make a few callees miss: an image fits with this many hits for each. */
#define FITS_PER_MISFIT 4
/* Stages share their first functions, so an early choice needs many hits and a clear lead. */
#define SETTLING_FITS 64
#define SETTLING_LEAD 8

static bool may_be_thumb(const struct image *image)
{
	return image->machine == EM_ARM || image->machine == EM_NONE;
}

static bool find_hook(const struct image *image, uint64_t *address)
{
	return image_find_symbol(image, HOOK_SYMBOL, address) ||
	       image_find_symbol(image, FWTRACE_WIRE_SAMPLER_SYMBOL, address);
}

bool hook_offset(const struct image *image, uint64_t hook, uint64_t *offset)
{
	uint64_t symbol;

	if (!hook || !find_hook(image, &symbol))
		return false;
	*offset = (hook - symbol) & ~(uint64_t)may_be_thumb(image);
	return true;
}

bool is_function_entry(const struct image *image, uint64_t address)
{
	const struct symbol *symbol = image_function_at(image, address);

	return symbol && address - symbol->start <= may_be_thumb(image);
}

/* A logged distance may be off by one, for the Thumb bit at either end. */
static bool is_distance(const struct image *image, uint64_t linked, uint32_t logged)
{
	uint32_t slack = may_be_thumb(image);

	return (uint32_t)(linked - logged + slack) <= 2 * slack;
}

/* False if the notice rules the image out. */
static bool judge_notice(struct stage_candidate *candidate, const struct image_notice *notice)
{
	struct mapping *mapping = &candidate->mapping;
	const struct image *image = mapping->image;
	uint64_t offset, hook, code, data;

	if ((image->build_id.size && notice->build_id.size) ||
	    (image->machine != EM_NONE && image->pointer_size != notice->pointer_size))
		return false;
	/* A probe's samples come with no hook, so the image is where the user says that it is. */
	candidate->is_in_place = !notice->hook;
	if (!hook_offset(image, notice->hook, &offset))
		return true;
	candidate->is_in_place = offset == mapping->offset;
	if (!mapping->offset_given)
		mapping->offset = offset;
	if (!notice->has_distances || !find_hook(image, &hook) ||
	    !image_find_symbol(image, FWTRACE_WIRE_CODE_SYMBOL, &code))
		return true;
	/* Data may be loaded apart from code, so its distance can only speak for an image. */
	candidate->has_distances = image_find_data(image, FWTRACE_WIRE_DATA_SYMBOL, &data) &&
				   is_distance(image, data - hook, notice->data_distance);
	return is_distance(image, code - hook, notice->code_distance);
}

/* A file that was given twice is one candidate. */
static bool add_candidate(struct stage_match *match, struct stage_candidate candidate)
{
	for (size_t i = 0; i < match->candidates.count; i++) {
		const struct mapping *earlier = &match->candidates.items[i].mapping;

		if (!strcmp(earlier->image->path, candidate.mapping.image->path) &&
		    earlier->offset == candidate.mapping.offset)
			return true;
	}
	return array_push(&match->candidates, candidate);
}

int stage_match_notice(struct stage_match *match, const struct image_notice *notice)
{
	bool needs_distances = false;

	match->candidates.count = 0;
	for (size_t i = 0; i < match->images->mappings.count; i++) {
		struct stage_candidate candidate = { .mapping = match->images->mappings.items[i] };

		if (!judge_notice(&candidate, notice) ||
		    (needs_distances && !candidate.has_distances))
			continue;
		if (candidate.has_distances && !needs_distances)
			match->candidates.count = 0;
		needs_distances = candidate.has_distances;
		if (!add_candidate(match, candidate))
			return ERR_MEMORY;
	}
	return 0;
}

static bool overlaps_another(const struct address_map *images, const struct mapping *own)
{
	for (size_t i = 0; i < images->mappings.count; i++) {
		const struct mapping *other = &images->mappings.items[i];

		for (size_t k = 0; other != own && k < other->image->function_count; k++) {
			uint64_t address = other->image->functions[k].start + other->offset;

			if (image_has_code_at(own->image, mapping_link_address(own, address)))
				return true;
		}
	}
	return false;
}

int stage_match_bare(struct stage_match *match, uint64_t load_offset)
{
	match->candidates.count = 0;
	for (size_t i = 0; i < match->images->mappings.count; i++) {
		const struct mapping *given = &match->images->mappings.items[i];
		struct stage_candidate candidate = { .mapping = *given };

		if (!given->offset_given)
			candidate.mapping.offset = load_offset;
		if ((load_offset || overlaps_another(match->images, given)) &&
		    !add_candidate(match, candidate))
			return ERR_MEMORY;
	}
	return 0;
}

static bool is_callee(const struct image *image, uint64_t address)
{
	return is_function_entry(image, address) || late_hook_entry(image, &address);
}

void stage_match_callee(struct stage_match *match, uint64_t callee)
{
	uint64_t linked;
	const struct mapping *other = address_map_find(match->images, callee, &linked);
	bool may_be_library = other && is_callee(other->image, linked);

	for (size_t i = 0; i < match->candidates.count; i++) {
		struct stage_candidate *candidate = &match->candidates.items[i];
		const struct image *image = candidate->mapping.image;

		linked = mapping_link_address(&candidate->mapping, callee);
		if (is_callee(image, linked))
			candidate->fits++;
		else if (!may_be_library || image_has_code_at(image, linked))
			candidate->misfits++;
	}
}

static int compare(const struct stage_candidate *a, const struct stage_candidate *b)
{
	return COMPARE(a->fits, b->fits) ?: COMPARE(a->is_in_place, b->is_in_place);
}

enum stage_verdict stage_match_verdict(const struct stage_match *match,
				       const struct stage_candidate *best[2])
{
	best[0] = best[1] = NULL;
	for (size_t i = 0; i < match->candidates.count; i++) {
		const struct stage_candidate *candidate = &match->candidates.items[i];

		if (!best[0] || compare(candidate, best[0]) > 0) {
			best[1] = best[0];
			best[0] = candidate;
		} else if (!best[1] || compare(candidate, best[1]) > 0) {
			best[1] = candidate;
		}
	}
	if (!best[0] || best[0]->misfits * FITS_PER_MISFIT > best[0]->fits)
		return STAGE_NONE_FITS;

	bool is_tie = best[1] && !compare(best[0], best[1]);

	if (best[0]->fits)
		return is_tie ? STAGE_TWO_FIT : STAGE_FOUND;
	return !is_tie && (best[0]->is_in_place || best[0]->has_distances) ? STAGE_FOUND :
									     STAGE_NO_EVIDENCE;
}

bool stage_match_is_settled(const struct stage_match *match)
{
	const struct stage_candidate *best[2];

	return stage_match_verdict(match, best) == STAGE_FOUND && best[0]->fits >= SETTLING_FITS &&
	       (!best[1] || best[0]->fits >= best[1]->fits + SETTLING_LEAD);
}
