#include "view/dress.h"

#include <inttypes.h>

#include "base/quote.h"

struct dressed_call {
	char *text;
	size_t size;
};

int dress_flush(struct dress *dress)
{
	fwrite(dress->buffer, 1, dress->used, dress->file);
	dress->used = 0;
	return fflush(dress->file) || ferror(dress->file) ? ERR_IO : 0;
}

static inline int put(struct dress *dress, const char *bytes, size_t size)
{
	if (unlikely(size > sizeof(dress->buffer) - dress->used)) {
		if (dress_flush(dress))
			return ERR_IO;
		if (size > sizeof(dress->buffer))
			return fwrite(bytes, size, 1, dress->file) ? 0 : ERR_IO;
	}
	memcpy(dress->buffer + dress->used, bytes, size);
	dress->used += size;
	return 0;
}

/* Where there is no line, the function's name says more than addr2line's "??:0". */
static void print_location(FILE *file, const struct function *function, struct source_line at,
			   bool with_name)
{
	if (with_name || !at.file)
		escape_line(file, function->name);
	if (!at.file)
		return;
	fputs(with_name ? " at " : "", file);
	escape_line(file, at.file);
	fprintf(file, ":%u", at.line);
}

static int format_call(struct dress *dress, const struct call *call)
{
	struct image *image = call->callee->program->image;
	struct source_line entry = call->callee->declared;

	if (!array_reserve(&dress->calls, (size_t)call->id + 1))
		return ERR_MEMORY;

	struct dressed_call *dressed = &dress->calls.items[call->id];
	FILE *file = open_memstream(&dressed->text, &dressed->size);

	if (!file)
		return ERR_MEMORY;
	/* The line of the first instruction, as addr2line gives it, unless that was inlined. */
	if (image && image_function_at(image, call->to) &&
	    image_scope_at(image, call->to) == image_real_scope_at(image, call->to))
		entry = image_line_at(
			image, call->to & ~(uint64_t)image_function_at(image, call->to)->thumb);
	print_location(file, call->caller, call->at, dress->with_names);
	fputs(" calls ", file);
	print_location(file, call->callee, entry, dress->with_names);
	return fclose(file) ? ERR_MEMORY : 0;
}

/* The first stage is named only when a second one follows, since the log is written as it is read.
 */
static int put_stage(struct dress *dress, const struct program *stage)
{
	const struct program *last = dress->stage;

	dress->stage = stage;
	if (!last)
		return 0;
	if (put(dress, "\n", dress->in_line) || dress_flush(dress))
		return ERR_IO;
	dress->in_line = dress->after_call = false;
	escape_line_between(dress->file, "== stage ", stage->name, "");
	escape_line_between(dress->file, ", after ", last->name, "\n");
	return 0;
}

static inline int note_stage(struct dress *dress, const struct call *call)
{
	return likely(call->callee->program == dress->stage || !call->callee->program->is_stage) ?
		       0 :
		       put_stage(dress, call->callee->program);
}

static inline int put_call(struct dress *dress, const struct call *call)
{
	if (unlikely(call->id >= dress->calls.capacity || !dress->calls.items[call->id].text) &&
	    format_call(dress, call))
		return ERR_MEMORY;
	return put(dress, dress->calls.items[call->id].text, dress->calls.items[call->id].size);
}

/* A call from a ring, a count or instruction trace replaces no text record, so it gets a line. */
static int put_line(struct dress *dress, const struct call *call, uint64_t count)
{
	char ending[40] = "\n";
	int err = note_stage(dress, call) ?: put(dress, "\n", dress->in_line);

	dress->in_line = dress->after_call = false;
	if (count != 1)
		snprintf(ending, sizeof(ending), " (%" PRIu64 " times)\n", count);
	if (!err)
		err = put_call(dress, call);
	return err ? err : put(dress, ending, strlen(ending));
}

static int on_counted(void *ctx, const struct call *call, uint64_t count,
		      const struct log_text *record)
{
	struct dress *dress = ctx;

	if (!record)
		return put_line(dress, call, count);

	int err = note_stage(dress, call);

	/* Two records with nothing between them would run together. */
	if (!err && unlikely(dress->after_call))
		err = put(dress, "\n", 1);
	dress->in_line = dress->after_call = !record->ending_size;
	if (!err)
		err = put_call(dress, call);
	return err ? err :
		     put(dress, record->bytes + record->size - record->ending_size,
			 record->ending_size);
}

static int on_enter(void *ctx, const struct stack_frame *frame)
{
	return frame->call ? put_line(ctx, frame->call, 1) : 0;
}

static int on_point(void *ctx, const struct point *point)
{
	if (point->kind != POINT_TEXT)
		return 0;

	struct dress *dress = ctx;
	const struct log_text *text = &point->text;
	char last = text->bytes[text->size - 1];

	dress->after_call = false;
	dress->in_line = last != '\n' && last != '\r';
	return put(dress, text->bytes, text->size);
}

struct event_sink dress_sink(struct dress *dress)
{
	return (struct event_sink){ .takes_doubted_records = true,
				    .ctx = dress,
				    .counted = on_counted,
				    .enter = on_enter,
				    .point = on_point };
}

void dress_free(struct dress *dress)
{
	for (size_t i = 0; i < dress->calls.capacity; i++)
		free(dress->calls.items[i].text);
	free(dress->calls.items);
}
