#include "decode/records/record_check.h"

#include <elf.h>

#include "decode/records/branches.h"
#include "decode/records/call_site.h"

/* How many arcs may fail to settle whether a hook is right. */
#define HOOK_TRIES_MAX 64

/* The function that starts at a link-time address, or NULL. */
static const struct symbol *entry_at(const struct image *image, uint64_t address)
{
	const struct symbol *function = image_function_at(image, address);

	return function && address - function->start <= (image->machine == EM_ARM) ? function :
										     NULL;
}

/* Number `n` of the values that differ from an address in one hex digit; there are 15 a digit. */
static uint64_t with_other_digit(uint64_t address, unsigned int n)
{
	return address ^ (uint64_t)(1 + n % 15) << 4 * (n / 15);
}

static unsigned int other_digit_count(const struct image *image)
{
	return 15 * 2 * image->pointer_size;
}

void record_check_notice(struct record_check *check, const struct stages *stages,
			 const struct image_notice *notice)
{
	const struct mapping *mapping = &stages->mapping;
	bool is_known_build =
		mapping->image && build_id_matches(&mapping->image->build_id, &notice->build_id);

	check->hook_line = is_known_build && !notice->has_checksum && !mapping->offset_given ?
				   notice->line :
				   0;
	check->is_right_build |= is_known_build;
	check->hook = notice->hook;
	check->hook_tries = 0;
}

static bool fits_at(struct mapping mapping, uint64_t offset, uint64_t callee, uint64_t caller)
{
	mapping.offset = offset;
	return entry_at(mapping.image, mapping_link_address(&mapping, callee)) &&
	       call_site_before(mapping.image, mapping_link_address(&mapping, caller)) !=
		       CALL_SITE_NO;
}

/* Finds the one load offset that fits a record: none at all, or that of a hook with another digit.
 */
static bool find_offset(const struct record_check *check, const struct mapping *mapping,
			uint64_t callee, uint64_t caller, uint64_t *offset)
{
	unsigned int found = 0;

	*offset = 0;
	if (fits_at(*mapping, 0, callee, caller))
		return true;
	for (unsigned int n = 0; n < other_digit_count(mapping->image); n++) {
		uint64_t other = mapping->offset + with_other_digit(check->hook, n) - check->hook;

		if (other % 4 == 0 && fits_at(*mapping, other, callee, caller) &&
		    call_site_before(mapping->image, caller - other) == CALL_SITE_YES) {
			*offset = other;
			found++;
		}
	}
	return found == 1;
}

int record_check_hook(struct record_check *check, struct stages *stages, uint64_t callee,
		      uint64_t caller)
{
	struct mapping *mapping = &stages->mapping;
	const struct gap gap = { GAP_HOOK_DAMAGED, check->hook_line, 0 };
	uint64_t offset;

	if (!check->hook_line || check->hook_tries++ >= HOOK_TRIES_MAX)
		return 0;
	if (fits_at(*mapping, mapping->offset, callee, caller)) {
		if (!mapping->offset || !fits_at(*mapping, 0, callee, caller))
			check->hook_line = 0;
		return 0;
	}
	/* With no offset the hook is where it was linked, which noise would hardly bring about. */
	if (!mapping->offset || !find_offset(check, mapping, callee, caller, &offset))
		return 0;
	/* After a move, the old copy may still run for a while; it is found without help. */
	if (!offset && !stages->last_notice.is_start &&
	    !image_has_code_at(mapping->image, mapping_link_address(mapping, callee)))
		return 0;
	mapping->offset = offset;
	check->hook_line = 0;

	int err = events_gap(stages->events, NULL, gap);

	return err ? err : 1;
}

static enum call_site judge_caller(struct stages *stages, uint64_t caller, bool *is_outside)
{
	struct program_address site;

	/* A call may be the last instruction of the image. */
	*is_outside = false;
	if (stages_locate(stages, caller - 2, &site) || !site.program->image)
		return CALL_SITE_UNKNOWN;
	*is_outside = !image_has_code_at(site.program->image, site.address);
	return call_site_before(site.program->image, site.address + 2);
}

/* Outside the code lie ROMs and other stages. But one digit away from a call of the callee is
 * noise. */
static bool is_near_miss(struct stages *stages, struct program_address callee, uint64_t caller)
{
	struct image *image = callee.program->image;

	for (unsigned int n = 0; n < other_digit_count(image); n++) {
		uint64_t site = mapping_link_address(&stages->mapping, with_other_digit(caller, n)),
			 target;

		if (direct_call_target(image, site, &target) &&
		    entry_at(image, target) == entry_at(image, callee.address))
			return true;
	}
	return false;
}

static bool is_handler_site(const struct record_check *check, uint64_t caller)
{
	for (size_t i = 0; i < MIN(check->handler_site_count, HANDLER_SITES); i++)
		if (check->handler_sites[i] == caller)
			return true;
	return false;
}

bool record_check_doubts(struct record_check *check, struct stages *stages, uint64_t callee,
			 uint64_t caller)
{
	struct program_address entry;
	const struct symbol *function;
	bool is_outside;

	/* Any other callee is another stage's, or is reported by stages_finish(). */
	if (stages_locate(stages, callee, &entry) || !entry.program->image ||
	    !(function = entry_at(entry.program->image, entry.address)))
		return false;

	enum call_site site = judge_caller(stages, caller, &is_outside);

	check->is_right_build |= site == CALL_SITE_YES;
	if ((site != CALL_SITE_NO && !(is_outside && is_near_miss(stages, entry, caller))) ||
	    is_handler_site(check, caller))
		return false;
	if (may_be_handler(entry.program->image, function)) {
		check->handler_sites[check->handler_site_count++ % HANDLER_SITES] = caller;
		return false;
	}
	/* Until one caller fits, the fault may lie with the ELF and not with the record. */
	check->early_arcs += !check->is_right_build;
	return check->is_right_build;
}

int record_check_finish(const struct record_check *check, struct events *events)
{
	if (!check->early_arcs)
		return 0;
	diag_note(
		events->diag,
		"%s: in the first %" PRIu64
		" arc%s the caller is no call site, and is shown as logged: line noise, or another build",
		events->capture, check->early_arcs, plural(check->early_arcs));
	return check->is_right_build ?
		       events_gap(events, NULL, (struct gap){ .cause = GAP_RECORD_IN_DOUBT }) :
		       0;
}
