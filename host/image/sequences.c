/*
 * Decides which line sequences describe the code in the image. Those of discarded code, of folded
 * functions and of other overlays claim addresses too, and IAR's run on past their function.
 */
#include "image/internal.h"

/* How sure it is that a sequence at a contested address is the right one. */
enum certainty {
	IS_NOT,
	FITS,        /* it ends where a function or a section does */
	SAME_OBJECT, /* and the symbols there are from its object file */
	IS_LINKED,
};

struct candidate {
	struct line_sequence *sequence;
	enum certainty certainty;
};

struct ranked_span {
	struct line_span span;
	size_t rank; /* the lower wins */
};

struct resolver {
	struct image *image;
	ARRAY(struct candidate) candidates;
	ARRAY(struct ranked_span) spans;
};

/* The function that a sequence begins with: the one declared last before its first line. */
static const struct definition *owner_of(struct image *image, const struct line_sequence *sequence)
{
	struct definition *definition;
	const struct definition *owner = NULL;
	size_t count = definitions_at(image, sequence->start, &definition);
	uint64_t size = sequence->end - sequence->start, best = UINT64_MAX;

	for (; count; count--, definition++) {
		if (definition->unit != sequence->unit.cu || definition->size > size)
			continue;

		struct source_line declared = die_declared(image, &definition->die);
		bool precedes = declared.line && declared.file == sequence->first.file &&
				declared.line <= sequence->first.line;
		bool is_linked = definition->fate == DEFINITION_LINKED;
		uint64_t distance = precedes ? sequence->first.line - declared.line : UINT32_MAX;
		uint64_t score = distance << 2 | (definition->size != size) << 1 | !is_linked;

		if ((precedes || is_linked || definition->size == size) && score < best) {
			best = score;
			owner = definition;
		}
	}
	return owner;
}

/* The object file that the code at an address came from, if a local symbol there tells. */
static const char *object_at(const struct image *image, uint64_t address)
{
	const struct image_internal *internal = image->internal;
	const struct mapping_symbol *mapping = FIND_BY_ADDRESS(
		internal->mapping_symbols.items, internal->mapping_symbols.count, address, address);
	const struct raw_symbol *raw;

	if (mapping && mapping->address == address)
		return mapping->object;
	for (size_t n = symbols_at(image, address, &raw); n; n--, raw++)
		if (raw->object && (!raw->overlay || raw->overlay->state == OVERLAY_CHOSEN))
			return raw->object;
	return NULL;
}

static bool is_contested(const struct image *image, uint64_t address)
{
	return address <= 1 || in_overlay(image, address);
}

