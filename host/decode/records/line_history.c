#include "decode/records/line_history.h"

void line_history_restart(struct line_history *history, bool announced)
{
	uint64_t start = roundup(history->next, LINE_NUMBERS);

	*history = (struct line_history){
		.hashes = history->hashes, .first = start, .next = start, .announced = announced
	};
}

static int repeat(struct line_history *history, const struct console_item *item, bool is_doubtful)
{
	if (is_doubtful && !history->doubtful_line)
		history->doubtful_line = item->line;
	history->repeating = true;
	history->next_repeat = item->wire_line.number + 1;
	return LINE_REPEATED;
}

static int add(struct line_history *history, const struct wire_line *line, uint32_t calls,
	       unsigned int *missing)
{
	bool is_first = history->next == history->first;

	*missing = (uint16_t)(line->number - history->next);
	if (is_first)
		history->first += *missing;
	history->next += *missing + 1;
	history->calls = calls;
	/* A paste goes on past the lines that it repeats. */
	if (history->from_start)
		history->doubtful_line = 0;
	history->repeating = history->from_start = false;
	return line_hashes_put(&history->hashes, history->next - 1, wire_line_hash(line)) ?
		       LINE_NEW :
		       ERR_MEMORY;
}

int line_history_judge(struct line_history *history, const struct console_item *item,
		       uint32_t calls, unsigned int *missing)
{
	const struct wire_line *line = &item->wire_line;
	uint64_t lines = history->next - history->first;
	uint16_t back = history->next - 1 - line->number;
	bool is_older = lines && (int32_t)(calls - history->calls) < 0;
	bool is_first_of_boot = !line->number && !calls;

	*missing = 0;
	if (likely(line->number == (uint16_t)history->next && !is_older))
		return add(history, line, calls, missing);

	const uint64_t *hash =
		back < lines ? line_hashes_get(&history->hashes, history->next - 1 - back) : NULL;
	bool is_same = hash && *hash == wire_line_hash(line);

	/* A reboot may send the very same lines. Its start notice tells, if the log has any. */
	if (is_same && (!is_first_of_boot || !back || history->announced)) {
		if (!history->from_start)
			history->doubtful_line = 0;
		history->from_start |= is_first_of_boot && back;
		return repeat(history, item, history->from_start);
	}
	if (!is_first_of_boot) {
		/* Too old to compare. It is proved a repeat once the lines after it are. */
		if (lines > LINE_NUMBERS && is_older &&
		    (!history->repeating || line->number == history->next_repeat))
			return repeat(history, item, true);
		if (!is_older && (back >= lines || back > INT16_MAX))
			return add(history, line, calls, missing);
		/* It was missing the first time, and that loss has been reported. */
		if (back < lines && !hash)
			return repeat(history, item, false);
		if (hash && !back)
			return LINE_FOREIGN;
	}

	uint64_t doubtful_line = history->doubtful_line;

	line_history_restart(history, false);
	history->doubtful_line = doubtful_line;

	int err = add(history, line, calls, missing);

	return err || is_first_of_boot || !hash ? err : LINE_REWOUND;
}
