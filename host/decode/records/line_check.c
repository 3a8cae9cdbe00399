#include "decode/records/line_check.h"

void line_check_free(struct line_check *check)
{
	for (size_t i = 0; i < ARRAY_SIZE(check->histories); i++)
		free(check->histories[i].hashes.items);
}

void line_check_damaged(struct line_check *check, const struct console_item *item)
{
	if (!check->damaged++)
		check->first_damaged_line = item->line;
	check->damaged_number = item->wire_line.number;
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

int line_check_good(struct line_check *check, const struct console_item *item,
		    unsigned int sequence, uint32_t calls)
{
	struct line_history *history = &check->histories[sequence];
	unsigned int missing;
	int verdict = line_history_judge(history, item, calls, &missing);

	if (verdict < 0)
		return diag_no_memory(check->events->diag);
	/* A line that a preempted sender left unfinished is sent again, so nothing is lost. */
	if (check->in_damaged_run && verdict == LINE_NEW &&
	    item->wire_line.number == check->damaged_number)
		missing++;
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
	check->damaged = check->damaged_runs = 0;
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
