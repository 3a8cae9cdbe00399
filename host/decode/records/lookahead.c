#include "decode/records/lookahead.h"

#include "decode/records/stages.h"

struct held_item {
	struct held_item *next;
	struct console_item item;
	char data[]; /* what the item points to */
};

struct probe {
	struct held_item *first, **end;
	size_t size;

	struct diag diag;
	struct event_sink sink;
	struct catalog catalog;
	struct events events;
	struct stacks stacks;
	struct records records;
	size_t calls_seen;
};

static void probe_free(struct probe *probe)
{
	if (!probe)
		return;
	for (struct held_item *next; probe->first; probe->first = next) {
		next = probe->first->next;
		free(probe->first);
	}
	records_close(&probe->records);
	stacks_free(&probe->stacks);
	catalog_free(&probe->catalog);
	free(probe);
}

void lookahead_free(struct lookahead *lookahead)
{
	probe_free(lookahead->probe);
	lookahead->probe = NULL;
}

/* Given the stage's notice, the probe takes addresses from after a move back to those before it. */
static bool open_probe(struct lookahead *lookahead)
{
	const struct stages *stages = lookahead->stages;
	struct probe *probe = lookahead->probe = calloc(1, sizeof(*probe));

	if (!probe)
		return false;
	probe->end = &probe->first;
	probe->catalog.diag = &probe->diag;
	probe->events = (struct events){ .sink = &probe->sink,
					 .catalog = &probe->catalog,
					 .diag = &probe->diag,
					 .capture = "" };
	probe->stacks.events = &probe->events;
	return !records_open(&probe->records, &probe->stacks, (struct resolver_images){ 0 }) &&
	       !(stages->has_notice &&
		 resolver_apply_notice(probe->records.resolver, &stages->last_notice));
}

static bool hold(struct probe *probe, const struct console_item *item)
{
	bool is_notice = item->kind == CONSOLE_NOTICE, is_line = item->kind == CONSOLE_WIRE_LINE;
	size_t more = is_notice ? strlen(item->notice) : is_line ? item->wire_line.payload_size : 0;
	size_t size = sizeof(struct held_item) + item->size + more + 1;
	struct held_item *held = calloc(1, size);

	if (!held)
		return false;
	held->item = *item;
	held->item.bytes = item->size ? memcpy(held->data, item->bytes, item->size) : held->data;
	if (is_notice)
		held->item.notice = memcpy(held->data + item->size, item->notice, more);
	if (is_line)
		held->item.wire_line.payload =
			memcpy(held->data + item->size, item->wire_line.payload, more);
	*probe->end = held;
	probe->end = &held->next;
	probe->size += size;
	return true;
}

int lookahead_finish(struct lookahead *lookahead)
{
	struct probe *probe = lookahead->probe;

	if (!probe)
		return 0;

	int err = stages_decide(lookahead->stages);

	for (const struct held_item *held = probe->first; !err && held; held = held->next)
		err = lookahead->emit(lookahead->ctx, &held->item);
	lookahead_free(lookahead);
	return err;
}

static bool ends_stage(const struct stages *stages, const struct console_item *item)
{
	return item->kind == CONSOLE_NOTICE &&
	       strstr(item->notice, stages->has_notice ? " " FWTRACE_WIRE_NOTICE_START " " :
							 " " FWTRACE_WIRE_KEY_HOOK "=");
}

/* Returns whether to go on. An error here will come again in the real decoder, which reports it. */
static bool probe_item(struct probe *probe, struct stage_match *match,
		       const struct console_item *item)
{
	const struct catalog *catalog = &probe->catalog;
	size_t before = probe->calls_seen;

	if ((records_is_record(item) || item->kind == CONSOLE_NOTICE) &&
	    records_feed(&probe->records, item))
		return false;
	while (probe->calls_seen < catalog->calls.count)
		stage_match_callee(match, catalog->calls.items[probe->calls_seen++]->to);
	return probe->size < LOOKAHEAD_SIZE_MAX &&
	       (before == probe->calls_seen || !stage_match_is_settled(match));
}

int lookahead_feed(struct lookahead *lookahead, const struct console_item *item)
{
	struct stages *stages = lookahead->stages;

	if (ends_stage(stages, item)) {
		int err = lookahead_finish(lookahead);

		return err ? err : lookahead->emit(lookahead->ctx, item);
	}
	if (!lookahead->probe) {
		/* A stage may move before its first record, so notices are held too. */
		bool begins = records_is_record(item) ||
			      (item->kind != CONSOLE_TEXT && stages->has_notice);
		int wanted = begins ? stages_want_callees(stages) : 0;

		if (wanted <= 0)
			return wanted ? wanted : lookahead->emit(lookahead->ctx, item);
		if (!open_probe(lookahead))
			return diag_no_memory(stages->events->diag);
	}
	if (!hold(lookahead->probe, item))
		return diag_no_memory(stages->events->diag);
	return probe_item(lookahead->probe, &stages->match, item) ? 0 : lookahead_finish(lookahead);
}
