#include "decode/records/records.h"

#include <ctype.h>

/* The most calls that one of syslog's "message repeated" lines is expanded into. */
#define REPEATS_MAX SMALLER_IF_FUZZING(1000000, 100)

int records_open(struct records *records, struct stacks *stacks, struct resolver_images images)
{
	*records = (struct records){ .events = stacks->events };
	held_text_init(&records->text, stacks->events);

	int err = resolver_new(stacks->events, images, &records->resolver);

	return err ? err : packed_new(stacks, records->resolver, &records->text, &records->packed);
}

void records_close(struct records *records)
{
	packed_free(records->packed);
	resolver_free(records->resolver);
	held_text_free(&records->text);
}

/* The text after "KEY=" in a notice, or NULL. */
static const char *value_of(const char *notice, const char *key)
{
	size_t size = strlen(key);

	for (const char *word = strchr(notice, ' '); word; word = strchr(word + 1, ' '))
		if (!strncmp(word + 1, key, size) && word[1 + size] == '=')
			return word + size + 2;
	return NULL;
}

static bool number_of(const char *notice, const char *key, int base, uint64_t *number)
{
	const char *value = value_of(notice, key);
	char *end;

	if (!value || !isxdigit((unsigned char)*value))
		return false;
	*number = strtoull(value, &end, base);
	return end != value && (!*end || *end == ' ');
}

static int report_gap(struct records *records, const struct console_item *item,
		      enum gap_cause cause, uint64_t calls)
{
	return events_gap(records->events, NULL, (struct gap){ cause, item->line, calls });
}

static int damaged_notice(struct records *records, const struct console_item *item)
{
	if (!strstr(item->notice, FWTRACE_WIRE_NOTICE_RUNNING))
		packed_forget_lines(records->packed, false);
	return report_gap(records, item, GAP_NOTICE_DAMAGED, 0);
}

static bool fails_checksum(const char *notice)
{
	const char *sum = strstr(notice, " " FWTRACE_WIRE_KEY_SUM "=");
	uint16_t crc = console_checksum(FWTRACE_WIRE_CHECKSUM_START, FWTRACE_WIRE_NOTICE_TAG,
					strlen(FWTRACE_WIRE_NOTICE_TAG));
	uint64_t stated;

	return sum && (!number_of(sum, FWTRACE_WIRE_KEY_SUM, 16, &stated) ||
		       stated != console_checksum(crc, notice, sum - notice));
}

/* Call this before the resolver gets the notice, while addresses are still the old boot's. */
static int begin_boot(struct records *records)
{
	const struct point point = { POINT_BOOT, .boot = { ++records->events->boots } };
	int err = packed_finish(records->packed);

	packed_forget_lines(records->packed, true);
	return err ? err : events_point(records->events, &point);
}

/* False if the build ID is malformed. */
static bool read_image_keys(const char *words, struct image_notice *notice)
{
	const char *id = value_of(words, FWTRACE_WIRE_KEY_ID);
	const char *order = value_of(words, FWTRACE_WIRE_KEY_ORDER);

	notice->big_endian |=
		order && !strncmp(order, FWTRACE_WIRE_ORDER_BIG, strlen(FWTRACE_WIRE_ORDER_BIG));
	return !id || build_id_parse(id, &notice->build_id);
}

/* Version 2 has no ptr key: the hook has as many digits as a pointer does. */
static bool read_distances(const char *words, struct image_notice *notice, uint64_t *pointer_size)
{
	uint64_t code, data;

	if (!number_of(words, FWTRACE_WIRE_KEY_CODE, 16, &code) ||
	    !number_of(words, FWTRACE_WIRE_KEY_DATA, 16, &data))
		return false;
	*pointer_size = strcspn(value_of(words, FWTRACE_WIRE_KEY_HOOK), " ") / 2;
	notice->has_distances = true;
	notice->code_distance = (uint32_t)code;
	notice->data_distance = (uint32_t)data;
	return true;
}

