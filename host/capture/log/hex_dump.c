#include "capture/log/hex_dump.h"

#include <inttypes.h>

#include "capture/log/line_prefixes.h"

#define UNORDERED_MAX 65536
/* One missing line can make hex addresses look octal, so the note waits for this many steps. */
#define NON_HEX_STEPS_MAX 4

static void copy_line(struct hex_line *to, const struct hex_line *from)
{
	memcpy(to, from, offsetof(struct hex_line, bytes) + from->size);
}

static int fix_order(struct hex_dump *dump, enum hex_order order)
{
	size_t size = dump->unordered.count;

	if (order != dump->order)
		reverse_groups(dump->unordered.items, size, dump->group_size);
	dump->order = order;
	dump->order_is_fixed = true;
	dump->unordered.count = 0;
	return dump->dispatcher->sink.data(dump->dispatcher, dump->unordered.items, size);
}

static int put_bytes(struct hex_dump *dump, const uint8_t *bytes, size_t size)
{
	if (dump->order_is_fixed)
		return dump->dispatcher->sink.data(dump->dispatcher, bytes, size);
	if (!array_reserve(&dump->unordered, dump->unordered.count + size + 1))
		return diag_no_memory(dump->dispatcher->diag);
	memcpy(dump->unordered.items + dump->unordered.count, bytes, size);
	dump->unordered.count += size;
	return dump->unordered.count < UNORDERED_MAX ? 0 : fix_order(dump, dump->order);
}

static int put_gap(struct hex_dump *dump, uint64_t missing, uint64_t line_number)
{
	struct dispatcher *dispatcher = dump->dispatcher;
	int err = fix_order(dump, dump->order);

	dispatcher_note_damage(dispatcher, line_number, missing);
	return err ? err : dispatcher->sink.gap(dispatcher, BUFFER_GAP_DAMAGED, missing);
}

/* Delivers the last line as `size` bytes: cut short, repeated for a '*', or followed by a gap. */
static int put_last(struct hex_dump *dump, uint64_t size, bool repeats, uint64_t line_number)
{
	struct hex_line *last = &dump->last;
	int err = 0;

	if (repeats && (size > HEX_REPEAT_MAX || (dump->repeated += size) > HEX_REPEAT_MAX))
		return diag_fail(dump->dispatcher->diag, ERR_LIMIT,
				 "%s:%" PRIu64 ": the '*' lines stand for more than %d MiB",
				 dump->dispatcher->info->name, line_number, HEX_REPEAT_MAX >> 20);
	if (!dump->order_is_fixed && (last->order_is_proven || !last->has_column))
		err = fix_order(dump, last->order_is_proven ? last->order : dump->order);
	/* A cut-off number has lost its low bytes, which come first, so drop all of it. */
	if (dump->order == HEX_ORDER_NUMBERS && size > last->size && last->group_size && !repeats)
		last->size -= last->size % last->group_size;
	if (dump->order == HEX_ORDER_NUMBERS)
		reverse_groups(last->bytes, last->size, last->group_size);
	while (!err && size) {
		size_t piece = MIN(size, last->size);

		err = put_bytes(dump, last->bytes, piece);
		size -= piece;
		if (!repeats)
			break;
	}
	last->size = 0;
	return err || !size ? err : put_gap(dump, size, line_number);
}

/* Without addresses, nothing tells how many lines a '*' stands for: only that there is one. */
static int put_last_and_unknown_repeats(struct hex_dump *dump, uint64_t line_number)
{
	if (!dump->noted_star)
		diag_note_at(dump->dispatcher->diag, dump->dispatcher->info->name, line_number,
			     "without addresses, the lines that '*' stands for are "
			     "lost; dump it again with -v");
	dump->noted_star = true;
	return put_last(dump, 2 * dump->last.size, false, line_number);
}

static int close_dump(struct hex_dump *dump)
{
	int err;

	if (!dump->is_open)
		return 0;
	dump->is_open = false;
	if ((err = put_last(dump, dump->last.size, false, 0)) ||
	    (err = fix_order(dump, dump->order)))
		return err;
	return dump->dispatcher->sink.end(dump->dispatcher);
}

