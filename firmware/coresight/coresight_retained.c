/*
 * A dump kept in RAM across a reset. It is stored as the usual text, with its checksums and build
 * ID. So it survives some corrupted bits and an update of the firmware, and a debugger can save it
 * as a log.
 */
#include "coresight_buffer.h"
#include "coresight_dump.h"

#define RETAINED_MAGIC 0x31445746u /* "FWD1" */

struct retained {
	uint32_t magic, length, inverse_length;
	char text[];
};

struct writer {
	volatile struct retained *retained; /* volatile keeps the compiler from calling memcpy() */
	size_t capacity, length;
};

/* Updates the header after every line, in case a watchdog resets the chip in mid-dump. */
static void append(void *ctx, const char *bytes, size_t size)
{
	struct writer *writer = ctx;

	for (; size && writer->length < writer->capacity; size--)
		writer->retained->text[writer->length++] = *bytes++;
	writer->retained->length = (uint32_t)writer->length;
	writer->retained->inverse_length = ~(uint32_t)writer->length;
	writer->retained->magic = RETAINED_MAGIC;
}

static size_t trace_that_fits(size_t capacity)
{
	size_t bytes = 0;

	for (size_t used = 2 * CORESIGHT_DUMP_DESCRIPTION_SIZE + CORESIGHT_DUMP_DATA_LINE_SIZE;
	     used <= capacity; used += CORESIGHT_DUMP_DATA_LINE_SIZE)
		bytes += CORESIGHT_DUMP_LINE_BYTES;
	return bytes;
}

/* Keeps the newest `keep` bytes. The host sees a smaller buffer that has wrapped. */
static void drop_oldest(struct coresight *cs, size_t keep)
{
	struct coresight_capture *capture = &cs->capture;
	uint8_t formatter_frame[FORMATTER_FRAME_SIZE];

	if (capture->size <= keep)
		return;
	capture->wrapped = true;
	if (cs->path->sink.driver->in_memory) {
		size_t excess = (capture->size - keep + FORMATTER_FRAME_SIZE - 1) &
				-(size_t)FORMATTER_FRAME_SIZE;

		capture->size -= excess;
		capture->position += excess;
		if (capture->position >= capture->capacity)
			capture->position -= capture->capacity;
	}
	while (capture->size > keep)
		coresight_read(cs, formatter_frame, sizeof(formatter_frame));
}

int coresight_dump_retained(struct coresight *cs, enum coresight_cause cause, void *memory,
			    size_t size)
{
	int error = coresight_dump_begin(cs);
	struct writer writer;
	size_t keep;

	writer.retained = memory;
	writer.capacity = size > sizeof(struct retained) ? size - sizeof(struct retained) : 0;
	writer.length = 0;
	if (error)
		return error;
	keep = trace_that_fits(writer.capacity);
	if (!keep || (uintptr_t)memory % 4) {
		cs->unit = NULL;
		return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT,
				      "retained memory is too small or misaligned");
	}
	drop_oldest(cs, keep);
	coresight_dump_write(cs, cause, true, append, &writer);
	coresight_flush_cache(cs, memory, sizeof(struct retained) + writer.length);
	return cs->failure.error;
}

bool coresight_print_retained(struct coresight *cs, void *memory, size_t size)
{
	struct retained *retained = memory;
	size_t start = 0;

	if (!cs->write || size < sizeof(*retained) || (uintptr_t)memory % 4 ||
	    retained->magic != RETAINED_MAGIC || retained->length != ~retained->inverse_length ||
	    retained->length > size - sizeof(*retained))
		return false;
	for (size_t at = 1; at <= retained->length; at++) {
		if (retained->text[at - 1] != '\n' && at != retained->length)
			continue;
		coresight_feed_watchdog(cs);
		cs->write(cs->ctx, retained->text + start, at - start);
		start = at;
	}
	retained->magic = 0;
	coresight_flush_cache(cs, memory, sizeof(*retained));
	return true;
}
