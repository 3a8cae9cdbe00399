/*
 * Judges where formatter frames start in a stream that has no FSYNC. A frame has no checksum, but
 * misaligned frames have ID bytes that no formatter writes, and their data does not parse.
 */
#pragma once

#include "decode/coresight/deformat.h"
#include "decode/coresight/source.h"

/* A verdict never needs more bytes than this. */
#define ALIGNMENT_BYTES_MAX (4096 + FORMATTER_FRAME_SIZE)

/* What is known about a stream. */
struct alignment_facts {
	bool has_syncs; /* FRAMING_TPIU */
	/* The sources that were described, or seen in sound frames. */
	bool is_known[FORMATTER_ID_UNKNOWN + 1];
	unsigned int known_count;
	uint8_t only_id; /* if just one is known; otherwise FORMATTER_ID_UNKNOWN */
	const struct trace_source *sources[TRACE_ID_COUNT]; /* NULL if the ID is not decoded */
};

enum alignment_verdict_kind {
	ALIGNMENT_NEEDS_MORE, /* ask again when there are `size` bytes */
	ALIGNMENT_HOLDS,      /* for `size` bytes */
	ALIGNMENT_FOUND,      /* frames start after `size` bytes */
	ALIGNMENT_JUNK,       /* `size` bytes hold no frames */
};

struct alignment_verdict {
	enum alignment_verdict_kind kind;
	size_t size;
};

/* In place of `start`: the alignment is already lost. */
#define ALIGNMENT_LOST FORMATTER_FRAME_SIZE

void alignment_facts_init(struct alignment_facts *facts, const struct trace_buffer *buffer,
			  bool has_syncs);
void alignment_learn_id(struct alignment_facts *facts, uint8_t id);

/*
 * Frames are thought to begin at `bytes + start`. `at_end` says that no more bytes will come.
 * More bytes never change a verdict. The IDs of the frames that it accepts become known.
 */
struct alignment_verdict alignment_judge(struct alignment_facts *facts, const uint8_t *bytes,
					 size_t size, size_t start, bool at_end);

/* Padding, and the IDs for flush and trigger, carry only zeros. */
static inline bool chunk_is_all_zeros(const struct formatter_chunk *chunk)
{
	static const uint8_t zeros[FORMATTER_DATA_MAX];

	return !memcmp(chunk->bytes, zeros, chunk->size);
}

/* An ID in a frame's last slot has no byte after it, so its flag is always clear. */
static inline bool frame_has_bad_last_flag(const uint8_t frame[FORMATTER_FRAME_SIZE])
{
	return (frame[FORMATTER_FRAME_SIZE - 2] & 1) && (frame[FORMATTER_FRAME_SIZE - 1] & 0x80);
}
