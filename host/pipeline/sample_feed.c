#include "pipeline/sample_feed.h"

#include <inttypes.h>

static size_t count_samples(const struct sample_line *line)
{
	size_t count = 0;

	for (const struct sample_item *item = line->items; item < line->items + line->count; item++)
		count += item->kind == FWTRACE_WIRE_ITEM_NO_PC ||
			 (item->kind == FWTRACE_WIRE_ITEM_PC &&
			  !(item->a & FWTRACE_WIRE_PC_IS_CRASH));
	return count;
}

/*
 * Records and trace are more exact, but may come later in the log, so each line says whether the
 * firmware sends those too.
 */
static void choose_source(struct sample_feed *feed, const struct console_item *item)
{
	struct pipeline *pipeline = feed->pipeline;
	struct sample_line line;

	if (item->kind != CONSOLE_WIRE_LINE || !sample_line_parse(&item->wire_line, &line))
		return;
	feed->has_lines = true;
	if (pipeline->source == SOURCE_FIRST && !(line.flags & FWTRACE_WIRE_SAMPLES_BESIDE_CALLS))
		pipeline->source = SOURCE_SAMPLES;
	if (pipeline->source != SOURCE_SAMPLES)
		pipeline->unused_samples += count_samples(&line);
}

int sample_feed_item(struct sample_feed *feed, const struct console_item *item)
{
	struct pipeline *pipeline = feed->pipeline;
	const struct sample_reader_options options = {
		.real_frames_only = pipeline->options.execution.real_frames_only,
		.crashes_only = pipeline->options.refuses_samples,
	};
	int err = 0;

	if (item->kind == CONSOLE_NOTICE)
		return feed->reader ? sample_reader_notice(feed->reader, item) : 0;
	if (!feed->has_lines || pipeline->source != SOURCE_SAMPLES)
		choose_source(feed, item);
	if (!feed->has_lines || pipeline->source != SOURCE_SAMPLES)
		return 0;
	if (!feed->reader) {
		feed->samples_before = pipeline->events.samples;
		feed->cut_before = pipeline->events.cut_stacks;
		err = sample_reader_new(&pipeline->stacks, feed->resolver, options, &feed->reader);
	}
	return err ? err : sample_reader_feed(feed->reader, item);
}

int sample_feed_finish(struct sample_feed *feed)
{
	return feed->reader ? sample_reader_finish(feed->reader) : 0;
}

void sample_feed_free(struct sample_feed *feed)
{
	sample_reader_free(feed->reader);
}

bool sample_feed_decides(const struct sample_feed *feed)
{
	enum source_kind source = feed->pipeline->source;

	return feed->has_lines && (source == SOURCE_SAMPLES || source == SOURCE_FIRST);
}

int sample_feed_conclude(const struct sample_feed *feed)
{
	const struct pipeline *pipeline = feed->pipeline;
	const struct pipeline_options *options = &pipeline->options;
	const struct events *events = &pipeline->events;
	bool has_crash = sample_reader_crashes(feed->reader);

	if (options->refuses_samples && !(has_crash && pipeline->view_shows_crashes))
		return fail_with_only_samples(events, options->refuses_samples);
	if (!feed->reader)
		return diag_fail(events->diag, ERR_EMPTY,
				 "%s: has no calls, only PC samples; --use samples takes them",
				 events->capture);
	if (events->samples == feed->samples_before && !has_crash && !options->may_lack_calls)
		return diag_fail(
			events->diag, ERR_EMPTY,
			"%s: the sampler started, but took no sample: is the run shorter than its period, or its timer stopped?",
			events->capture);
	if (events->cut_stacks > feed->cut_before)
		diag_note(
			events->diag,
			"%s: %" PRIu64 " of %" PRIu64
			" stacks are cut, so the totals of outer functions lack them. Unwinding needs an ELF built with -g, and a CONFIG_TRACE_SAMPLE_STACK_SIZE as deep as the stack",
			events->capture, events->cut_stacks - feed->cut_before,
			events->samples - feed->samples_before);
	return resolver_finish(feed->resolver);
}

void sample_feed_note_unused(const struct sample_feed *feed)
{
	const struct pipeline *pipeline = feed->pipeline;

	if (feed->has_lines && pipeline->options.source == SOURCE_FIRST &&
	    !pipeline->options.refuses_samples)
		diag_note(pipeline->events.diag,
			  "%s: also has PC samples; --use samples takes them",
			  pipeline->events.capture);
}
