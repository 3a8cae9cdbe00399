/*
 * Takes the formatter frames off a capture and sends it as LZ4 blocks. A block is larger than the
 * RAM here, so it is encoded as it is read, and matches reach back only as far as the window.
 */
#include "coresight_buffer.h"
#include "coresight_compress.h"
#include "coresight_dump.h"

/* LZ4's block format. */
#define MATCH_MIN      4u
#define LAST_LITERALS  5u  /* a block ends with at least so many literals */
#define LAST_MATCH_GAP 12u /* and no match starts closer than this to its end */
#define NIBBLE_MAX     15u /* a length of this or more continues in further bytes */

/* Candidates are compared over this length, which is enough to fill a token's nibble. */
#define COMPARED_MAX 27u
#define LOOKAHEAD    (COMPARED_MAX + LAST_LITERALS)
/* Reading ahead overwrites the oldest part of the window. */
#define REACH (CORESIGHT_COMPRESS_WINDOW - LOOKAHEAD - FORMATTER_FRAME_SIZE)

#define ID_NONE 0

_Static_assert(sizeof(struct coresight_compressor) <= 2048, "the manual promises at most 2 KiB");
_Static_assert(CORESIGHT_COMPRESS_LINE == CORESIGHT_DUMP_BLOCK_LINE_BYTES, "the size of a line");

FWTRACE_INLINE uint8_t byte_at(const struct coresight_compressor *c, uint32_t place)
{
	return c->window[place % CORESIGHT_COMPRESS_WINDOW];
}

FWTRACE_INLINE void keep(struct coresight_compressor *c, uint8_t byte)
{
	c->window[c->end++ % CORESIGHT_COMPRESS_WINDOW] = byte;
}

/* Keeps the traced core's bytes. Arm IHI 0029 describes the frame, under "Trace Formatter". */
static void strip_frame(struct coresight_compressor *c, const uint8_t *frame)
{
	uint32_t wanted = coresight_trace_id(c->cs);
	unsigned int flags = frame[FORMATTER_FRAME_SIZE - 1];

	for (unsigned int n = 0; n < FORMATTER_FRAME_SIZE; n += 2, flags >>= 1) {
		uint32_t owner = c->id; /* of the odd byte */

		if (frame[n] & 1) {
			c->id = frame[n] >> 1;
			if (!(flags & 1))
				owner = c->id;
		} else if (owner == wanted) {
			keep(c, frame[n] | (flags & 1));
		}
		if (owner == wanted && n + 2 < FORMATTER_FRAME_SIZE)
			keep(c, frame[n + 1]);
	}
}

static void read_more(struct coresight_compressor *c)
{
	struct coresight *cs = c->cs;
	uint8_t bytes[FORMATTER_FRAME_SIZE];
	uint32_t size = c->block_end - c->offset;

	if (size > sizeof(bytes))
		size = sizeof(bytes);
	if (coresight_read(cs, bytes, size)) {
		/* The block ends here. The host sees from the next one's offset what is lost. */
		c->block_end = c->offset;
		c->unreadable = size;
		c->id = ID_NONE;
		return;
	}
	c->offset += size;
	if (cs->capture.flags & CORESIGHT_UNFORMATTED)
		for (uint32_t n = 0; n < size; n++)
			keep(c, bytes[n]);
	else if (size == FORMATTER_FRAME_SIZE)
		strip_frame(c, bytes);
}

/* How many bytes are known from `at` on. Fewer than LOOKAHEAD means that the block ends there. */
FWTRACE_INLINE uint32_t look_ahead(struct coresight_compressor *c)
{
	while (c->end - c->at < LOOKAHEAD && c->offset < c->block_end)
		read_more(c);
	return c->end - c->at;
}

static void send_line(struct coresight_compressor *c, char stream)
{
	coresight_feed_watchdog(c->cs);
	c->writer->stream = stream;
	fwtrace_frame_binary(c->writer, c->line, c->line_size);
	c->line_size = 0;
}

static void put(struct coresight_compressor *c, uint32_t byte)
{
	if (c->line_size == sizeof(c->line))
		send_line(c, CORESIGHT_DUMP_STREAM_BLOCK);
	c->line[c->line_size++] = (uint8_t)byte;
	c->sent++;
}

static void put_16(struct coresight_compressor *c, uint32_t value)
{
	put(c, value);
	put(c, value >> 8);
}

static uint32_t nibble(uint32_t length)
{
	return length < NIBBLE_MAX ? length : NIBBLE_MAX;
}