static int read_image_notice(struct records *records, const struct console_item *item,
			     unsigned long version, bool is_start)
{
	const struct image_notice *last = &records->last_notice;
	struct image_notice notice = records->added_keys;
	uint64_t pointer_size;

	records->added_keys = (struct image_notice){ 0 };
	notice.is_start = is_start;
	notice.line = item->line;
	if (!number_of(item->notice, FWTRACE_WIRE_KEY_HOOK, 16, &notice.hook) ||
	    !(version == 1 ? number_of(item->notice, FWTRACE_WIRE_KEY_PTR, 10, &pointer_size) :
			     read_distances(item->notice, &notice, &pointer_size)) ||
	    (pointer_size != 4 && pointer_size != 8) || !read_image_keys(item->notice, &notice))
		return damaged_notice(records, item);
	notice.pointer_size = pointer_size;
	notice.has_checksum = value_of(item->notice, FWTRACE_WIRE_KEY_SUM);
	/* If only its "image" line was lost, the running image is still the same. */
	if (!is_start && !notice.build_id.size && notice.has_distances &&
	    notice.code_distance == last->code_distance &&
	    notice.data_distance == last->data_distance) {
		notice.build_id = last->build_id;
		notice.big_endian = last->big_endian;
	}
	records->last_notice = notice;

	int err = is_start ? begin_boot(records) : 0;

	return err ? err : resolver_apply_notice(records->resolver, &notice);
}

static bool starts_with_word(const char *text, const char *word)
{
	return strcspn(text, " ") == strlen(word) && !strncmp(text, word, strlen(word));
}

/* A kind that is not known, with the key of one that is, and with no checksum to vouch for it. */
static bool has_damaged_kind(const char *notice)
{
	return !value_of(notice, FWTRACE_WIRE_KEY_SUM) &&
	       (strstr(notice, FWTRACE_WIRE_KEY_HOOK "=") ||
		strstr(notice, FWTRACE_WIRE_KEY_COUNT "="));
}

static int read_notice(struct records *records, const struct console_item *item)
{
	char *rest;
	unsigned long version = strtoul(item->notice, &rest, 10);
	uint64_t count;

	if (rest == item->notice || *rest++ != ' ' || fails_checksum(item->notice))
		return damaged_notice(records, item);
	if (!version || version > FWTRACE_WIRE_NOTICE_VERSION)
		return report_gap(records, item, GAP_NOTICE_TOO_NEW, 0);
	if (starts_with_word(rest, FWTRACE_WIRE_NOTICE_IMAGE)) {
		records->added_keys = (struct image_notice){ 0 };
		return read_image_keys(item->notice, &records->added_keys) ?
			       0 :
			       damaged_notice(records, item);
	}
	if (starts_with_word(rest, FWTRACE_WIRE_NOTICE_START))
		return read_image_notice(records, item, version, true);
	if (starts_with_word(rest, FWTRACE_WIRE_NOTICE_MOVED) ||
	    starts_with_word(rest, FWTRACE_WIRE_NOTICE_RUNNING))
		return read_image_notice(records, item, version, false);
	if (!starts_with_word(rest, FWTRACE_WIRE_NOTICE_DROPPED))
		return has_damaged_kind(item->notice) ? damaged_notice(records, item) : 0;
	if (!number_of(item->notice, FWTRACE_WIRE_KEY_COUNT, 10, &count))
		return damaged_notice(records, item);
	return report_gap(records, item, GAP_RECORDS_DROPPED, count);
}

int records_pass_text(const struct events *events, const struct console_item *item)
{
	const struct log_text text = { item->bytes, item->size, item->ending_size,
				       .from_tracer = item->kind != CONSOLE_TEXT };

	return events_point(events, &(struct point){ POINT_TEXT, .text = text });
}

static __attribute__((noinline)) int doubt_record(struct records *records,
						  const struct console_item *item)
{
	const struct log_text record = { item->bytes, item->size, item->ending_size,
					 .from_tracer = true };
	bool is_wanted = records->events->sink->takes_doubted_records;
	const struct call *call;
	int err = report_gap(records, item, GAP_RECORD_IN_DOUBT, !is_wanted);

	if (err || !is_wanted)
		return err ? err : records_pass_text(records->events, item);
	err = resolver_call(records->resolver, item->call.callee, item->call.caller, &call);
	return err ? err : events_count(records->events, call, 1, &record);
}

