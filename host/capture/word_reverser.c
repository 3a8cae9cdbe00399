#include "capture/dispatcher.h"

#define WORD_SIZE 4

void reverse_groups(uint8_t *bytes, size_t size, size_t group_size)
{
	for (size_t start = 0; group_size > 1 && start < size; start += group_size) {
		for (size_t low = start, high = MIN(start + group_size, size) - 1; low < high;) {
			uint8_t byte = bytes[low];

			bytes[low++] = bytes[high];
			bytes[high--] = byte;
		}
	}
}

static int begin(void *ctx, const struct capture_buffer *buffer)
{
	struct word_reverser *reverser = ctx;

	reverser->size = reverser->to_skip = 0;
	return reverser->next.begin(reverser->next.ctx, buffer);
}

static int data(void *ctx, const uint8_t *bytes, size_t size)
{
	struct word_reverser *reverser = ctx;
	size_t used = MIN(size, reverser->to_skip);
	int err = 0;

	reverser->to_skip -= used;
	while (!err && used < size) {
		size_t piece = MIN(size - used, sizeof(reverser->bytes) - reverser->size);
		size_t total = reverser->size + piece, whole = total - total % WORD_SIZE;

		memcpy(reverser->bytes + reverser->size, bytes + used, piece);
		used += piece;
		reverse_groups(reverser->bytes, whole, WORD_SIZE);
		if (whole)
			err = reverser->next.data(reverser->next.ctx, reverser->bytes, whole);
		reverser->size = total - whole;
		memmove(reverser->bytes, reverser->bytes + whole, reverser->size);
	}
	return err;
}

/* Part of a word cannot be put in order, so a gap grows to whole words. */
static int gap(void *ctx, enum buffer_gap cause, uint64_t missing)
{
	struct word_reverser *reverser = ctx;
	size_t counted = MIN(missing, reverser->to_skip);

	missing += reverser->size - counted;
	reverser->size = 0;
	reverser->to_skip += -missing % WORD_SIZE - counted;
	return reverser->next.gap(reverser->next.ctx, cause, missing + -missing % WORD_SIZE);
}

static int end(void *ctx)
{
	struct word_reverser *reverser = ctx;
	int err = reverser->size ? reverser->next.gap(reverser->next.ctx, BUFFER_GAP_DAMAGED,
						      reverser->size) :
				   0;

	return err ? err : reverser->next.end(reverser->next.ctx);
}

struct buffer_sink word_reverser_init(struct word_reverser *reverser, struct buffer_sink next)
{
	reverser->next = next;
	return (struct buffer_sink){ begin, data, gap, end, reverser };
}
