/*
 * A list of events that has a fixed size however long the capture is. Events are kept in blocks.
 * When there are too many, those far from every focus are dropped, and the times at which something
 * is missing are remembered.
 */
#pragma once

#include "base/json.h"

/* An item counts for this many bytes of its block, and its text for its length. */
#define EXCERPT_ITEM_SIZE  16
#define EXCERPT_BLOCK_SIZE 2048

struct excerpt_item {
	uint64_t from, to; /* equal for an event that has no duration */
	uint16_t lane, kind;
	uint32_t label; /* in a string table */
	char *text;     /* owned by the item; may be NULL */
	uint64_t block; /* set by excerpt_add() */
};

/* A time of interest. The blocks at its two ends are the last to be dropped. */
struct focus {
	uint64_t from, to;
	bool wants_middle; /* all between the ends matters too. Short ones are served first */
	/* A block that is N blocks away ranks with the middle of a focus N times this long. */
	unsigned int distance_cost;
};

struct focuses {
	ARRAY(struct focus) list;
};

/* Where items were dropped: none of them lay outside these times. */
struct hole {
	uint64_t from, to, items;
};

/* The caller sets `blocks_max`, and zeroes the rest. */
struct excerpt {
	size_t blocks_max;
	ARRAY(struct excerpt_item) items;
	ARRAY(struct excerpt_block) blocks;
	size_t room; /* left in the last block */
};

/* Add items roughly in the order of their ends. It takes the text, even if memory runs out. */
bool excerpt_add(struct excerpt *excerpt, struct excerpt_item item);

/* Thinning waits until there are twice too many blocks, so that it is done seldom. */
static inline bool excerpt_is_full(const struct excerpt *excerpt)
{
	return excerpt->blocks.count >= 2 * excerpt->blocks_max;
}

/* Drops all but `blocks_max` blocks. The first and the last count as focuses too. */
void excerpt_thin(struct excerpt *excerpt, const struct focuses *focuses);
bool excerpt_has_holes(const struct excerpt *excerpt);
/* The member "holes": [from, to, items dropped, items kept before it] for each. */
void excerpt_write_holes(const struct excerpt *excerpt, struct json *json);
void excerpt_free(struct excerpt *excerpt);
