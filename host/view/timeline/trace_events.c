#include "view/timeline/trace_events.h"

/* Events are in an array, in the outermost object. */
#define EVENT_ARRAY_DEPTH 2

/* The format has only microseconds, so one cycle, instruction or tick is drawn as one of those. */
__attribute__((always_inline)) static inline void write_time(struct trace_events *out,
							     const char *key, uint64_t time)
{
	if (out->events->unit == UNIT_NANOSECONDS)
		json_fixed(&out->json, key, time, 3);
	else
		json_number(&out->json, key, time);
}

void trace_event_open(struct trace_events *out, struct trace_event event, struct thread thread,
		      uint64_t time)
{
	struct json *json = &out->json;

	if (!out->written++) {
		json_begin(json, NULL, '{', JSON_INLINE);
		json_begin(json, "traceEvents", '[', JSON_LINES);
	}
	json_begin(json, NULL, '{', JSON_INLINE);
	json_word(json, "ph", (char[]){ event.phase, '\0' });
	json_number(json, "pid", thread.group);
	json_number(json, "tid", thread.id);
	json_word(json, "cat", event.category);
	write_time(out, "ts", time);
	json_string(json, "name", event.name);
	out->latest = MAX(out->latest, time);
}

void trace_event_duration(struct trace_events *out, uint64_t duration)
{
	write_time(out, "dur", duration);
}

struct json *trace_event_args(struct trace_events *out)
{
	json_begin(&out->json, "args", '{', JSON_INLINE);
	return &out->json;
}

int trace_event_close(struct trace_events *out)
{
	while (out->json.depth > EVENT_ARRAY_DEPTH)
		json_end(&out->json);
	return ferror_unlocked(out->json.file) ? ERR_IO : 0;
}

static void write_title(struct trace_events *out, bool of_group, struct thread thread,
			const char *name, size_t order)
{
	struct trace_event event = { 'M', "__metadata", of_group ? "process_name" : "thread_name" };

	trace_event_open(out, event, thread, 0);
	json_string(trace_event_args(out), "name", name);
	trace_event_close(out);
	event.name = of_group ? "process_sort_index" : "thread_sort_index";
	trace_event_open(out, event, thread, 0);
	json_number(trace_event_args(out), "sort_index", order);
	trace_event_close(out);
}

void trace_events_name_group(struct trace_events *out, struct thread member)
{
	static const char *const names[] = {
		[GROUP_CORES] = "Cores",           [GROUP_TASKS] = "Tasks",
		[GROUP_INTERRUPTS] = "Interrupts", [GROUP_STATES] = "Task states",
		[GROUP_COUNTERS] = "Counters",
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
		trace_events_name_group(out, thread);
	out->groups_named |= 1u << thread.group;
	write_title(out, false, thread, name, order);
}

void trace_events_end(struct trace_events *out)
{
	json_end(&out->json);
	json_string(&out->json, "displayTimeUnit", "ns");
	json_begin(&out->json, "otherData", '{', JSON_INLINE);
	json_string(&out->json, "version", "fwtrace " FWTRACE_VERSION);
	json_string(&out->json, "unit", cost_unit_name(out->events->unit));
	json_end(&out->json);
	json_end(&out->json);
}
