#include "decode/records/resolver.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/util.h"
#include "decode/records/attribution.h"

/* uthash alone takes as long as all the rest of the work on a record. */
#define RECENT_BITS SMALLER_IF_FUZZING(14, 4)

struct arc_key {
	uint64_t callee, caller;
};

/* One pair of logged addresses. */
struct arc {
	struct arc_key key;
	const struct call *call; /* if it is a real call */
	/* Where the record might be an inlined function's: */
	struct site *site;
	const struct scope *callee_scope, *last_copy;
	const struct call *last_copy_call;
	UT_hash_handle hh;
};

struct site {
	uint64_t caller;
	struct site_history history;
	UT_hash_handle hh;
};

struct resolver {
	struct arc *recent[1 << RECENT_BITS];
	struct arc *arcs;
	struct site *sites;
	struct catalog *catalog;
	struct stages stages;
	uint64_t guesses;
};

int resolver_new(struct events *events, struct resolver_images images, struct resolver **resolver)
{
	static const struct address_map no_images;

	if (!images.given)
		images.given = &no_images;
	*resolver = calloc(1, sizeof(**resolver));
	if (!*resolver)
		return diag_no_memory(events->diag);
	(*resolver)->catalog = events->catalog;
	(*resolver)->stages.events = events;
	(*resolver)->stages.images = images;
	return 0;
}

static inline struct arc **recent_slot(struct resolver *resolver, struct arc_key key)
{
	uint64_t hash = (key.callee * 0x9e3779b97f4a7c15u + key.caller) * 0xff51afd7ed558ccdu;

	return &resolver->recent[hash >> (64 - RECENT_BITS)];
}

static void forget_addresses(struct resolver *resolver)
{
	for (const struct arc *arc = resolver->arcs; arc; arc = arc->hh.next)
		*recent_slot(resolver, arc->key) = NULL;
	HASH_RELEASE(resolver->arcs, free);
	HASH_RELEASE(resolver->sites, free);
}

void resolver_free(struct resolver *resolver)
{
	if (resolver)
		forget_addresses(resolver);
	free(resolver);
}

int resolver_announce(struct resolver *resolver, const struct announcement *announcement)
{
	int changed = stages_announce(&resolver->stages, announcement);

	if (changed)
		forget_addresses(resolver);
	return MIN(changed, 0);
}

void resolver_relocate(struct resolver *resolver, uint64_t offset)
{
	if (stages_relocate(&resolver->stages, offset))
		forget_addresses(resolver);
}

/* Our own runtime tells an inlined function's record apart, so there is nothing to infer. */
static bool needs_history(const struct resolver *resolver, struct place caller, struct place callee)
{
	struct image *image = caller.program->image;
	uint64_t address;

	return !resolver->stages.announced && image && image->has_lines &&
	       caller.program == callee.program &&
	       !image_find_symbol(image, "interrupt_root", &address);
}

static int attach_site(struct resolver *resolver, struct arc *arc, struct place caller)
{
	struct site *site;

	HASH_FIND(hh, resolver->sites, &arc->key.caller, sizeof(uint64_t), site);
	if (!site) {
		site = calloc(1, sizeof(*site));
		if (!site)
			return ERR_MEMORY;
		site->caller = arc->key.caller;
		site_history_start(&site->history, caller);
		HASH_ADD(hh, resolver->sites, caller, sizeof(uint64_t), site);
		if (!HASH_ADDED(site)) {
			free(site);
			return ERR_MEMORY;
		}
	}
	/* Only a function with inlined code in it can log a record that is not its own. */
	if (!site->history.direct || site->history.real->first_child)
		arc->site = site;
	arc->callee_scope = image_real_scope_at(caller.program->image, arc->call->to);
	return 0;
}