static bool same_form(const struct hex_line *first, const struct hex_line *next)
{
	if (first->has_address != next->has_address)
		return false;
	if (!first->has_address && !first->group_size)
		return !next->group_size || next->size == next->group_size;
	return first->group_size == next->group_size || next->size < first->group_size;
}

/* Whether `next` comes right after `first`, with nothing missing. */
static bool follows(const struct hex_dump *dump, const struct hex_line *first,
		    const struct hex_line *next)
{
	uint64_t distance = next->address - first->address;

	if (!same_form(first, next))
		return false;
	/* A few digits alone on a line could be any number that the console printed. */
	if (!first->has_address)
		return next->size >= 4 || next->group_size || !dump->after_text;
	if (dump->after_star)
		return next->address > first->address;
	/* A sink's data register is read again and again at one address. */
	return distance ? distance <= first->size : first->size == 4 && first->group_size == 4;
}

static bool candidate_follows_gap(const struct hex_dump *dump)
{
	return dump->is_open && dump->last.has_address &&
	       same_form(&dump->last, &dump->candidate) &&
	       dump->candidate.address - dump->last.address - 1 < HEX_GAP_MAX;
}

static int append(struct hex_dump *dump, const struct hex_line *line, bool repeats,
		  uint64_t line_number)
{
	uint64_t distance = line->has_address ? line->address - dump->last.address : 0;
	unsigned int group_size = dump->last.group_size;
	bool is_run = !dump->last.has_address && !group_size;
	int err =
		repeats && !line->has_address ?
			put_last_and_unknown_repeats(dump, dump->star_line_number) :
			put_last(dump, distance ? distance : dump->last.size, repeats, line_number);

	copy_line(&dump->last, line);
	/* A short line does not change the form of the dump. */
	if (is_run || line->size < group_size)
		dump->last.group_size = group_size;
	return err;
}

static int accept_candidate(struct hex_dump *dump)
{
	struct dispatcher *dispatcher = dump->dispatcher;
	const struct capture_buffer buffer = { .trace.may_have_stop_mark = true,
					       .size = BUFFER_SIZE_UNKNOWN,
					       .line = dump->candidate_line_number };

	dump->candidate_line_number = 0;
	if (candidate_follows_gap(dump))
		return append(dump, &dump->candidate, false, buffer.line);

	int err = close_dump(dump);

	if (err)
		return err;
	dump->dumps++;
	/* Logs hold hex dumps of all sorts, so only the user can say that one is trace. */
	if (!options_describe_source(dispatcher->options)) {
		dispatcher_hint(dispatcher,
				"if the hex dump at line %" PRIu64 " is a trace buffer, "
				"describe it with --core or --protocol",
				buffer.line);
		return 0;
	}
	dump->is_open = true;
	dump->order = dump->candidate.order;
	dump->order_is_fixed = false;
	dump->group_size = dump->candidate.group_size;
	copy_line(&dump->last, &dump->candidate);
	return dispatcher->sink.begin(dispatcher, &buffer);
}

/* "root @ 07ffec00 62 entries" and "2024" are not dumps. */
static bool may_start_dump(const struct hex_line *line)
{
	return line->size >= 8 || (line->is_whole && (line->group_size || line->size >= 4));
}

/* Reads the digits of an address again, in radix 8 or 10. */
static uint64_t in_radix(uint64_t address, unsigned int radix)
{
	uint64_t value = 0;

	for (uint64_t weight = 1; address; address >>= 4, weight *= radix)
		value += (address & 15) * weight;
	return value;
}

/* Notes octal or decimal addresses, which would otherwise look like damage after every line. */
static void check_radix(struct hex_dump *dump, const struct hex_line *line, uint64_t line_number)
{
	const struct hex_line *before = &dump->candidate;

	if (!dump->candidate_line_number || !line->has_address || !same_form(before, line) ||
	    follows(dump, before, line))
		return;
	if ((in_radix(line->address, 8) - in_radix(before->address, 8) == before->size ||
	     in_radix(line->address, 10) - in_radix(before->address, 10) == before->size) &&
	    ++dump->non_hex_steps == NON_HEX_STEPS_MAX &&
	    options_describe_source(dump->dispatcher->options))
		diag_note_at(dump->dispatcher->diag, dump->dispatcher->info->name, line_number,
			     "the dump's addresses are octal or decimal, and have to be "
			     "hex, as from od -Ax");
}