static inline int read_text_record(struct records *records, const struct console_item *item)
{
	const struct call *call;
	int err =
		resolver_text_call(records->resolver, item->call.callee, item->call.caller, &call);

	if (unlikely(err))
		return err == RESOLVER_IN_DOUBT ? doubt_record(records, item) : err;
	if (unlikely(!call->callee->program->pointer_size))
		call->callee->program->pointer_size = item->call.digits / 2;
	records->coreboot.ramstage_running = true;

	const struct log_text record = { item->bytes, item->size, item->ending_size,
					 .from_tracer = true };

	return events_count(records->events, call, 1, &record);
}

static int expand_repeats(struct records *records, const struct console_item *item)
{
	uint64_t count = MIN(item->call.repeats, REPEATS_MAX), rest = item->call.repeats - count;
	struct console_item record = *item;
	int err = 0;

	/* Each gets a line of its own where the log is written out again. */
	record.bytes = "\n";
	record.size = record.ending_size = 1;
	while (!err && count--)
		err = read_text_record(records, &record);
	return err || !rest ? err : report_gap(records, item, GAP_RECORDS_FOLDED, rest);
}

/* Firmware may print "0x20000000(0x00001000)" too, so this counts only among text records. */
static int read_maybe_call(struct records *records, const struct console_item *item)
{
	if (!resolver_may_be_caller(records->resolver, item->call.caller))
		return 0;
	if (resolver_has_text_records(records->resolver))
		return report_gap(records, item, GAP_RECORD_CUT_OFF, 1);
	if (!records->early_remnants++)
		records->early_remnant_line = item->line;
	return 0;
}

static void scan_for_load_offset(struct records *records, const struct console_item *item)
{
	coreboot_log_feed(&records->coreboot, item->bytes, item->size);
	resolver_set_load_offset(records->resolver, records->coreboot.offset);
}

/* Not inlined, so that a text record does not pay for the registers that this needs. */
static __attribute__((noinline)) int read_other_item(struct records *records,
						     const struct console_item *item)
{
	if (item->kind == CONSOLE_WIRE_LINE || item->kind == CONSOLE_BAD_WIRE_LINE) {
		records->packed_lines += item->kind == CONSOLE_WIRE_LINE;
		records->damaged_lines += item->kind != CONSOLE_WIRE_LINE;
		return packed_feed(records->packed, item);
	}
	if (item->kind == CONSOLE_REPEATED_CALL)
		return expand_repeats(records, item);
	if (item->kind == CONSOLE_MAYBE_CALL)
		return read_maybe_call(records, item);

	int err = item->size ? records_pass_text(records->events, item) : 0;

	if (err)
		return err;
	if (item->kind == CONSOLE_NOTICE)
		return read_notice(records, item);
	if (item->kind == CONSOLE_CUT_CALL)
		return report_gap(records, item, GAP_RECORD_CUT_OFF, 1);
	scan_for_load_offset(records, item);
	return 0;
}

int records_feed(struct records *records, const struct console_item *item)
{
	return likely(item->kind == CONSOLE_CALL) ? read_text_record(records, item) :
						    read_other_item(records, item);
}

int records_feed_known(struct records *records, const struct call_run *run, size_t *index)
{
	struct events *events = records->events;
	struct log_text record = { run->bytes + *index * run->line_size, run->line_size,
				   run->ending_size, .from_tracer = true };
	const struct call *calls[CALL_RUN_MAX];
	size_t i = *index, end = resolver_known_calls(records->resolver, run, i, calls);
	int err = 0;

	for (; !err && i < end; i++, record.bytes += record.size)
		err = events_count(events, calls[i], 1, &record);
	records->coreboot.ramstage_running |= i > *index;
	*index = i;
	return err;
}

int records_hold_text(struct records *records, const struct console_item *item)
{
	if (item->kind == CONSOLE_TEXT)
		scan_for_load_offset(records, item);
	return held_text_feed(&records->text, item);
}

int records_finish(struct records *records)
{
	int err = held_text_release(&records->text);

	if (!err && records->early_remnants && resolver_has_text_records(records->resolver))
		err = events_gap(records->events, NULL,
				 (struct gap){ GAP_RECORD_CUT_OFF, records->early_remnant_line,
					       records->early_remnants });
	if (!err)
		err = resolver_report_doubts(records->resolver);
	return err ? err : packed_finish(records->packed);
}
