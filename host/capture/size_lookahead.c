#include "capture/dispatcher.h"

static int pass_on(struct size_lookahead *lookahead, size_t start, size_t end)
{
	if (start == end)
		return 0;
	return lookahead->next.data(lookahead->next.ctx, lookahead->bytes.items + start,
				    end - start);
}

static int release(struct size_lookahead *lookahead)
{
	size_t passed = 0;

	if (!lookahead->is_holding)
		return lookahead->err;
	lookahead->is_holding = false;

	int err = lookahead->next.begin(lookahead->next.ctx, &lookahead->buffer);

	for (size_t i = 0; !err && i < lookahead->gaps.count; i++) {
		const struct held_gap *gap = &lookahead->gaps.items[i];

		err = pass_on(lookahead, passed, gap->offset);
		if (!err)
			err = lookahead->next.gap(lookahead->next.ctx, gap->cause, gap->missing);
		passed = gap->offset;
	}
	return err ? err : pass_on(lookahead, passed, lookahead->bytes.count);
}

static bool has_room(const struct size_lookahead *lookahead, size_t size)
{
	size_t held = lookahead->bytes.count + lookahead->gaps.count * sizeof(struct held_gap);

	return lookahead->is_holding && held + size <= LOOKAHEAD_BYTES_MAX;
}

static int begin(void *ctx, const struct capture_buffer *buffer)
{
	struct size_lookahead *lookahead = ctx;

	if (buffer->size != BUFFER_SIZE_UNKNOWN)
		return lookahead->next.begin(lookahead->next.ctx, buffer);
	lookahead->buffer = *buffer;
	lookahead->is_holding = true;
	lookahead->size = lookahead->bytes.count = lookahead->gaps.count = 0;
	lookahead->deadline.milliseconds = LOOKAHEAD_MILLISECONDS_MAX;
	return 0;
}

static int data(void *ctx, const uint8_t *bytes, size_t size)
{
	struct size_lookahead *lookahead = ctx;

	if (has_room(lookahead, size) &&
	    array_reserve(&lookahead->bytes, lookahead->bytes.count + size)) {
		memcpy(lookahead->bytes.items + lookahead->bytes.count, bytes, size);
		lookahead->bytes.count += size;
		lookahead->size += size;
		return 0;
	}

	int err = release(lookahead);

	return err ? err : lookahead->next.data(lookahead->next.ctx, bytes, size);
}

static int gap(void *ctx, enum buffer_gap cause, uint64_t missing)
{
	struct size_lookahead *lookahead = ctx;
	const struct held_gap held = { lookahead->bytes.count, cause, missing };

	if (has_room(lookahead, sizeof(held)) && array_push(&lookahead->gaps, held)) {
		lookahead->size += missing;
		return 0;
	}

	int err = release(lookahead);

	return err ? err : lookahead->next.gap(lookahead->next.ctx, cause, missing);
}

static int end(void *ctx)
{
	struct size_lookahead *lookahead = ctx;

	if (lookahead->is_holding)
		lookahead->buffer.size = lookahead->size;

	int err = release(lookahead);

	return err ? err : lookahead->next.end(lookahead->next.ctx);
}

void size_lookahead_before_read(struct size_lookahead *lookahead, const struct input *input)
{
	if (lookahead->is_holding && deadline_passed(&lookahead->deadline, input))
		lookahead->err = release(lookahead);
}

struct buffer_sink size_lookahead_init(struct size_lookahead *lookahead, struct buffer_sink next)
{
	lookahead->next = next;
	return (struct buffer_sink){ begin, data, gap, end, lookahead };
}

void size_lookahead_free(struct size_lookahead *lookahead)
{
	free(lookahead->bytes.items);
	free(lookahead->gaps.items);
}
