#include "decode/records/resolver.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/util.h"
#include "capture/log/call_run.h"
#include "decode/records/attribution.h"
#include "decode/records/late_hooks.h"
#include "decode/records/record_check.h"

/* A direct-mapped cache comes first, as a uthash look-up would double the time for a record. */
#define RECENT_BITS SMALLER_IF_FUZZING(16, 4)

struct arc_key {
	uint64_t callee, caller;
};

/* One pair of logged addresses. */
struct arc {
	struct arc_key key;
	const struct call *call;  /* if it is a real call */
	bool needs_only_counting; /* for resolver_known_calls() */
	/* Set only if the record might stand for an inlined copy: */
	struct site *site;
	const struct scope *callee_scope, *last_copy;
	const struct call *last_copy_call;
	UT_hash_handle hh;
};

/* One logged return address. */
struct site {
	uint64_t caller;
	struct inline_tracker tracker;
	UT_hash_handle hh;
};

struct resolver {
	struct arc *recent[1 << RECENT_BITS];
	struct arc *arcs;
	struct site *sites;
	struct catalog *catalog;
	struct stages stages;
	struct record_check check;
	bool has_text_records;
	uint64_t guesses;
};

int resolver_new(struct events *events, struct resolver_images images, struct resolver **resolver)
{
	*resolver = calloc(1, sizeof(**resolver));
	if (!*resolver)
		return diag_no_memory(events->diag);
	(*resolver)->catalog = events->catalog;
	stages_init(&(*resolver)->stages, events, images);
	return 0;
}

static inline struct arc **recent_slot(struct resolver *resolver, struct arc_key key)
{
	uint64_t hash = (key.callee * 0x9e3779b97f4a7c15u + key.caller) * 0xff51afd7ed558ccdu;

	return &resolver->recent[hash >> (64 - RECENT_BITS)];
}

static void clear_cache(struct resolver *resolver)
{
	for (const struct arc *arc = resolver->arcs; arc; arc = arc->hh.next)
		*recent_slot(resolver, arc->key) = NULL;
	HASH_RELEASE(resolver->arcs, free);
	HASH_RELEASE(resolver->sites, free);
}

void resolver_free(struct resolver *resolver)
{
	if (!resolver)
		return;
	clear_cache(resolver);
	stages_free(&resolver->stages);
	free(resolver);
}

struct stages *resolver_stages(struct resolver *resolver)
{
	return &resolver->stages;
}

int resolver_apply_notice(struct resolver *resolver, const struct image_notice *notice)
{
	int changed = stages_apply_notice(&resolver->stages, notice);

	if (changed) {
		clear_cache(resolver);
		record_check_notice(&resolver->check, &resolver->stages, notice);
	}
	return MIN(changed, 0);
}

void resolver_set_load_offset(struct resolver *resolver, uint64_t offset)
{
	if (stages_set_load_offset(&resolver->stages, offset))
		clear_cache(resolver);
}

/*
 * Our runtime logs an inlined function with an address of its own, so there is nothing to infer. It
 * is recognised by its notices, or by its symbol interrupt_root.
 */
static bool needs_inline_tracker(const struct resolver *resolver, struct program_address caller,
				 struct program_address callee)
{
	struct image *image = caller.program->image;
	uint64_t address;

	return !resolver->stages.has_notice && image && image->has_lines &&
	       caller.program == callee.program &&
	       !image_find_symbol(image, "interrupt_root", &address);
}

static int attach_site(struct resolver *resolver, struct arc *arc, struct program_address caller)
{
	struct site *site;

	HASH_FIND(hh, resolver->sites, &arc->key.caller, sizeof(uint64_t), site);
	if (!site) {
		site = HASH_ADD_NEW(resolver->sites, caller, &arc->key.caller, sizeof(uint64_t));
		if (!site)
			return ERR_MEMORY;
		inline_tracker_init(&site->tracker, caller);
	}
	/* A direct call of a function that has no inlined code is always a real call. */
	if (!site->tracker.direct || site->tracker.real->first_child)
		arc->site = site;
	arc->callee_scope = image_real_scope_at(caller.program->image, arc->call->to);
	return 0;
}

static int resolve_arc(struct resolver *resolver, struct arc *arc)
{
	struct program_address callee, site;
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

	const struct program_address caller = { site.program, site.address + site_distance };

	enum return_place place = return_place_of(caller, call.callee);
	bool late = late_hook_entry(callee.program->image, &callee.address);

	/* A log with no notice is another runtime's, such as coreboot's, and has no tasks. */
	if (place == RETURN_UNREAD && !resolver->stages.has_notice)
		place = RETURN_AFTER_CALL;
	stages_count_callee(&resolver->stages, arc->key.callee, callee);
	call.to = callee.address;
	call.site = site.address;
	if (place != RETURN_AFTER_CALL)
		err = attribute_without_call(resolver->catalog, caller, place, &call);
	else if (late && site.program == callee.program &&
		 image_function_at(site.program->image, call.site))
		err = attribute_late_call(resolver->catalog, site.program, caller.address, &call);
	else
		err = attribute_call(resolver->catalog, caller, &call);
	if (!err)
		err = catalog_call(resolver->catalog, &call, &arc->call);
	if (!err && needs_inline_tracker(resolver, caller, callee) &&
	    attach_site(resolver, arc, caller))
		return diag_no_memory(resolver->catalog->diag);
	return err;
}

