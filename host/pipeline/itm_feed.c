#include "pipeline/itm_feed.h"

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

static int feed_stimulus(struct itm_feed *feed, const struct trace_source *source,
			 const struct flow_event *event)
{
	if (event->stimulus.port == FWTRACE_WIRE_ITM_TEXT_PORT)
		return feed_text(feed, source, event);
	if (announcement_feed(&feed->announcement, event->stimulus.port, event->stimulus.size,
			      event->value)) {
		feed->announced.is_new = true;
		feed->announced.source_id = source->id;
		memcpy(feed->announced.words, feed->announcement.words,
		       sizeof(feed->announced.words));
	}
	return 0;
}

/* Fails if the firmware's build ID is that of none of the images. */
static int pick_announced_image(struct itm_feed *feed, const struct address_map *given)
{
	const struct events *events = &feed->pipeline->events;
	const uint32_t *words = feed->announced.words;
	struct build_id id = { .size = MIN(words[FWTRACE_WIRE_SWO_ID_SIZE],
					   FWTRACE_WIRE_SWO_ID_BYTES) };
	const struct mapping *picked;
	int err;

	feed->images.mappings.count = 0;
	if (!id.size || !given->mappings.count)
		return 0;
	for (size_t i = 0; i < id.size; i++)
		id.bytes[i] = (uint8_t)(words[FWTRACE_WIRE_SWO_ID + i / 4] >> i % 4 * 8);
	if ((err = address_map_pick(given, &id, events->capture, events->diag, &picked)))
		return err;
	err = address_map_add(&feed->images, *picked);
	for (size_t i = 0; !err && i < given->mappings.count; i++)
		if (&given->mappings.items[i] != picked)
			err = address_map_add(&feed->images, given->mappings.items[i]);
	return err ? diag_no_memory(events->diag) : 0;
}

static int feed_reader(struct itm_feed *feed, const struct capture_buffer *buffer,
		       const struct trace_source *source, const struct flow_event *event)
{
	struct pipeline *pipeline = feed->pipeline;
	uint32_t hz = feed->announced.words[FWTRACE_WIRE_SWO_CORE_HZ];
	int err = 0;

	if (!feed->reader)
		err = itm_reader_new(&pipeline->stacks, &pipeline->options.execution,
				     pipeline->source == SOURCE_SAMPLES,
				     hz ? hz : source->survey.announced_hz, &feed->reader);
	if (!err && feed->announced.is_new && feed->announced.source_id == source->id) {
		feed->announced.is_new = false;
		itm_reader_announce(feed->reader, source, feed->announced.words);
		err = pick_announced_image(feed, buffer->images);
	}
	return err ? err :
		     itm_reader_event(feed->reader, buffer,
				      feed->images.mappings.count ? &feed->images : buffer->images,
				      source, event);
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
		return feed_stimulus(feed, source, event);
	if (cuts_text(feed, source, event))
		err = console_scanner_feed(feed->text, LOST_TEXT, strlen(LOST_TEXT));

	bool counts_samples = pipeline->source == SOURCE_SAMPLES;

	if (err || !(counts_samples ? feed->has_samples : pipeline->source == SOURCE_EXCEPTIONS))
		return err;
	if (counts_samples && pipeline->options.refuses_samples)
		return 0;
	feed->gave_result |= counts_samples ? is_sample(event) : is_timed_event(event);
	return feed_reader(feed, buffer, source, event);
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
	address_map_free(&feed->images);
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
	if (source == SOURCE_SAMPLES && !(feed->has_samples && pipeline->options.refuses_samples))
		return diag_fail(
			events->diag, ERR_EMPTY,
			"%s: no PC samples; they come from CONFIG_TRACE_SAMPLE=y, or from an ITM whose DWT has PCSAMPLENA set",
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
