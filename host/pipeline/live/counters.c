#include "pipeline/live/counters.h"

static int on_item(void *ctx, const struct console_item *item)
{
	struct tally *tally = ctx;

	/* Hours of noise can pass a decoder's limit. The text is still worth showing. */
	if (!tally->gave_up && record_decoders_feed(&tally->decoders, item)) {
		tally->gave_up = true;
		diag_note(tally->events.diag, "%s; calls are no longer counted",
			  tally->events.diag->error);
	}
	return tally->listener.item(tally->listener.ctx, item);
}

static int on_dump_begin(void *ctx, const struct capture_buffer *buffer)
{
	struct tally *tally = ctx;

	tally->in_dump = true;
	tally->dump_done = 0;
	tally->dump_size = buffer->size;
	tally->listener.dump(tally->listener.ctx, false);
	return 0;
}

static int on_dump_data(void *ctx, const uint8_t *bytes, size_t size)
{
	(void)bytes;
	((struct tally *)ctx)->dump_done += size;
	return 0;
}

static int on_dump_gap(void *ctx, enum buffer_gap cause, uint64_t missing)
{
	struct tally *tally = ctx;

	tally->dump_gaps += cause == BUFFER_GAP_DAMAGED;
	tally->dump_done += missing;
	return 0;
}

static int on_dump_end(void *ctx)
{
	struct tally *tally = ctx;

	tally->in_dump = false;
	tally->dumps++;
	tally->listener.dump(tally->listener.ctx, true);
	return 0;
}

static int read_log(struct tally *tally, struct input *input)
{
	const struct capture_options options = { .before_read = tally->listener.before_read,
						 .ctx = tally->listener.ctx };
	const struct capture_sink sink = {
		.console = on_item,
		.console_ctx = tally,
		.buffers = { on_dump_begin, on_dump_data, on_dump_gap, on_dump_end, tally },
	};
	struct capture_info info;
	int err = capture_read_input(input, &options, &sink, &info);

	if (!err && !tally->gave_up)
		err = record_decoders_finish(&tally->decoders);
	events_note_losses(&tally->events);
	return err;
}

int tally_run(struct tally *tally, struct input *input)
{
	static const struct event_sink nobody;
	static const struct address_map no_images;

	tally->catalog.diag = input->diag;
	tally->events = (struct events){ .sink = &nobody,
					 .catalog = &tally->catalog,
					 .diag = input->diag,
					 .capture = input->name };
	tally->stacks.events = &tally->events;

	int err = record_decoders_open(&tally->decoders, &tally->stacks,
				       (struct resolver_images){ .given = &no_images });

	if (!err)
		err = read_log(tally, input);
	record_decoders_close(&tally->decoders);
	stacks_free(&tally->stacks);
	events_free(&tally->events);
	catalog_free(&tally->catalog);
	return err;
}
