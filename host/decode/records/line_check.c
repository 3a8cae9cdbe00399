#include "decode/records/line_check.h"

void line_check_free(struct line_check *check)
{
	for (size_t i = 0; i < ARRAY_SIZE(check->histories); i++)
		free(check->histories[i].hashes.items);
}

static unsigned int count_cut_digits(const struct console_item *item)
{
	const size_t number_end = FWTRACE_WIRE_HEAD_SIZE - strlen("{");
	size_t size = item->size - item->ending_size;

	/* A binary unit, and a tail that was found in text, do not start with their stream. */
	return size > 1 && size < number_end && item->bytes[1] == item->wire_line.stream ?
		       number_end - size :
		       0;
}

void line_check_damaged(struct line_check *check, const struct console_item *item)
{
	if (!check->damaged++)
		check->first_damaged_line = item->line;
	check->damaged_stream = item->wire_line.stream;
	check->damaged_number = item->wire_line.number;
	check->cut_digits = count_cut_digits(item);
	check->has_no_head = !item->size;
	check->damaged_runs += !check->in_damaged_run;
	check->in_damaged_run = true;
}

static int report(struct line_check *check, enum gap_cause cause, uint64_t line)
{
	return events_gap(check->events, NULL, (struct gap){ cause, line, 0 });
}

static int report_doubt(struct line_check *check, struct line_history *history)
{
	uint64_t line = history->doubtful_line;

	history->doubtful_line = 0;
	return line ? report(check, GAP_REPEAT_IN_DOUBT, line) : 0;
}

/*
 * Whether a line is the latest damaged one, sent again. A part of a number fits many lines, so it
 * counts only if none is missing and no other core can have sent it.
 */
static bool is_sent_again(const struct line_check *check, const struct wire_line *line,
			  unsigned int missing)
{
	if (!check->in_damaged_run ||
	    line->number >> 4 * check->cut_digits != check->damaged_number)
		return false;
	return !check->cut_digits ||
	       (!missing && line->stream == check->damaged_stream && !check->has_several_cores);
}

/* Whether the latest damage is the rest of a line, from a preempted sender that has resumed. */
static bool is_late_tail(const struct line_check *check, unsigned int missing)
{
	return check->in_damaged_run && check->has_no_head && check->tails_due && !missing &&
	       !check->has_several_cores;
}

int line_check_good(struct line_check *check, const struct console_item *item,
		    unsigned int sequence, uint32_t calls)
{
	struct line_history *history = &check->histories[sequence];
	unsigned int missing;
	int verdict = line_history_judge(history, item, calls, &missing);

	if (verdict < 0)
		return diag_no_memory(check->events->diag);
	check->has_several_cores |= sequence && sequence != LINE_SEQUENCE_COUNTS;
	/* A line that a preempted sender left unfinished is sent again, so nothing is lost. */
	if (verdict == LINE_NEW && is_sent_again(check, &item->wire_line, missing)) {
		check->tails_due++;
		missing++;
	} else if (verdict == LINE_NEW && is_late_tail(check, missing)) {
		check->tails_due--;
		missing++;
	}
	/* The decoder reports the hole. */
	check->damaged -= MIN(check->damaged, missing);
	check->damaged_runs = MIN(check->damaged_runs, check->damaged);
	check->in_damaged_run = false;
	if (verdict == LINE_REPEATED)
		return 0;

	int err = report_doubt(check, history);

	if (!err && verdict != LINE_NEW)
		err = report(check, GAP_LINE_FOREIGN, item->line);
	return err ? err : verdict != LINE_FOREIGN;
}

int line_check_finish(struct line_check *check, uint64_t cut_short)
{
	int err = 0;

	for (; !err && check->damaged_runs > cut_short; check->damaged_runs--)
		err = report(check, GAP_LINES_MISSING, check->first_damaged_line);
	check->damaged = check->damaged_runs = check->tails_due = 0;
	check->in_damaged_run = false;
	for (size_t i = 0; !err && i < ARRAY_SIZE(check->histories); i++)
		err = report_doubt(check, &check->histories[i]);
	return err;
}

void line_check_restart(struct line_check *check, bool announced)
{
	for (size_t i = 0; i < ARRAY_SIZE(check->histories); i++)
		line_history_restart(&check->histories[i], announced);
}