/* The object file of a unit, as its other code tells; or NULL. */
static const char *object_of(const struct image *image, Dwarf_Die *unit)
{
	Dwarf_Addr base, start, end;
	const char *object = NULL;

	for (ptrdiff_t at = 0; !object && (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
		if (!is_contested(image, start))
			object = object_at(image, start);
	return object;
}

/* For code that has no function in the DWARF, as in assembly. */
static enum certainty weigh_unowned(struct image *image, struct line_sequence *sequence)
{
	const struct image_segment *segment = image_segment_at(image, sequence->start);
	const struct symbol *last = image_function_at(image, sequence->end - 1);
	const struct symbol *next = image_function_at(image, sequence->end);
	const char *here = object_at(image, sequence->start);
	const char *own = object_of(image, &sequence->unit);

	if (!segment || sequence->end - segment->address > segment->size ||
	    !((last && last->end == sequence->end) || (next && next->start == sequence->end) ||
	      sequence->end - segment->address == segment->size))
		return IS_NOT;
	if (here && own)
		return strcmp(here, own) ? IS_NOT : SAME_OBJECT;
	return object_is_unit(here, &sequence->unit) ? SAME_OBJECT : FITS;
}

static enum certainty weigh(struct image *image, struct line_sequence *sequence)
{
	if (!image_has_code_at(image, sequence->start))
		return IS_NOT;

	const struct definition *owner = owner_of(image, sequence);

	if (owner)
		return owner->fate == DEFINITION_LINKED ? IS_LINKED : IS_NOT;
	return is_contested(image, sequence->start) ? weigh_unowned(image, sequence) : IS_LINKED;
}

/* Among equals this is the order of addr2line: the longer first, then the earlier in the file. */
static int by_start_then_certainty(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->sequence->start != b->sequence->start)
		return COMPARE(a->sequence->start, b->sequence->start);
	if (a->certainty != b->certainty)
		return COMPARE(b->certainty, a->certainty);
	if (a->sequence->end != b->sequence->end)
		return COMPARE(b->sequence->end, a->sequence->end);
	return COMPARE(a->sequence->first_span, b->sequence->first_span);
}

/*
 * At a contested address one sequence at most is right. It cannot reach into code that is known to
 * be another's. If two are equally likely, neither is used.
 */
static void settle_contest(struct resolver *r, size_t first, size_t end)
{
	struct candidate *all = r->candidates.items, *winner = NULL;
	uint64_t limit = UINT64_MAX;
	bool tied = false;

	for (size_t i = end; i < r->candidates.count && limit == UINT64_MAX; i++)
		if (all[i].certainty == IS_LINKED)
			limit = all[i].sequence->start;
	for (size_t i = first; i < end; i++) {
		if (!winner && (all[i].certainty == IS_LINKED || all[i].sequence->end <= limit)) {
			winner = &all[i];
			continue;
		}
		tied |= winner && winner->certainty != IS_LINKED &&
			winner->certainty == all[i].certainty &&
			winner->sequence->end == all[i].sequence->end;
		all[i].certainty = IS_NOT;
	}
	if (tied)
		winner->certainty = IS_NOT;
}

static void add_spans(struct resolver *r, size_t rank, uint64_t start, uint64_t end)
{
	const struct line_sequence *sequence = r->candidates.items[rank].sequence;

	for (size_t i = 0; i < sequence->span_count; i++) {
		struct line_span span = r->image->internal->lines.items[sequence->first_span + i];

		span.start = MAX(span.start, start);
		span.end = MIN(span.end, end);
		if (span.start < span.end)
			(void)array_push(&r->spans, (struct ranked_span){ span, rank });
	}
}

/* addr2line picks a unit by its ranges first, so a sequence counts only inside those. */
static void add_spans_in_unit(struct resolver *r, size_t rank)
{
	struct line_sequence *sequence = r->candidates.items[rank].sequence;
	uint64_t thumb_bit = r->image->machine == EM_ARM;
	Dwarf_Addr base, start, end;
	bool any = false;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(&sequence->unit, at, &base, &start, &end)) > 0;) {
		if (start < sequence->end && sequence->start < end) {
			add_spans(r, rank, start & ~thumb_bit, end & ~thumb_bit);
			any = true;
		}
	}
	if (!any)
		add_spans(r, rank, 0, UINT64_MAX);
}

static int by_start_then_rank(const void *left, const void *right)
{
	const struct ranked_span *a = left, *b = right;

	return a->span.start != b->span.start ? COMPARE(a->span.start, b->span.start) :
						COMPARE(a->rank, b->rank);
}

static void remove_overlaps(struct resolver *r)
{
	struct ranked_span *all = r->spans.items;
	size_t kept = 0;

	array_sort(&r->spans, by_start_then_rank);
	for (size_t i = 0; i < r->spans.count; i++) {
		struct ranked_span next = all[i];

		while (kept && next.span.start < all[kept - 1].span.end) {
			struct ranked_span *last = &all[kept - 1];

			if (last->rank <= next.rank) {
				next.span.start = last->span.end;
			} else {
				last->span.end = next.span.start;
				kept -= last->span.end <= last->span.start;
			}
		}
		if (next.span.start < next.span.end)
			all[kept++] = next;
	}
	r->spans.count = kept;
}

static void collect_spans(struct resolver *r)
{
	const struct candidate *all = r->candidates.items;
	size_t count = r->candidates.count;
	uint64_t reached = 0;

	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && all[end].sequence->start == all[first].sequence->start)
			end++;
		if (is_contested(r->image, all[first].sequence->start))
			settle_contest(r, first, end);
	}
	for (size_t i = 0; i < count; i++) {
		const struct line_sequence *sequence = all[i].sequence;

		if (all[i].certainty == IS_NOT)
			continue;
		if (sequence->start < reached ||
		    (i + 1 < count && all[i + 1].sequence->start < sequence->end))
			add_spans_in_unit(r, i);
		else
			add_spans(r, i, 0, UINT64_MAX);
		reached = MAX(reached, sequence->end);
	}
}

void sequences_resolve(struct image *image)
{
	struct image_internal *internal = image->internal;
	struct resolver r = { .image = image };

	for (size_t i = 0; i < internal->sequences.count; i++) {
		struct line_sequence *sequence = &internal->sequences.items[i];
		const struct candidate candidate = { sequence, weigh(image, sequence) };

		if (candidate.certainty != IS_NOT)
			(void)array_push(&r.candidates, candidate);
	}
	array_sort(&r.candidates, by_start_then_certainty);
	collect_spans(&r);
	remove_overlaps(&r);
	internal->lines.count = 0;
	for (size_t i = 0; i < r.spans.count; i++)
		(void)array_push(&internal->lines, r.spans.items[i].span);
	free(r.spans.items);
	free(r.candidates.items);
	free(internal->sequences.items);
	internal->sequences.items = NULL;
}
