/* One pass over a console log: its items go to the caller, and its dumps become buffers. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "capture/dispatcher.h"
#include "capture/log/dump_block.h"
#include "capture/log/escaping.h"
#include "capture/log/hex_unwrap.h"
#include "capture/log/line_prefixes.h"
#include "capture/log/sysrq_dump.h"

/* An overlong line is cut in two, at a blank if there is one this close before its middle. */
#define BLANK_REACH 64

#define IHEX_SREC_DIGITS_MIN 24
#define HEADING_LINES_MAX    8

#define SYSLOG_REPEATS "message repeated "

#define DRIVER_PREFIX  "coresight: "
#define DRIVER_STARTED DRIVER_PREFIX "all units answer"
#define DRIVER_PROBING DRIVER_PREFIX "probing "

struct log_reader {
	console_item_fn *console;
	call_run_fn *call_runs;
	void *console_ctx;
	struct dispatcher *dispatcher;

	struct dump_reader *blocks;
	struct sysrq_dump sysrq;
	struct hex_dump hex;
	struct hex_unwrap unwrap;

	char line[HEX_LINE_MAX];
	size_t line_size;
	uint64_t line_number;

	/* What the firmware's drivers last said, which explains a log with no dump. */
	char driver_message[192];
	bool ends_in_probe; /* that is a "probing" message, and no text has followed it */
};

static void keep_driver_message(struct log_reader *log, const char *text)
{
	if (!*text)
		return;
	if (log->ends_in_probe)
		log->driver_message[0] = '\0';
	text = strstr(text, DRIVER_PREFIX);
	log->ends_in_probe = text && !strncmp(text, DRIVER_PROBING, strlen(DRIVER_PROBING));
	if (text)
		snprintf(log->driver_message, sizeof(log->driver_message), "%s", text);
}

/* Some debuggers save memory as Intel HEX or as S-records, which binutils can unpack. */
static void hint_at_objcopy(struct log_reader *log, const char *text)
{
	if (text[0] != ':' && (text[0] != 'S' || !text[1] || !strchr("123", text[1])))
		return;

	size_t digits = hex_run_length(text + 1);

	if (digits >= IHEX_SREC_DIGITS_MIN && !text[1 + digits])
		dispatcher_hint(log->dispatcher,
				"line %" PRIu64
				" is %s; make a raw buffer of it with objcopy -I %s -O binary",
				log->line_number, text[0] == ':' ? "Intel HEX" : "an S-record",
				text[0] == ':' ? "ihex" : "srec");
}

static void hint_at_escaping(struct log_reader *log, const char *text)
{
	const char *hint = log->line_number <= HEADING_LINES_MAX ? escaping_hint(text) : NULL;

	if (hint)
		dispatcher_hint(log->dispatcher, "%s", hint);
}

static int end_hex_dump(struct log_reader *log)
{
	int err = hex_unwrap_flush(&log->unwrap);

	return err ? err : hex_dump_end(&log->hex);
}

static int begin_sysrq(struct log_reader *log)
{
	int err;

	if ((err = sysrq_dump_cut(&log->sysrq, log->line_number)) || (err = end_hex_dump(log)) ||
	    (err = dump_reader_finish(log->blocks)))
		return err;
	return sysrq_dump_begin(&log->sysrq, log->line_number);
}

static int take_line(struct log_reader *log, size_t size)
{
	char *text = text_clean(log->line, size);
	const char *end;

	if (text_find_phrase(text, SYSRQ_BEGIN_MARKER, &end)) {
		int err = begin_sysrq(log);

		return err ? err :
			     sysrq_dump_line(&log->sysrq, text + (end - text) + strspn(end, "- \t"),
					     log->line_number);
	}
	if (log->sysrq.is_open) {
		if (strstr(text, SYSLOG_REPEATS))
			diag_note_at(
				log->dispatcher->diag, log->dispatcher->info->name,
				log->line_number,
				"syslog has folded repeated lines of the dump, and they are lost");
		return sysrq_dump_line(&log->sysrq, text, log->line_number);
	}
	sysrq_dump_observe(&log->sysrq, text);
	keep_driver_message(log, text);
	hint_at_objcopy(log, text);
	hint_at_escaping(log, text);
	/* Text between the lines of a dump block is no part of any trace. */
	if (log->dispatcher->is_open && !log->hex.is_open)
		return 0;
	if (!options_describe_source(log->dispatcher->options))
		return hex_dump_line(&log->hex, text, log->line_number);
	text[line_without_spelt_ending(text, strlen(text))] = '\0';
	/* Lines that syslog has folded are like those that hexdump folds. */
	return hex_unwrap_line(&log->unwrap, strstr(text, SYSLOG_REPEATS) ? "*" : log->line,
			       log->line_number);
}