static int describe_arc(struct resolver *resolver, struct arc *arc)
{
	struct place callee, site;
	struct call call = { 0 };
	uint64_t site_distance = arc->key.caller - call_site_of(arc->key.caller);
	int err = stages_locate(&resolver->stages, arc->key.callee, &callee);

	if (!err)
		err = stages_locate(&resolver->stages, call_site_of(arc->key.caller), &site);
	if (!err)
		err = catalog_function_at(resolver->catalog, callee.program, callee.address,
					  &call.callee);
	if (err)
		return err;

	const struct place caller = { site.program, site.address + site_distance };

	stages_check_entry(&resolver->stages, arc->key.callee, callee);
	call.to = callee.address;
	call.site = site.address;
	err = attribute_call(resolver->catalog, caller, &call);
	if (!err)
		err = catalog_call(resolver->catalog, &call, &arc->call);
	if (!err && needs_history(resolver, caller, callee) && attach_site(resolver, arc, caller))
		return diag_no_memory(resolver->catalog->diag);
	return err;
}

static int find_arc(struct resolver *resolver, struct arc_key key, struct arc **found)
{
	struct arc *arc;

	HASH_FIND(hh, resolver->arcs, &key, sizeof(key), arc);
	if (arc) {
		*found = arc;
		return 0;
	}
	if (HASH_COUNT(resolver->arcs) == CATALOG_CALLS_MAX)
		forget_addresses(resolver);
	arc = calloc(1, sizeof(*arc));
	if (!arc)
		return diag_no_memory(resolver->catalog->diag);
	arc->key = key;

	int err = describe_arc(resolver, arc);

	if (!err) {
		HASH_ADD(hh, resolver->arcs, key, sizeof(key), arc);
		err = HASH_ADDED(arc) ? 0 : diag_no_memory(resolver->catalog->diag);
	}
	if (err)
		free(arc);
	else
		*found = arc;
	return err;
}

static int follow_history(struct resolver *resolver, struct arc *arc, const struct call **call)
{
	bool guessed;
	const struct scope *copy =
		site_history_next(&arc->site->history, arc->callee_scope, &guessed);

	resolver->guesses += guessed;
	if (!copy)
		return 0;
	if (copy != arc->last_copy) {
		struct call inlined = { .callee = arc->call->callee, .to = arc->call->to };
		int err = attribute_inlined(resolver->catalog, inlined.callee->program, copy,
					    &inlined);

		if (!err)
			err = catalog_call(resolver->catalog, &inlined, &arc->last_copy_call);
		if (err)
			return err;
		arc->last_copy = copy;
	}
	*call = arc->last_copy_call;
	return 0;
}

int resolver_call(struct resolver *resolver, uint64_t callee, uint64_t caller,
		  const struct call **call)
{
	const struct arc_key key = { callee, caller };
	struct arc **slot = recent_slot(resolver, key);

	if (unlikely(!*slot || (*slot)->key.callee != callee || (*slot)->key.caller != caller)) {
		int err = find_arc(resolver, key, slot);

		if (err)
			return err;
	}
	*call = (*slot)->call;
	return unlikely((*slot)->site) ? follow_history(resolver, *slot, call) : 0;
}

int resolver_function(struct resolver *resolver, uint64_t address, struct function **function,
		      struct source_line *line)
{
	struct place place;
	int err = stages_locate(&resolver->stages, address, &place);

	if (err)
		return err;
	if (line)
		*line = place.program->image ? image_line_at(place.program->image, place.address) :
					       (struct source_line){ 0 };
	return catalog_function_at(resolver->catalog, place.program, place.address, function);
}

int resolver_program(struct resolver *resolver, struct program **program)
{
	return stages_current(&resolver->stages, program);
}

const uint8_t *resolver_bytes(struct resolver *resolver, uint64_t address, size_t *available)
{
	const struct mapping *mapping = &resolver->stages.mapping;
	struct program *program;

	*available = 0;
	if (stages_current(&resolver->stages, &program) || !mapping->image)
		return NULL;
	return image_code(mapping->image, mapping_link_address(mapping, address), available);
}

int resolver_finish(struct resolver *resolver)
{
	const struct events *events = resolver->stages.events;

	if (resolver->guesses)
		diag_note(events->diag,
			  "%s: inlining leaves the caller of %" PRIu64
			  " record%s in doubt; build with -fno-inline to be sure",
			  events->capture, resolver->guesses, plural(resolver->guesses));
	return stages_finish(&resolver->stages);
}
