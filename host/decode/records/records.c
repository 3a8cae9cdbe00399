#include "decode/records/records.h"

#include <ctype.h>

#define NOTICE_VERSION 1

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
	return report_gap(records, item, GAP_NOTICE_DAMAGED, 0);
}

static bool fails_checksum(const char *notice)
{
	const char *sum = strstr(notice, " sum=");
	uint16_t crc = console_checksum(FWTRACE_WIRE_CHECKSUM_START, "fwtrace", strlen("fwtrace"));
	uint64_t stated;

	return sum && (!number_of(sum, "sum", 16, &stated) ||
		       stated != console_checksum(crc, notice, sum - notice));
}

static int begin_boot(struct records *records)
{
	const struct point point = { POINT_BOOT, .boot = { ++records->events->boots } };
	int err = records->boot_ends(records->ctx);

	return err ? err : events_point(records->events, &point);
}

static int announce(struct records *records, const struct console_item *item, bool is_new)
{
	struct announcement announcement = { .moved = !is_new, .line = item->line };
	const char *id = value_of(item->notice, "id"), *order = value_of(item->notice, "order");
	uint64_t pointer_size;

	if (!number_of(item->notice, "hook", 16, &announcement.hook) ||
	    !number_of(item->notice, "ptr", 10, &pointer_size) ||
	    (pointer_size != 4 && pointer_size != 8) ||
	    (id && !build_id_parse(id, &announcement.build_id)))
		return damaged_notice(records, item);
	announcement.pointer_size = pointer_size;
	announcement.big_endian = order && !strncmp(order, "big", 3);

	int err = is_new ? begin_boot(records) : 0;

	return err ? err : resolver_announce(records->resolver, &announcement);
}

static bool starts_with_word(const char *text, const char *word)
{
	return strcspn(text, " ") == strlen(word) && !strncmp(text, word, strlen(word));
}

static int read_notice(struct records *records, const struct console_item *item)
{
	char *rest;
	unsigned long version = strtoul(item->notice, &rest, 10);
	uint64_t count;

	if (rest == item->notice || *rest++ != ' ' || fails_checksum(item->notice))
		return damaged_notice(records, item);
	if (version != NOTICE_VERSION)
		return report_gap(records, item, GAP_NOTICE_TOO_NEW, 0);
	if (starts_with_word(rest, "start"))
		return announce(records, item, true);
	if (starts_with_word(rest, "moved") || starts_with_word(rest, "running"))
		return announce(records, item, false);
	if (!starts_with_word(rest, "dropped"))
		return 0;
	if (!number_of(item->notice, "count", 10, &count))
		return damaged_notice(records, item);
	return report_gap(records, item, GAP_RECORDS_DROPPED, count);
}

static struct log_text text_of(const struct console_item *item)
{
	return (struct log_text){ item->bytes, item->size, item->ending_size,
				  .from_tracer = item->kind != CONSOLE_TEXT };
}

int records_pass_text(const struct events *events, const struct console_item *item)
{
	return events_point(events, &(struct point){ POINT_TEXT, .text = text_of(item) });
}

static int read_call(struct records *records, const struct console_item *item)
{
	const struct call *call;
	int err = resolver_call(records->resolver, item->call.callee, item->call.caller, &call);

	if (unlikely(err))
		return err;
	if (unlikely(!call->callee->program->pointer_size))
		call->callee->program->pointer_size = item->call.digits / 2;
	records->coreboot.ramstage_running = true;

	const struct log_text record = text_of(item);

	return events_count(records->events, call, 1, &record);
}

void records_watch_text(struct records *records, const struct console_item *item)
{
	coreboot_watch_text(&records->coreboot, item->bytes, item->size);
	resolver_relocate(records->resolver, records->coreboot.offset);
}

int records_feed(struct records *records, const struct console_item *item)
{
	if (likely(item->kind == CONSOLE_CALL))
		return read_call(records, item);

	int err = records_pass_text(records->events, item);

	if (err)
		return err;
	if (item->kind == CONSOLE_NOTICE)
		return read_notice(records, item);
	if (item->kind == CONSOLE_CUT_CALL)
		return report_gap(records, item, GAP_RECORD_CUT_OFF, 1);
	records_watch_text(records, item);
	return 0;
}
