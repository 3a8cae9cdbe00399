#include "capture/sizer.h"

static int pass_on(struct sizer *sizer, size_t start, size_t end)
{
	if (start == end)
		return 0;
	return sizer->next.data(sizer->next.ctx, sizer->bytes.items + start, end - start);
}

static int release(struct sizer *sizer)
{
	size_t passed = 0;

	if (!sizer->is_holding)
		return sizer->err;
	sizer->is_holding = false;

	int err = sizer->next.begin(sizer->next.ctx, &sizer->buffer);

	for (size_t i = 0; !err && i < sizer->gaps.count; i++) {
		const struct held_gap *gap = &sizer->gaps.items[i];

		err = pass_on(sizer, passed, gap->after);
		if (!err)
			err = sizer->next.gap(sizer->next.ctx, gap->cause, gap->missing);
		passed = gap->after;
	}
	return err ? err : pass_on(sizer, passed, sizer->bytes.count);
}

static bool has_room(const struct sizer *sizer, size_t size)
{
	size_t held = sizer->bytes.count + sizer->gaps.count * sizeof(struct held_gap);

	return sizer->is_holding && held + size <= SIZER_BYTES_MAX;
}

static int begin(void *ctx, const struct capture_buffer *buffer)
{
	struct sizer *sizer = ctx;

	if (buffer->size != BUFFER_SIZE_UNKNOWN)
		return sizer->next.begin(sizer->next.ctx, buffer);
	sizer->buffer = *buffer;
	sizer->is_holding = true;
	sizer->size = sizer->bytes.count = sizer->gaps.count = 0;
	sizer->deadline.milliseconds = SIZER_MILLISECONDS_MAX;
	return 0;
}

static int data(void *ctx, const uint8_t *bytes, size_t size)
{
	struct sizer *sizer = ctx;

	if (has_room(sizer, size) && array_reserve(&sizer->bytes, sizer->bytes.count + size)) {
		memcpy(sizer->bytes.items + sizer->bytes.count, bytes, size);
		sizer->bytes.count += size;
		sizer->size += size;
		return 0;
	}

	int err = release(sizer);

	return err ? err : sizer->next.data(sizer->next.ctx, bytes, size);
}

static int gap(void *ctx, enum gap_cause cause, uint64_t missing)
{
	struct sizer *sizer = ctx;
	const struct held_gap held = { sizer->bytes.count, cause, missing };

	if (has_room(sizer, sizeof(held)) && array_push(&sizer->gaps, held)) {
		sizer->size += missing;
		return 0;
	}

	int err = release(sizer);

	return err ? err : sizer->next.gap(sizer->next.ctx, cause, missing);
}

static int end(void *ctx)
{
	struct sizer *sizer = ctx;

	if (sizer->is_holding)
		sizer->buffer.size = sizer->size;

	int err = release(sizer);

	return err ? err : sizer->next.end(sizer->next.ctx);
}

void sizer_before_read(struct sizer *sizer, const struct input *input)
{
	if (sizer->is_holding && deadline_passed(&sizer->deadline, input))
		sizer->err = release(sizer);
}

struct buffer_sink sizer_init(struct sizer *sizer, struct buffer_sink next)
{
	sizer->next = next;
	return (struct buffer_sink){ begin, data, gap, end, sizer };
}

void sizer_free(struct sizer *sizer)
{
	free(sizer->bytes.items);
	free(sizer->gaps.items);
}
