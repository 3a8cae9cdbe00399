#include "pipeline/itm_feed.h"

#define CONSOLE_PORT 0
/* U+FFFD stands for lost text, so that the two sides of a gap cannot make one record. */
#define LOST_TEXT "\xef\xbf\xbd"

static bool is_sample(const struct flow_event *event)
{
	return event->kind == FLOW_SAMPLE || event->kind == FLOW_SAMPLE_ASLEEP ||
	       event->kind == FLOW_SAMPLE_PROHIBITED;
}

static bool is_timed_event(const struct flow_event *event)
{
	return !event->is_undated && (event->kind == FLOW_HANDLER_ENTERED ||
				      (event->kind == FLOW_DATA_ACCESS && event->access.size));
}

/* The most exact source comes first. SOURCE_FIRST leaves it to a later event. */
static enum source_kind choose_source(const struct itm_feed *feed,
				      const struct source_survey *survey,
				      const struct flow_event *event)
{
	const struct pipeline *pipeline = feed->pipeline;
	bool can_count = feed->has_samples && !pipeline->options.refuses_samples;
	bool can_time = (survey->has_local_timestamps && survey->has_exceptions_or_values) ||
			is_timed_event(event);
	bool wants_time =
		!pipeline->view_only_adds_up || pipeline->options.execution.unit == UNIT_TICKS;

	if (survey->is_beside_instructions)
		return SOURCE_TRACE;
	if (survey->has_records)
		return SOURCE_RECORDS;
	if (can_time && !pipeline->options.needs_code && (wants_time || !can_count))
		return SOURCE_EXCEPTIONS;
	return can_count ? SOURCE_SAMPLES : SOURCE_FIRST;
}

static int feed_text(struct itm_feed *feed, const struct trace_source *source,
		     const struct flow_event *event)
{
	const struct events *events = &feed->pipeline->events;
	char bytes[4];

	if (!feed->text) {
		feed->text = console_scanner_new(events->capture, events->diag, feed->console,
						 feed->console_ctx);
		if (!feed->text)
			return diag_no_memory(events->diag);
		feed->text_id = source->id;
	}
	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (char)(event->value >> 8 * i);
	return source->id == feed->text_id ?
		       console_scanner_feed(feed->text, bytes, event->stimulus.size) :
		       0;
}

/* An overflow spares the text, since firmware waits for room before each write. */
static bool cuts_text(const struct itm_feed *feed, const struct trace_source *source,
		      const struct flow_event *event)
{
	return event->kind == FLOW_GAP && event->cause != GAP_OVERFLOW && feed->text &&
	       source->id == feed->text_id;
}

int itm_feed_event(struct itm_feed *feed, const struct capture_buffer *buffer,
		   const struct trace_source *source, const struct flow_event *event)
{
	struct pipeline *pipeline = feed->pipeline;
	int err = 0;

	feed->has_events = true;
	feed->has_samples |= source->survey.has_samples || is_sample(event);
	feed->has_records |= source->survey.has_records;
	if (pipeline->source == SOURCE_FIRST)
		pipeline->source = choose_source(feed, &source->survey, event);
	if (event->kind == FLOW_STIMULUS)
		return event->stimulus.port == CONSOLE_PORT ? feed_text(feed, source, event) : 0;
	if (cuts_text(feed, source, event))
		err = console_scanner_feed(feed->text, LOST_TEXT, strlen(LOST_TEXT));

	bool counts_samples = pipeline->source == SOURCE_SAMPLES;

	if (err || !(counts_samples ? feed->has_samples : pipeline->source == SOURCE_EXCEPTIONS))
		return err;
	if (!feed->reader)
		err = itm_reader_new(&pipeline->stacks, &pipeline->options.execution,
				     counts_samples, &feed->reader);
	feed->gave_result |= counts_samples ? is_sample(event) : is_timed_event(event);
	return err ? err : itm_reader_event(feed->reader, buffer, source, event);
}

int itm_feed_end_buffer(struct itm_feed *feed)
{
	return feed->reader ? itm_reader_end(feed->reader) : 0;
}

int itm_feed_finish(struct itm_feed *feed)
{
	return feed->text ? console_scanner_finish(feed->text) : 0;
}

void itm_feed_free(struct itm_feed *feed)
{
	itm_reader_free(feed->reader);
	console_scanner_free(feed->text);
}

static void note_choice(const struct itm_feed *feed)
{
	const struct pipeline *pipeline = feed->pipeline;
	enum source_kind source = pipeline->source;
	const char *capture = pipeline->events.capture;

	if (feed->has_samples && source != SOURCE_SAMPLES && !pipeline->options.refuses_samples)
		diag_note(pipeline->events.diag,
			  "%s: also has PC samples; --use samples takes them", capture);
	if (feed->has_records && source != SOURCE_RECORDS)
		diag_note(pipeline->events.diag,
			  "%s: also has function records; --use records takes them", capture);
}

int itm_feed_conclude(const struct itm_feed *feed)
{
	const struct pipeline *pipeline = feed->pipeline;
	const struct events *events = &pipeline->events;
	enum source_kind source = pipeline->source;

	if (pipeline->options.source == SOURCE_FIRST && source != SOURCE_FIRST)
		note_choice(feed);
	if (feed->gave_result || source == SOURCE_RECORDS || source == SOURCE_TRACE ||
	    (pipeline->options.may_lack_calls && feed->has_events))
		return 0;
	if (source == SOURCE_SAMPLES)
		return diag_fail(
			events->diag, ERR_EMPTY,
			"%s: no PC samples; they come from an ITM whose DWT has PCSAMPLENA set",
			events->capture);
	if (feed->has_samples && pipeline->options.refuses_samples)
		return fail_with_only_samples(events, pipeline->options.refuses_samples);
	return diag_fail(
		events->diag, ERR_EMPTY,
		"%s: the ITM sent no %s; 'fwtrace flow' lists what it sent", events->capture,
		pipeline->options.needs_code ?
			"function records" :
			"PC samples, no function records, and no exceptions or values with local timestamps");
}