static int find_arc(struct resolver *resolver, struct arc_key key, struct arc **arc)
{
	HASH_FIND(hh, resolver->arcs, &key, sizeof(key), *arc);
	if (*arc)
		return 0;
	if (HASH_COUNT(resolver->arcs) == CATALOG_CALLS_MAX)
		clear_cache(resolver);
	*arc = HASH_ADD_NEW(resolver->arcs, key, &key, sizeof(key));
	return *arc ? resolve_arc(resolver, *arc) : diag_no_memory(resolver->catalog->diag);
}

static int resolve_inlined(struct resolver *resolver, struct arc *arc, const struct call **call)
{
	bool guessed;
	const struct scope *copy =
		inline_tracker_next(&arc->site->tracker, arc->callee_scope, &guessed);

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

static inline bool is_arc(const struct arc *arc, uint64_t callee, uint64_t caller)
{
	return arc && arc->key.callee == callee && arc->key.caller == caller;
}

/* Not inlined, so that a cache hit does not pay for the registers that this needs. */
static __attribute__((noinline)) int resolve_slowly(struct resolver *resolver, uint64_t callee,
						    uint64_t caller, const struct call **call,
						    struct arc **slot)
{
	int err = is_arc(*slot, callee, caller) ?
			  0 :
			  find_arc(resolver, (struct arc_key){ callee, caller }, slot);

	if (err)
		return err;
	*call = (*slot)->call;
	return (*slot)->site ? resolve_inlined(resolver, *slot, call) : 0;
}

int resolver_call(struct resolver *resolver, uint64_t callee, uint64_t caller,
		  const struct call **call)
{
	struct arc **slot = recent_slot(resolver, (struct arc_key){ callee, caller });

	if (unlikely(!is_arc(*slot, callee, caller) || (*slot)->site))
		return resolve_slowly(resolver, callee, caller, call, slot);
	*call = (*slot)->call;
	return 0;
}

static __attribute__((noinline)) int resolve_text_slowly(struct resolver *resolver, uint64_t callee,
							 uint64_t caller, const struct call **call,
							 struct arc **slot)
{
	const struct arc_key key = { callee, caller };
	struct arc *arc = *slot;

	resolver->has_text_records = true;
	if (!is_arc(arc, callee, caller))
		HASH_FIND(hh, resolver->arcs, &key, sizeof(key), arc);
	if (arc) {
		*slot = arc;
	} else {
		int moved = record_check_hook(&resolver->check, &resolver->stages, callee, caller);

		if (moved < 0)
			return moved;
		if (moved)
			clear_cache(resolver);
		if (record_check_doubts(&resolver->check, &resolver->stages, callee, caller))
			return RESOLVER_IN_DOUBT;
	}
	return resolve_slowly(resolver, callee, caller, call, slot);
}

int resolver_text_call(struct resolver *resolver, uint64_t callee, uint64_t caller,
		       const struct call **call)
{
	struct arc **slot = recent_slot(resolver, (struct arc_key){ callee, caller });

	if (unlikely(!is_arc(*slot, callee, caller) || (*slot)->site))
		return resolve_text_slowly(resolver, callee, caller, call, slot);
	*call = (*slot)->call;
	return 0;
}

/* NULL if the record needs resolver_text_call(). */
static __attribute__((noinline)) struct arc *find_known_arc(struct resolver *resolver,
							    struct arc_key key)
{
	struct arc *arc;

	HASH_FIND(hh, resolver->arcs, &key, sizeof(key), arc);
	if (!arc || !resolver->has_text_records || arc->site ||
	    !arc->call->callee->program->pointer_size)
		return NULL;
	arc->needs_only_counting = true;
	return *recent_slot(resolver, key) = arc;
}

size_t resolver_known_calls(struct resolver *resolver, const struct call_run *run, size_t first,
			    const struct call **calls)
{
	size_t i = first;

	for (; i < run->count; i++) {
		const struct arc_key key = { run->records[i].callee, run->records[i].caller };
		struct arc *arc = *recent_slot(resolver, key);

		if (unlikely(!is_arc(arc, key.callee, key.caller) || !arc->needs_only_counting) &&
		    !(arc = find_known_arc(resolver, key)))
			break;
		calls[i] = arc->call;
	}
	return i;
}

bool resolver_has_text_records(const struct resolver *resolver)
{
	return resolver->has_text_records;
}

bool resolver_may_be_caller(struct resolver *resolver, uint64_t address)
{
	struct program_address linked;

	/* The highest addresses are the exception returns of a Cortex-M. */
	return !resolver->stages.images.given->mappings.count || address >> 8 == 0xffffff ||
	       stages_locate(&resolver->stages, address, &linked) || !linked.program->image ||
	       image_has_code_at(linked.program->image, linked.address);
}

int resolver_report_doubts(struct resolver *resolver)
{
	return record_check_finish(&resolver->check, resolver->stages.events);
}

int resolver_function(struct resolver *resolver, uint64_t address, struct function **function,
		      struct source_line *line)
{
	struct program_address linked;
	int err = stages_locate(&resolver->stages, address, &linked);

	if (err)
		return err;
	if (line)
		*line = linked.program->image ?
				image_line_at(linked.program->image, linked.address) :
				(struct source_line){ 0 };
	return catalog_function_at(resolver->catalog, linked.program, linked.address, function);
}

int resolver_caller(struct resolver *resolver, uint64_t return_address, struct function **function,
		    struct source_line *line)
{
	struct program_address returns_to;
	int err = stages_locate(&resolver->stages, return_address, &returns_to);

	*function = NULL;
	if (err || return_place_of(returns_to, NULL) != RETURN_AFTER_CALL)
		return err;
	return resolver_function(resolver, call_site_of(return_address), function, line);
}

int resolver_program(struct resolver *resolver, struct program **program)
{
	return stages_current(&resolver->stages, program);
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
