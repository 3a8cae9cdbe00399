/* The self-describing dump: docs/formats/dump.md. */
#include "coresight_compress.h"
#include "coresight_driver.h"
#include "coresight_dump.h"
#include "coresight_etm3.h"
#include "coresight_text.h"

#define WORD_MAX     52
#define BUILD_ID_MAX 20

struct description {
	struct coresight *cs;
	enum coresight_cause cause;
	bool retained, compressed;
	bool skips_lines;
	size_t size;

	struct fwtrace_frames writer;
	char line[CORESIGHT_DUMP_PAYLOAD_MAX];
	size_t length;
};

static size_t format(char *text, size_t size, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	size = coresight_format(text, size, pattern, arguments);
	va_end(arguments);
	return size;
}

static void end_line(struct description *d)
{
	coresight_feed_watchdog(d->cs);
	if (d->skips_lines)
		d->writer.number++;
	else
		fwtrace_frame_text(&d->writer, d->line, d->length);
	d->length = 0;
}

/*
 * Adds a word to the description. Each line starts with the format's version and the dump's number,
 * so that it can be used on its own.
 */
static void add(struct description *d, const char *pattern, ...)
{
	char word[WORD_MAX];
	va_list arguments;

	va_start(arguments, pattern);
	size_t size = coresight_format(word, sizeof(word) - 1, pattern, arguments);
	va_end(arguments);
	word[size] = '\0';
	for (size_t n = 0; n < size; n++)
		if (word[n] == ' ')
			word[n] = '_';

	if (d->length + 1 + size > sizeof(d->line))
		end_line(d);
	if (!d->length)
		d->length = format(d->line, sizeof(d->line), "v=%u dump=%u",
				   (uint32_t)CORESIGHT_DUMP_VERSION, d->cs->dumps);
	d->length += format(d->line + d->length, sizeof(d->line) - d->length, " %s", word);
}

static void describe_capture(struct description *d)
{
	static const char *const causes[] = { "request", "exit", "fault", "hang" };
	const struct coresight_capture *capture = &d->cs->capture;

	add(d, "size=%u", (uint32_t)d->size);
	add(d, "formatted=%u", (uint32_t) !(capture->flags & CORESIGHT_UNFORMATTED));
	add(d, "wrapped=%u", (uint32_t)capture->wrapped);
	add(d, "sink=%s", d->cs->path->sink.driver->name);
	add(d, "cause=%s", causes[d->cause < CORESIGHT_COUNT(causes) ? d->cause : 0]);
	if (capture->filled)
		add(d, "filled=1");
	if (capture->unflushed)
		add(d, "unflushed=1");
	if (d->retained)
		add(d, "retained=1");
	if (d->compressed)
		add(d, "compressed=lz4");
}

static void describe_joins(struct description *d)
{
	if (d->cs->drained_at && d->cs->drained_at == d->cs->starts)
		add(d, "follows=1");
	if (d->cs->drain)
		add(d, "drain=%p", d->cs->drain);
	if (d->cs->poll)
		add(d, "poll=%p", (uintptr_t)d->cs->poll);
}

static void describe_fault(struct description *d)
{
	const struct coresight_fault *fault = &d->cs->fault;

	if (d->cause != CORESIGHT_CAUSE_FAULT && d->cause != CORESIGHT_CAUSE_HANG)
		return;
	if (fault->reason)
		add(d, "reason=%s", fault->reason);
	for (size_t n = 0; n < fault->register_count; n++)
		add(d, "reg.%s=%p", fault->registers[n].name, fault->registers[n].value);
}

static void describe_source(struct description *d)
{
	const struct coresight_source *source = &d->cs->source;

	add(d, "protocol=%s", coresight_protocol_name(source->protocol));
	add(d, "profile=" CORESIGHT_PROFILE);
	if (d->cs->path->core)
		add(d, "core=%s", d->cs->path->core);
	if (source->protocol & (CORESIGHT_ETM3 | CORESIGHT_PTM)) {
		add(d, "ETMCR=%x", source->control);
		add(d, "ETMTRACEIDR=%x", coresight_trace_id(d->cs));
		add(d, "ETMIDR=%x", source->architecture);
		add(d, "ETMCCER=%x", source->id[ETM_ID_CCER]);
		return;
	}
	add(d, "TRCCONFIGR=%x", source->control);
	add(d, "TRCTRACEIDR=%x", coresight_trace_id(d->cs));
	add(d, "TRCDEVARCH=%x", source->architecture);
	for (uint32_t n = 0; n < CORESIGHT_COUNT(source->id); n++)
		if (n <= 2 || n == 8 || (n > 8 && source->id[n]))
			add(d, "TRCIDR%u=%x", n, source->id[n]);
}