static int take_half_line(struct log_reader *log)
{
	size_t half = HEX_LINE_MAX / 2;
	const char *blank = memrchr(log->line + half - BLANK_REACH, ' ', BLANK_REACH);

	if (blank) {
		half = blank - log->line;
	} else {
		size_t digits = 0;

		/* Keep the two digits of a byte together. */
		while (digits < half && hex_digit(log->line[half - digits - 1]) >= 0)
			digits++;
		half -= digits % 2;
	}

	char first_kept = log->line[half];
	int err = take_line(log, half);

	log->line[half] = first_kept;
	log->line_size -= half;
	memmove(log->line, log->line + half, log->line_size);
	return err;
}

static int end_line(struct log_reader *log)
{
	size_t size = log->line_size;

	log->line_size = 0;
	return size ? take_line(log, size) : 0;
}

static int take_text(struct log_reader *log, const struct console_item *item)
{
	uint64_t line_number = item->line;
	int err = 0;

	for (const char *at = item->bytes, *end = at + item->size; !err && at < end;) {
		size_t max = MIN((size_t)(end - at), sizeof(log->line) - 1 - log->line_size);
		size_t size = text_line_length(at, max);

		if (!log->line_size)
			log->line_number = line_number;
		memcpy(log->line + log->line_size, at, size);
		log->line_size += size;
		at += size;
		if (size < max) {
			line_number += *at == '\r' || at == item->bytes || at[-1] != '\r';
			at++;
			err = end_line(log);
		} else if (log->line_size == sizeof(log->line) - 1) {
			err = take_half_line(log);
		}
	}
	return err;
}

static int take_wire_line(struct log_reader *log, const struct console_item *item)
{
	int err;

	if (!dump_reader_owns(item))
		return 0;
	if ((err = sysrq_dump_cut(&log->sysrq, item->line)) ||
	    (err = hex_unwrap_flush(&log->unwrap)) ||
	    (log->hex.is_open && (err = hex_dump_end(&log->hex))))
		return err;
	return dump_reader_item(log->blocks, item);
}

static int look_for_trace(struct log_reader *log, const struct console_item *item)
{
	if (item->kind == CONSOLE_WIRE_LINE)
		return take_wire_line(log, item);
	if (item->kind == CONSOLE_BAD_WIRE_LINE)
		dump_reader_item(log->blocks, item);
	/* A hex dump's column of characters can look like the start of a record or a wire line. */
	return item->kind == CONSOLE_NOTICE ? 0 : take_text(log, item);
}

static int take_item(void *ctx, const struct console_item *item)
{
	struct log_reader *log = ctx;

	if (unlikely(item->kind != CONSOLE_CALL)) {
		int err = look_for_trace(log, item);

		if (err)
			return err;
	}
	return log->console(log->console_ctx, item);
}

static int take_run(void *ctx, const struct call_run *run)
{
	const struct log_reader *log = ctx;

	return log->call_runs(log->console_ctx, run);
}

static int ignore_item(void *ctx, const struct console_item *item)
{
	(void)ctx;
	(void)item;
	return 0;
}

static int finish(struct log_reader *log)
{
	int err;

	if ((err = end_line(log)) || (err = sysrq_dump_cut(&log->sysrq, log->line_number)) ||
	    (err = dump_reader_finish(log->blocks)))
		return err;
	log->dispatcher->info->unread_dump_line = dump_reader_unread_line(log->blocks);
	if (!log->dispatcher->buffers_seen &&
	    !strncmp(log->driver_message, DRIVER_STARTED, strlen(DRIVER_STARTED)))
		dispatcher_hint(
			log->dispatcher,
			"the trace started, but was never dumped: call etm_dump(), or build with CONFIG_TRACE_ETM_CONTINUOUS=y");
	if (log->driver_message[0] && !log->dispatcher->buffers_seen)
		dispatcher_hint(
			log->dispatcher,
			log->ends_in_probe ?
				"the log ends at \"%s\", so that unit may have hung the bus" :
				"the firmware said \"%s\"",
			log->driver_message);
	return end_hex_dump(log);
}

int log_read(struct input *input, struct dispatcher *dispatcher)
{
	const struct capture_sink *sink = dispatcher->caller;
	struct log_reader log = {
		.console = sink->console ? sink->console : ignore_item,
		.call_runs = sink->call_runs,
		.console_ctx = sink->console_ctx,
		.dispatcher = dispatcher,
		.sysrq.dispatcher = dispatcher,
		.hex.dispatcher = dispatcher,
		.unwrap.dump = &log.hex,
	};

	if (!sink->buffers.begin)
		return console_scan_runs(input, log.console, log.call_runs, log.console_ctx);
	log.blocks = dump_reader_new(input->name, &dispatcher->sink, input->diag);
	if (!log.blocks)
		return diag_no_memory(input->diag);

	int err = console_scan_runs(input, take_item, log.call_runs ? take_run : NULL, &log);

	if (!err)
		err = finish(&log);
	if (err)
		dispatcher_abandon(dispatcher);
	dump_reader_free(log.blocks);
	hex_dump_free(&log.hex);
	return err;
}
