#include "view/html/excerpt.h"

/* The newest blocks matter more than the oldest: a crash or a worst case may be about to end. */
#define FIRST_DISTANCE_COST 8
#define LAST_DISTANCE_COST  4
/* How many long items that reach back into one kept block may outlive their own blocks. */
#define REACHING_MAX 256

struct excerpt_block {
	uint64_t number;
	uint64_t from, to; /* from the end of the block before to the end of its last item */
	uint64_t rank;     /* the lowest are kept */
	struct hole before;
};

static bool begin_block(struct excerpt *excerpt, uint64_t start)
{
	struct excerpt_block next = { .from = start };

	if (excerpt->blocks.count) {
		next.number = excerpt->blocks.items[excerpt->blocks.count - 1].number + 1;
		next.from = excerpt->blocks.items[excerpt->blocks.count - 1].to;
	}
	excerpt->room = EXCERPT_BLOCK_SIZE;
	return array_push(&excerpt->blocks, next);
}

bool excerpt_add(struct excerpt *excerpt, struct excerpt_item item)
{
	if ((!excerpt->room && !begin_block(excerpt, item.from)) ||
	    !array_reserve(&excerpt->items, excerpt->items.count + 1)) {
		free(item.text);
		return false;
	}

	struct excerpt_block *block = &excerpt->blocks.items[excerpt->blocks.count - 1];
	size_t size = EXCERPT_ITEM_SIZE + (item.text ? strlen(item.text) : 0);

	block->from = MIN(block->from, item.to);
	block->to = MAX(block->to, item.to);
	item.block = block->number;
	excerpt->room -= MIN(excerpt->room, size);
	excerpt->items.items[excerpt->items.count++] = item;
	return true;
}

/* `first` and `last` are the numbers of the blocks at the ends of the focus. */
static void rank_around(struct excerpt *excerpt, uint64_t first, uint64_t last, struct focus focus)
{
	for (size_t i = 0; i < excerpt->blocks.count; i++) {
		struct excerpt_block *block = &excerpt->blocks.items[i];
		uint64_t at = block->number;
		uint64_t distance = at < first ? first - at :
				    at > last  ? at - last :
						 MIN(at - first, last - at);

		block->rank = MIN(block->rank, 1 + distance * focus.distance_cost);
		if (focus.wants_middle && first <= at && at <= last)
			block->rank = MIN(block->rank, 1 + last - first);
	}
}

static void rank_for_focus(struct excerpt *excerpt, struct focus focus)
{
	const struct excerpt_block *first = NULL, *last = NULL;

	for (size_t i = 0; i < excerpt->blocks.count; i++) {
		const struct excerpt_block *block = &excerpt->blocks.items[i];

		if (block->from <= focus.to && focus.from <= block->to) {
			first = first ? first : block;
			last = block;
		}
	}
	if (first)
		rank_around(excerpt, first->number, last->number, focus);
}

static void rank_blocks(struct excerpt *excerpt, const struct focuses *focuses)
{
	struct excerpt_block *last = &excerpt->blocks.items[excerpt->blocks.count - 1];

	for (size_t i = 0; i < excerpt->blocks.count; i++)
		excerpt->blocks.items[i].rank = UINT64_MAX;
	/* It is still being filled. */
	last->rank = 0;
	rank_around(excerpt, 0, 0, (struct focus){ .distance_cost = FIRST_DISTANCE_COST });
	rank_around(excerpt, last->number, last->number,
		    (struct focus){ .distance_cost = LAST_DISTANCE_COST });
	for (size_t i = 0; i < focuses->list.count; i++)
		rank_for_focus(excerpt, focuses->list.items[i]);
}

static int by_number(const void *left, const void *right)
{
	const struct excerpt_block *a = left, *b = right;

	return COMPARE(a->number, b->number);
}

static int by_rank(const void *left, const void *right)
{
	const struct excerpt_block *a = left, *b = right;

	return COMPARE(a->rank, b->rank) ?: by_number(b, a);
}

static void widen_hole(struct hole *hole, struct hole more)
{
	if (!more.items)
		return;
	hole->from = hole->items ? MIN(hole->from, more.from) : more.from;
	hole->to = MAX(hole->to, more.to);
	hole->items += more.items;
}

/* The index of the first block with at least this number. */
static size_t find_block(const struct excerpt *excerpt, uint64_t number)
{
	return PARTITION_POINT(i, excerpt->blocks.count, excerpt->blocks.items[i].number < number);
}

static void drop_blocks(struct excerpt *excerpt)
{
	struct excerpt_block *blocks = excerpt->blocks.items;
	size_t count = excerpt->blocks.count;

	array_sort(&excerpt->blocks, by_rank);
	excerpt->blocks.count = excerpt->blocks_max;
	array_sort(&excerpt->blocks, by_number);
	for (size_t i = excerpt->blocks.count; i < count; i++)
		widen_hole(&blocks[find_block(excerpt, blocks[i].number)].before, blocks[i].before);
}

/* An item is in the block where it ends. If it began in a block that is kept, that needs it too. */
static void drop_items(struct excerpt *excerpt)
{
	struct excerpt_block *blocks = excerpt->blocks.items;
	size_t kept = 0, next = 0, reaching = 0;

	for (size_t i = 0; i < excerpt->items.count; i++) {
		const struct excerpt_item item = excerpt->items.items[i];

		for (; blocks[next].number < item.block; next++)
			reaching = 0;
		if (blocks[next].number == item.block ||
		    (next && item.from < MIN(item.to, blocks[next - 1].to) &&
		     reaching++ < REACHING_MAX)) {
			excerpt->items.items[kept++] = item;
		} else {
			widen_hole(&blocks[next].before, (struct hole){ item.from, item.to, 1 });
			free(item.text);
		}
	}
	excerpt->items.count = kept;
}

void excerpt_thin(struct excerpt *excerpt, const struct focuses *focuses)
{
	if (excerpt->blocks.count <= excerpt->blocks_max)
		return;
	rank_blocks(excerpt, focuses);
	drop_blocks(excerpt);
	drop_items(excerpt);
}

bool excerpt_has_holes(const struct excerpt *excerpt)
{
	for (size_t i = 0; i < excerpt->blocks.count; i++)
		if (excerpt->blocks.items[i].before.items)
			return true;
	return false;
}

void excerpt_write_holes(const struct excerpt *excerpt, struct json *json)
{
	json_begin(json, "holes", '[', JSON_INLINE);
	for (size_t i = 0; i < excerpt->blocks.count; i++) {
		const struct excerpt_block *block = &excerpt->blocks.items[i];

		if (!block->before.items)
			continue;
		json_begin(json, NULL, '[', JSON_INLINE);
		json_number(json, NULL, block->before.from);
		json_number(json, NULL, block->before.to);
		json_number(json, NULL, block->before.items);
		json_number(json, NULL,
			    PARTITION_POINT(k, excerpt->items.count,
					    excerpt->items.items[k].block < block->number));
		json_end(json);
	}
	json_end(json);
}

void excerpt_free(struct excerpt *excerpt)
{
	for (size_t i = 0; i < excerpt->items.count; i++)
		free(excerpt->items.items[i].text);
	free(excerpt->items.items);
	free(excerpt->blocks.items);
}