static void put_rest_of_length(struct coresight_compressor *c, uint32_t length)
{
	if (length < NIBBLE_MAX)
		return;
	for (length -= NIBBLE_MAX; length >= UINT8_MAX; length -= UINT8_MAX)
		put(c, UINT8_MAX);
	put(c, length);
}

static void put_token_and_literals(struct coresight_compressor *c, uint32_t match_nibble)
{
	uint32_t count = c->at - c->literals;

	put(c, nibble(count) << 4 | match_nibble);
	put_rest_of_length(c, count);
	while (c->literals < c->at)
		put(c, byte_at(c, c->literals++));
}

/* The earlier places that may match the four bytes at `at`. */
static uint16_t *bucket(struct coresight_compressor *c)
{
	uint32_t word = 0;

	for (unsigned int n = 0; n < MATCH_MIN; n++)
		word |= (uint32_t)byte_at(c, c->at + n) << 8 * n;
	/* The multiplier is 2^32 over the golden ratio. */
	return c->places[(word * 2654435761u >> 16) * CORESIGHT_COMPRESS_BUCKETS >> 16];
}

/* Moves on by one byte, and remembers the place. Volatile keeps the compiler from memmove(). */
static void advance(struct coresight_compressor *c, volatile uint16_t *places)
{
	for (unsigned int n = CORESIGHT_COMPRESS_WAYS - 1; n; n--)
		places[n] = places[n - 1];
	places[0] = (uint16_t)c->at++;
}

/* Places may be left over from other blocks. That is harmless, since the bytes are compared. */
static uint32_t longest_match(const struct coresight_compressor *c, const uint16_t *places,
			      uint32_t *distance)
{
	uint32_t best = 0, limit = c->end - c->at - LAST_LITERALS;

	if (limit > COMPARED_MAX)
		limit = COMPARED_MAX;
	for (unsigned int n = 0; n < CORESIGHT_COMPRESS_WAYS; n++) {
		uint32_t place = places[n], length = 0;

		if (place >= c->at || c->at - place > REACH)
			continue;
		while (length < limit && byte_at(c, place + length) == byte_at(c, c->at + length))
			length++;
		if (length > best) {
			best = length;
			*distance = c->at - place;
		}
	}
	return best;
}

/* The match has `length` bytes, or more if that is COMPARED_MAX. */
static void put_match(struct coresight_compressor *c, uint32_t length, uint32_t distance)
{
	uint32_t start = c->at;

	put_token_and_literals(c, nibble(length - MATCH_MIN));
	put_16(c, distance);
	do
		advance(c, bucket(c));
	while (look_ahead(c) > LAST_LITERALS && byte_at(c, c->at) == byte_at(c, c->at - distance));
	put_rest_of_length(c, c->at - start - MATCH_MIN);
	c->literals = c->at;
}

static void put_block(struct coresight_compressor *c)
{
	c->literals = c->at = c->end = c->sent = 0;
	/* Literals wait in the window, so the block ends early if too many have had no match. */
	while (c->at - c->literals < REACH && look_ahead(c) > LAST_MATCH_GAP) {
		uint16_t *places = bucket(c);
		uint32_t distance = 0, length = longest_match(c, places, &distance);

		if (length >= MATCH_MIN)
			put_match(c, length, distance);
		else
			advance(c, places);
	}
	c->at = c->end;
	put_token_and_literals(c, 0);
}

static void put_trailer(struct coresight_compressor *c, uint32_t start)
{
	put_16(c, c->sent);
	put_16(c, c->offset - start);
	put_16(c, start);
	put_16(c, start >> 16);
	send_line(c, CORESIGHT_DUMP_STREAM_BLOCK_END);
}

static void write_data(struct coresight *cs, struct fwtrace_frames *writer)
{
	struct coresight_compressor *c = cs->compressor;
	uint32_t size = (uint32_t)cs->capture.size;

	c->cs = cs;
	c->writer = writer;
	c->id = ID_NONE;
	c->line_size = 0;
	for (c->offset = 0; c->offset < size; c->offset += c->unreadable) {
		uint32_t start = c->offset;

		c->unreadable = 0;
		c->block_end = size - start < CORESIGHT_DUMP_BLOCK_BYTES ?
				       size :
				       start + CORESIGHT_DUMP_BLOCK_BYTES;
		put_block(c);
		put_trailer(c, start);
	}
}

void coresight_compress(struct coresight *cs, struct coresight_compressor *compressor)
{
	compressor->write_data = write_data;
	cs->compressor = compressor;
}
