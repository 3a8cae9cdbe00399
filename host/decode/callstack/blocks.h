/* Caches what the symbols and DWARF say about each distinct range that has run: a block. */
#pragma once

#include "base/hash.h"
#include "model/events.h"

/* A real function's own code, or one inlined copy of a function within it. */
struct instance {
	struct function *function;     /* the inlined function, or else `real` */
	struct function *real;         /* NULL where no symbol covers the code */
	const struct instance *parent; /* NULL in the real function itself */
	const struct call *call;       /* from the parent */
	unsigned int depth;            /* of inlining */
	uint32_t id;                   /* dense */
	bool entries_are_marked;       /* see image/inlined_entries.h */
};

/* Whether a call of a subrange's instance begins with it. */
enum inlined_call {
	CALL_NONE,
	CALL_IF_FROM_OUTSIDE, /* unless control came to the block from within the instance */
	CALL_ALWAYS,
};

/* Instructions of a block that are all in one instance. A subrange that is a call may have none. */
struct subrange {
	const struct instance *instance;
	uint32_t count;
	enum inlined_call call;
};

enum block_start {
	STARTS_INSIDE,
	STARTS_FUNCTION,
	STARTS_SPLIT_PART, /* the rest of a function whose head was inlined or kept apart */
	STARTS_VENEER,     /* anywhere in a linker's stub, which is no function of the user's */
};

struct block_key {
	uint64_t start, end;
	const struct address_map *images;
};

/* What is read at every visit comes last, so that it shares cache lines with the subranges. */
struct block {
	UT_hash_handle hh;
	struct program *program;
	uint64_t link_start;
	/* The last call into this block and the last out of it, and the block at the other end. */
	struct {
		const struct block *other;
		const struct call *call;
	} in, out;
	/*
	 * The run-time addresses around its start that are all in one instance. Empty in a veneer,
	 * and in an image with inlined frames.
	 */
	struct address_span span;
	struct block_key key;
	uint32_t id; /* dense, until blocks_forget() */
	uint32_t instructions;
	bool in_one_function; /* all its instances have the same `real`, and it is no veneer */
	enum block_start start;
	uint32_t subrange_count;
	struct subrange subranges[];
};

static inline bool span_holds(struct address_span span, const struct instruction_range *range)
{
	return range->start >= span.start && range->end <= span.end && range->start < range->end;
}

/* The innermost instance that holds both, which are in one real function. */
static inline const struct instance *instance_shared(const struct instance *a,
						     const struct instance *b)
{
	while (a != b && (a->depth || b->depth)) {
		if (a->depth > b->depth)
			a = a->parent;
		else
			b = b->parent;
	}
	return a;
}

/* Whether `inner` is `outer`, or is inlined in it. */
static inline bool instance_holds(const struct instance *outer, const struct instance *inner)
{
	while (inner->depth > outer->depth)
		inner = inner->parent;
	return inner == outer;
}

/* `before` is the instance that control was in when it came to the subrange's block. */
static inline bool subrange_is_call(const struct subrange *subrange, const struct instance *before)
{
	return subrange->call == CALL_ALWAYS ||
	       (subrange->call && !(before && instance_holds(subrange->instance, before)));
}

static inline const struct instance *instance_outermost(const struct instance *instance)
{
	while (instance->parent)
		instance = instance->parent;
	return instance;
}

static inline const struct instance *block_first_instance(const struct block *block)
{
	return block->subranges[0].instance;
}

static inline const struct instance *block_last_instance(const struct block *block)
{
	return block->subranges[block->subrange_count - 1].instance;
}

/* Takes a subrange's share of its block's cycles from `left`. The last takes all that remains. */
static inline uint64_t block_share(const struct block *block, const struct subrange *subrange,
				   uint64_t cycles, uint64_t *left)
{
	bool is_last = subrange == &block->subranges[block->subrange_count - 1];
	uint64_t share = is_last ? *left : cycles * subrange->count / block->instructions;

	*left -= share;
	return share;
}

#define RECENT_BLOCKS 32768

struct blocks {
	struct catalog *catalog;
	bool real_frames_only;
	struct block *recent[RECENT_BLOCKS], *all;
	uint32_t generation; /* how often they have been forgotten */
	struct known_instance *instances;
	struct instance no_symbol; /* has ID 0 */
	uint32_t last_instance_id;

	/* Of the block that is being described. */
	ARRAY(struct subrange) subranges;
	ARRAY(struct marked_entry) entries;
};

/* Forgets the blocks, as is needed before images move. Instances stay valid. */
void blocks_forget(struct blocks *blocks);
void blocks_free(struct blocks *blocks);

int blocks_find_slowly(struct blocks *blocks, const struct address_map *images,
		       const struct instruction_range *range, struct block **found);

static inline int blocks_find(struct blocks *blocks, const struct address_map *images,
			      const struct instruction_range *range, struct block **block)
{
	struct block **slot = &blocks->recent[(range->start / 2 + range->end * 37) % RECENT_BLOCKS];
	int err = 0;

	if (unlikely(!*slot || (*slot)->key.start != range->start ||
		     (*slot)->key.end != range->end || (*slot)->key.images != images))
		err = blocks_find_slowly(blocks, images, range, slot);
	*block = *slot;
	return err;
}

/* The call from the end of `from`, which may be NULL, to `target` in `to`. */
int blocks_describe_call(struct blocks *blocks, struct function *caller, const struct block *from,
			 const struct block *to, const struct instance *target,
			 const struct call **call);

/* The same, cached. The call is NULL if the caller only continues in its own split-off part. */
static inline int blocks_find_call(struct blocks *blocks, struct function *caller,
				   struct block *from, struct block *to,
				   const struct instance *target, const struct call **call)
{
	*call = NULL;
	if (unlikely(to->start == STARTS_SPLIT_PART && caller == target->real))
		return 0;
	*call = from->out.other == to ? from->out.call : to->in.other == from ? to->in.call : NULL;
	if (likely(*call && (*call)->caller == caller &&
		   (!target->real || (*call)->callee == target->real)))
		return 0;

	int err = blocks_describe_call(blocks, caller, from, to, target, call);

	if (err)
		return err;
	from->out.other = to;
	to->in.other = from;
	from->out.call = to->in.call = *call;
	return 0;
}