static void describe_image(struct description *d)
{
	const struct coresight_image *image = &d->cs->image;
	char id[2 * BUILD_ID_MAX + 1], *end = id;

	for (size_t n = 0; n < image->build_id_size && n < BUILD_ID_MAX; n++)
		end = fwtrace_put_hex(end, image->build_id[n], 2);
	*end = '\0';
	if (end != id)
		add(d, "id=%s", id);
	add(d, "offset=%p", image->load_offset);
}

static void describe_selection(struct description *d)
{
	const struct coresight_selection *active = &d->cs->active;
	const struct coresight_parameter *parameter;

	if (active->config)
		add(d, "config=%s", active->config->name);
	for (size_t n = 0; (parameter = coresight_parameter_at(active->config, n)); n++)
		add(d, "config.%s=%u", parameter->name, active->values[n]);
}

static void describe(struct description *d, uint16_t copy)
{
	d->writer.stream = CORESIGHT_DUMP_STREAM_DESCRIPTION;
	d->writer.number = copy;
	d->length = 0;
	/* A second copy would be a quarter of a continuous trace, to save no more than a block. */
	d->skips_lines = copy == CORESIGHT_DUMP_CLOSING_COPY && d->cs->drain && d->cs->poll &&
			 d->size <= CORESIGHT_DUMP_BLOCK_BYTES;
	describe_capture(d);
	describe_source(d);
	describe_image(d);
	describe_selection(d);
	describe_joins(d);
	describe_fault(d);
	add(d, "end");
	d->skips_lines = false;
	end_line(d);
}

static void write_data(struct coresight *cs, struct fwtrace_frames *writer)
{
	uint8_t bytes[CORESIGHT_DUMP_LINE_BYTES];

	writer->stream = CORESIGHT_DUMP_STREAM_DATA;
	while (cs->state == CORESIGHT_STOPPED && cs->capture.size) {
		size_t size = cs->capture.size < sizeof(bytes) ? cs->capture.size : sizeof(bytes);

		coresight_feed_watchdog(cs);
		/* Skip the number of a line that cannot be read, so the host counts it as lost. */
		if (coresight_read(cs, bytes, size))
			writer->number++;
		else
			fwtrace_frame_binary(writer, bytes, size);
	}
}

int coresight_dump_begin(struct coresight *cs)
{
	if (cs->state == CORESIGHT_BUSY)
		return CORESIGHT_ERR_BUSY;
	coresight_begin(cs);
	if (cs->state == CORESIGHT_IDLE)
		return coresight_fail(cs, CORESIGHT_ERR_EMPTY, NULL);
	coresight_stop(cs);
	return 0;
}

int coresight_dump_write(struct coresight *cs, enum coresight_cause cause, bool retained,
			 fwtrace_write_fn *write, void *ctx)
{
	/* Field by field: an initialiser would call memset(). */
	struct description d;

	d.cs = cs;
	d.cause = cause;
	d.retained = retained;
	/* How much compressed trace would fit in retained memory cannot be told beforehand. */
	d.compressed = cs->compressor && !retained;
	d.size = cs->capture.size;
	d.writer.write = write;
	d.writer.ctx = ctx;

	cs->dumps++;
	describe(&d, CORESIGHT_DUMP_OPENING_COPY);
	d.writer.number = 0;
	if (d.compressed)
		cs->compressor->write_data(cs, &d.writer);
	else
		write_data(cs, &d.writer);
	describe(&d, CORESIGHT_DUMP_CLOSING_COPY);
	coresight_discard(cs);
	return cs->failure.error;
}

int coresight_dump_to(struct coresight *cs, enum coresight_cause cause, fwtrace_write_fn *write,
		      void *ctx)
{
	int error = coresight_dump_begin(cs);

	if (error)
		return error;
	if (!write)
		return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT, "nowhere to write the dump");
	if (write == cs->write)
		coresight_print_dump_duration(cs);
	return coresight_dump_write(cs, cause, false, write, ctx);
}

int coresight_dump(struct coresight *cs, enum coresight_cause cause)
{
	return coresight_dump_to(cs, cause, cs->write, cs->ctx);
}