static int take_line(struct hex_dump *dump, const struct hex_line *line, uint64_t line_number)
{
	bool follows_candidate =
		dump->candidate_line_number && follows(dump, &dump->candidate, line);
	int err;

	if (dump->is_open && !(follows_candidate && dump->after_star) &&
	    follows(dump, &dump->last, line)) {
		dump->candidate_line_number = 0;
		return append(dump, line, dump->after_star, line_number);
	}
	if (follows_candidate) {
		if ((err = accept_candidate(dump)) || !dump->is_open)
			return err;
		return append(dump, line, dump->after_star, line_number);
	}
	if (may_start_dump(line)) {
		copy_line(&dump->candidate, line);
		dump->candidate_line_number = line_number;
	}
	return 0;
}

/* hexdump and od end with the address after the last byte. */
static bool is_end_address(const struct hex_dump *dump, const char *text, uint64_t *address)
{
	const struct hex_line *latest = dump->candidate_line_number ? &dump->candidate :
					dump->is_open               ? &dump->last :
								      NULL;
	size_t digits = hex_run_length(text);

	if (!latest || !latest->has_address || text[digits] || digits < 6 || digits > 16)
		return false;
	*address = strtoull(text, NULL, 16);
	return *address > latest->address &&
	       (dump->after_star || *address - latest->address <= HEX_GAP_MAX);
}

static int take_end_address(struct hex_dump *dump, uint64_t address, uint64_t line_number)
{
	int err = dump->candidate_line_number ? accept_candidate(dump) : 0;

	if (!err && dump->is_open)
		err = put_last(dump, address - dump->last.address, dump->after_star, line_number);
	return err ? err : close_dump(dump);
}

/* In a dump without addresses, a line that is mostly hex digits counts as a damaged one. */
static bool is_damaged_line(const struct hex_dump *dump, const char *text)
{
	size_t digits = 0, others = 0;

	if (!dump->is_open || dump->last.has_address)
		return false;
	for (; *text; text++) {
		if (hex_digit(*text) >= 0)
			digits++;
		else if (!strchr(" \t,xX", *text))
			others++;
	}
	return digits >= 7 && others * 7 <= digits;
}

int hex_dump_line(struct hex_dump *dump, const char *text, uint64_t line_number)
{
	struct hex_line line;
	uint64_t address;
	int err = 0;

	if (dump->dumps && !options_describe_source(dump->dispatcher->options))
		return 0;
	text = line_prefix_skip(text);
	if (!*text)
		return 0;
	if (!strcmp(text, "*")) {
		dump->after_star = true;
		dump->star_line_number = line_number;
		return 0;
	}
	if (is_end_address(dump, text, &address)) {
		err = take_end_address(dump, address, line_number);
	} else if (hex_line_parse(text, &line)) {
		check_radix(dump, &line, line_number);
		err = take_line(dump, &line, line_number);
		dump->line_size = line.size;
	} else if (is_damaged_line(dump, text)) {
		err = put_last(dump, dump->last.size + dump->line_size, false, line_number);
	} else {
		dump->after_text = true;
		return 0;
	}
	dump->after_star = dump->after_text = false;
	return err;
}

int hex_dump_end(struct hex_dump *dump)
{
	bool is_only_line = !dump->dumps && dump->candidate.is_whole && dump->candidate.size >= 6 &&
			    !dump->dispatcher->buffers_seen;
	int err = 0;

	if (dump->candidate_line_number && (is_only_line || candidate_follows_gap(dump)))
		err = accept_candidate(dump);
	dump->candidate_line_number = 0;
	if (!err && dump->is_open && dump->after_star && !dump->last.has_address)
		err = put_last_and_unknown_repeats(dump, dump->star_line_number);
	dump->after_star = false;
	return err ? err : close_dump(dump);
}

void hex_dump_free(struct hex_dump *dump)
{
	free(dump->unordered.items);
}
