#include "view/live/top_table.h"

#include "base/quote.h"
#include "view/amount.h"
#include "view/sampling.h"

#define TITLE_LINES   2
#define HEADING_LINES 2 /* a blank one, and the heading */
/* Tasks and interrupts each get at most this part of the screen. */
#define TRACK_SHARE 5
/* On a smaller screen, only the functions are shown. */
#define TRACKS_LINES_MIN 14

struct entry {
	const char *name;
	struct activity activity;
	uint64_t key;
};

struct ranking {
	ARRAY(struct entry) entries;
	struct activity sum;
};

static int by_key(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return COMPARE(b->key, a->key)                               ?:
		       COMPARE(b->activity.calls, a->activity.calls) ?:
								       strcmp(a->name, b->name);
}

static bool rank(struct ranking *ranking, const struct recent *recent,
		 const struct top_style *style, enum recent_kind kind, bool of_interrupts)
{
	enum top_order order = kind == RECENT_FUNCTION ? style->order : TOP_BY_SELF;

	for (size_t id = 0; id < recent->rows[kind].count; id++) {
		const struct recent_row *row = &recent->rows[kind].items[id];
		struct activity activity = recent_activity(row, style->whole_run);
		const uint64_t keys[] = { activity.self, activity.total, activity.calls };

		if (!row->name || row->is_interrupt != of_interrupts ||
		    !(keys[0] | keys[1] | keys[2]))
			continue;
		if (!array_push(&ranking->entries,
				(struct entry){ row->name, activity, keys[order] }))
			return false;
		ranking->sum.self += activity.self;
		ranking->sum.calls += activity.calls;
	}
	array_sort(&ranking->entries, by_key);
	return true;
}

static void write_title(FILE *file, const struct top_style *style, enum cost_unit unit,
			struct activity sum)
{
	char amount[AMOUNT_SIZE];

	escape_line(file, style->source);
	fprintf(file, style->whole_run ? ", all %.1f s: " : ", last %.1f s: ", style->seconds);
	if (!sum.self && !sum.calls)
		fputs("nothing traced", file);
	if (sum.calls)
		fprintf(file, "%" PRIu64 " call%s%s", sum.calls, plural(sum.calls),
			sum.self ? ", " : "");
	if (sum.self)
		fprintf(file, "%s %s", amount_format(sum.self, unit, amount),
			unit == UNIT_NANOSECONDS ? "traced" : cost_unit_name(unit));
	if (sum.self && unit == UNIT_SAMPLES)
		fprintf(file, ", shares within %.1f points", sampling_margin_max(sum.self));
	fputc('\n', file);
}

static void write_losses(FILE *file, const struct recent *recent, const struct ranking *losses)
{
	uint64_t earlier = 0;

	for (size_t id = 0; id < recent->rows[RECENT_LOSS].count; id++)
		earlier += recent->rows[RECENT_LOSS].items[id].now.calls;
	earlier -= losses->sum.calls;
	if (losses->sum.calls)
		fprintf(file, "LOSSES: %" PRIu64, losses->sum.calls);
	else
		fputs("losses: none", file);
	if (earlier)
		fprintf(file, ", and %" PRIu64 " earlier", earlier);
	for (size_t i = 0; i < losses->entries.count; i++)
		fprintf(file, "; %s (%" PRIu64 ")", losses->entries.items[i].name,
			losses->entries.items[i].activity.calls);
	fputc('\n', file);
}

struct columns {
	enum cost_unit unit;
	uint64_t whole; /* 0 if there are no costs */
	bool has_total, has_calls;
};

/* Returns how many lines it wrote. */
static size_t write_table(FILE *file, const char *what, const struct ranking *ranking,
			  struct columns columns, size_t rows)
{
	char amount[AMOUNT_SIZE];

	rows = MIN(rows, ranking->entries.count);
	if (!rows)
		return 0;
	fputc('\n', file);
	if (columns.whole)
		fprintf(file, "%6s %10s ", "self%",
			columns.unit == UNIT_SAMPLES ? "samples" : "self");
	if (columns.whole && columns.has_total)
		fprintf(file, "%7s ", "total%");
	if (columns.has_calls)
		fprintf(file, "%9s ", "calls");
	fprintf(file, " %s\n", what);
	for (const struct entry *entry = ranking->entries.items;
	     entry < ranking->entries.items + rows; entry++) {
		if (columns.whole)
			fprintf(file, "%6.1f %10s ",
				percent_of(entry->activity.self, columns.whole),
				amount_format(entry->activity.self, columns.unit, amount));
		if (columns.whole && columns.has_total)
			fprintf(file, "%7.1f ", percent_of(entry->activity.total, columns.whole));
		if (columns.has_calls)
			fprintf(file, "%9" PRIu64 " ", entry->activity.calls);
		escape_line_between(file, " ", entry->name, "\n");
	}
	return HEADING_LINES + rows;
}

struct rankings {
	struct ranking functions, tasks, interrupts, losses;
};

static void write_tables(FILE *file, const struct recent *recent, const struct top_style *style,
			 const struct rankings *all)
{
	const struct activity sum = all->functions.sum;
	const struct columns of_tracks = { .unit = recent->unit,
					   .whole =
						   all->tasks.sum.self + all->interrupts.sum.self };
	const struct columns of_functions = { recent->unit, sum.self, true, sum.calls };
	size_t used = TITLE_LINES + HEADING_LINES;
	size_t track_rows = MIN(style->rows, style->lines / TRACK_SHARE);

	/* A kernel can be traced with no function instrumented. */
	write_title(file, style, recent->unit,
		    (struct activity){ .self = sum.self ?: of_tracks.whole, .calls = sum.calls });
	write_losses(file, recent, &all->losses);
	if (style->lines < TRACKS_LINES_MIN)
		track_rows = 0;
	if (recent->rows[RECENT_TRACK].count > 1) {
		used += write_table(file, "task", &all->tasks, of_tracks, track_rows);
		used += write_table(file, "interrupt", &all->interrupts, of_tracks, track_rows);
	}
	write_table(file, "function", &all->functions, of_functions,
		    MIN(style->rows, style->lines - MIN(style->lines, used)));
}

int top_table_write(FILE *file, const struct recent *recent, const struct top_style *style)
{
	struct rankings all = { 0 };
	bool has_memory = rank(&all.functions, recent, style, RECENT_FUNCTION, false) &&
			  rank(&all.tasks, recent, style, RECENT_TRACK, false) &&
			  rank(&all.interrupts, recent, style, RECENT_TRACK, true) &&
			  rank(&all.losses, recent, style, RECENT_LOSS, false);

	if (has_memory)
		write_tables(file, recent, style, &all);
	free(all.functions.entries.items);
	free(all.tasks.entries.items);
	free(all.interrupts.entries.items);
	free(all.losses.entries.items);
	return has_memory ? 0 : ERR_MEMORY;
}
