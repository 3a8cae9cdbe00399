#include "view/timeline/trace_events.h"

#include "base/quote.h"
#include "view/digits.h"

/* For all of an event up to its name. */
#define HEAD_SIZE 192

/* The format has only microseconds, so any unit that is not time is drawn as one of those. */
static char *put_time(const struct trace_events *out, char *at, uint64_t time)
{
	return put_fixed(at, time, out->events->unit == UNIT_NANOSECONDS ? 3 : 0);
}

void trace_event_open(struct trace_events *out, struct trace_event event, struct thread thread,
		      uint64_t time)
{
	char head[HEAD_SIZE], *at = head;

	if (!out->written++)
		at = stpcpy(at, "{\"traceEvents\":[");
	else
		*at++ = ',';
	at = stpcpy(at, "\n{\"ph\":\"");
	*at++ = event.phase;
	at = put_decimal(stpcpy(at, "\",\"pid\":"), thread.group);
	at = put_decimal(stpcpy(at, ",\"tid\":"), thread.id);
	at = stpcpy(stpcpy(at, ",\"cat\":\""), event.category);
	at = put_time(out, stpcpy(at, "\",\"ts\":"), time);
	at = stpcpy(at, ",\"name\":");
	fwrite_unlocked(head, 1, at - head, out->file);
	quote_json(out->file, event.name);
	out->latest = MAX(out->latest, time);
}

void trace_event_time(const struct trace_events *out, const char *key, uint64_t time)
{
	char digits[DIGITS_MAX + 1];

	*put_time(out, digits, time) = '\0';
	fprintf(out->file, ",\"%s\":%s", key, digits);
}

void trace_event_string(const struct trace_events *out, const char *key, const char *value)
{
	fprintf(out->file, ",\"%s\":", key);
	quote_json(out->file, value);
}

int trace_event_close(const struct trace_events *out, const char *rest)
{
	if (rest[0])
		fputs_unlocked(rest, out->file);
	fputc_unlocked('}', out->file);
	return ferror_unlocked(out->file) ? ERR_IO : 0;
}

static void write_title(struct trace_events *out, bool of_group, struct thread thread,
			const char *name, size_t order)
{
	struct trace_event event = { 'M', "__metadata", of_group ? "process_name" : "thread_name" };

	trace_event_open(out, event, thread, 0);
	fputs(",\"args\":{\"name\":", out->file);
	quote_json(out->file, name);
	trace_event_close(out, "}");
	event.name = of_group ? "process_sort_index" : "thread_sort_index";
	trace_event_open(out, event, thread, 0);
	fprintf(out->file, ",\"args\":{\"sort_index\":%zu", order);
	trace_event_close(out, "}");
}

static void write_group_title(struct trace_events *out, struct thread member)
{
	static const char *const names[] = {
		[GROUP_CORES] = "Cores", [GROUP_TASKS] = "Tasks", [GROUP_INTERRUPTS] = "Interrupts"
	};
	const char *unit = cost_unit_name(out->events->unit);
	char name[64];

	snprintf(name, sizeof(name), "%s (1 us = 1 %.*s)", names[member.group],
		 (int)strlen(unit) - 1, unit);
	write_title(out, true, member,
		    out->events->unit == UNIT_NANOSECONDS ? names[member.group] : name,
		    member.group);
}

void trace_events_name_row(struct trace_events *out, struct thread thread, const char *name,
			   size_t order)
{
	if (!(out->groups_named & 1u << thread.group))
		write_group_title(out, thread);
	out->groups_named |= 1u << thread.group;
	write_title(out, false, thread, name, order);
}

void trace_events_end(const struct trace_events *out)
{
	fprintf(out->file,
		"\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"version\":\"fwtrace %s\",\"unit\":\"%s\"}}\n",
		FWTRACE_VERSION, cost_unit_name(out->events->unit));
}
