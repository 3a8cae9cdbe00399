/*
 * Ring mode through RTT: copies the ring's blocks, as they are, to a buffer that a debug probe
 * reads while the firmware runs. docs/formats/blocks.md gives the format.
 */
#include "fwtrace_internal.h"

#if FWTRACE_RTT_WRITER

#if FWTRACE_RING && FWTRACE_CORES > 1
#error "CONFIG_TRACE_RTT supports one core"
#endif
#if FWTRACE_RTT_SIZE < 536 || FWTRACE_RTT_SIZE % 4
#error "CONFIG_TRACE_RTT_SIZE must be a multiple of 4, and at least 536"
#endif

#if FWTRACE_RING && FWTRACE_RTT_SIZE < FWTRACE_UNIT_MAX + 4
#error "A unit must fit in the RTT buffer"
#endif

#define BUFFER_WORDS (FWTRACE_RTT_SIZE / 4)
#define CHANNEL_NAME "fwtrace"
/* So many words are copied in one masked period. */
#define WORDS_PER_MASK 8
/* A flush gives up after this many polls with no progress: some 200 million instructions. */
#define POLLS_MAX (1u << 24)

typedef uint32_t __attribute__((__may_alias__)) word;

/* The layout is RTT's. The probe writes only `read`. */
struct channel {
	const char *name;
	void *buffer;
	uint32_t size, write, read, flags;
};

struct control_block {
	uint32_t id[4];
	uint32_t up_count, down_count;
	struct channel up[FWTRACE_RTT_CHANNEL + 1];
};

/* NOLINTBEGIN(bugprone-reserved-identifier): probes look for this name. */
FWTRACE_BEGIN_C
extern volatile struct control_block _SEGGER_RTT;
int SEGGER_RTT_ConfigUpBuffer(unsigned int channel, const char *name, void *buffer,
			      unsigned int size, unsigned int flags);
FWTRACE_END_C

#if FWTRACE_RTT_CHANNEL == 0
volatile struct control_block _SEGGER_RTT;
#endif
/* NOLINTEND(bugprone-reserved-identifier) */

#define CHANNEL (&_SEGGER_RTT.up[FWTRACE_RTT_CHANNEL])

static struct {
	bool is_open;
	uint32_t writers;    /* counts those that have begun; only the latest may go on */
	uint32_t stalled_at; /* 1 + the read offset at which a flush gave up, or 0 */
	word buffer[BUFFER_WORDS];
} rtt;

/* One unit on its way into the buffer. The probe sees none of it until publish(). */
struct writer {
	uint32_t ticket;
	word *at;
	uint32_t sum, sum_of_sums;
};

/* The probe is another master on the bus, so it needs the stores in order. */
FWTRACE_INLINE void barrier(void)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

FWTRACE_INLINE uint32_t little_endian(uint32_t value)
{
	/* Not __builtin_bswap32(), which is a library call on some CPUs. */
	return FWTRACE_BIG_ENDIAN ?
		       value << 24 | (value & 0xff00) << 8 | (value >> 8 & 0xff00) | value >> 24 :
		       value;
}

/* The word that holds these four bytes, in this order in memory. */
#define BYTES(a, b, c, d) little_endian((uint32_t)(a) | (b) << 8 | (c) << 16 | (uint32_t)(d) << 24)

FWTRACE_INLINE bool open_channel(void)
{
#if FWTRACE_RTT_CHANNEL
	return SEGGER_RTT_ConfigUpBuffer(FWTRACE_RTT_CHANNEL, CHANNEL_NAME, rtt.buffer,
					 sizeof(rtt.buffer), 0) >= 0;
#else
	_SEGGER_RTT.up_count = 1;
	CHANNEL->name = CHANNEL_NAME;
	CHANNEL->buffer = rtt.buffer;
	CHANNEL->size = sizeof(rtt.buffer);
	barrier();
	/* Last and backwards, so that a probe that searches memory finds only the finished block.
	 */
	_SEGGER_RTT.id[2] = BYTES('T', 'T', 0, 0);
	_SEGGER_RTT.id[1] = BYTES('E', 'R', ' ', 'R');
	_SEGGER_RTT.id[0] = BYTES('S', 'E', 'G', 'G');
	return true;
#endif
}

FWTRACE_SKIP bool fwtrace_rtt_has_room(size_t size)
{
	if (!rtt.is_open)
		rtt.is_open = open_channel();
	if (!rtt.is_open)
		return false;

	uint32_t read = CHANNEL->read, write = CHANNEL->write;

	/* Equal offsets mean empty, so the buffer is never filled to its last byte. */
	return size < (read > write ? read - write : sizeof(rtt.buffer) - write + read);
}

FWTRACE_SKIP bool fwtrace_rtt_wait_for_room(size_t size)
{
	for (uint32_t polls = 0; !fwtrace_rtt_has_room(size); polls++) {
		if (FWTRACE_RTT_CHANNEL && !rtt.is_open)
			return false;

		uint32_t at = CHANNEL->read + 1;

		if (polls == POLLS_MAX)
			rtt.stalled_at = at;
		if (rtt.stalled_at == at)
			return false;
	}
	rtt.stalled_at = 0;
	return true;
}

#if FWTRACE_RING_SMALL

/*
 * Interrupts are masked from begin() to publish(), so no unit is ever abandoned, and the probe may
 * see each piece at once.
 */
FWTRACE_INLINE bool begin(struct writer *writer, size_t size)
{
	writer->sum = writer->sum_of_sums = 0;
	return fwtrace_rtt_has_room(size);
}

FWTRACE_SKIP static void put(struct writer *writer, const void *from, size_t count)
{
	uint32_t at = CHANNEL->write / 4, sum = writer->sum, sum_of_sums = writer->sum_of_sums;

	for (const word *in = (const word *)from; count; count--) {
		sum += rtt.buffer[at] = *in++;
		sum_of_sums += sum;
		if (++at == BUFFER_WORDS)
			at = 0;
	}
	writer->sum = sum;
	writer->sum_of_sums = sum_of_sums;
	barrier();
	CHANNEL->write = at * 4;
}

FWTRACE_INLINE bool publish(const struct writer *writer)
{
	(void)writer;
	return true;
}

#else

FWTRACE_INLINE bool begin(struct writer *writer, size_t size)
{
	uintptr_t state = fwtrace_mask();
	bool has_room = fwtrace_rtt_has_room(size);

	if (has_room) {
		writer->ticket = ++rtt.writers;
		writer->at = rtt.buffer + CHANNEL->write / 4;
		writer->sum = writer->sum_of_sums = 0;
	}
	fwtrace_unmask(state);
	return has_room;
}

/* A writer that was preempted by another must store nothing more, so this masks interrupts. */
FWTRACE_SKIP static void put(struct writer *writer, const void *from, size_t count)
{
	const word *in = (const word *)from, *end = in + count;
	uint32_t sum = writer->sum, sum_of_sums = writer->sum_of_sums;
	word *out = writer->at;

	while (in != end) {
		size_t some = (size_t)(rtt.buffer + BUFFER_WORDS - out);

		if (some > WORDS_PER_MASK)
			some = WORDS_PER_MASK;

		const word *stop = some < (size_t)(end - in) ? in + some : end;
		uintptr_t state = fwtrace_mask();

		if (rtt.writers != writer->ticket) {
			fwtrace_unmask(state);
			return;
		}
		do {
			sum += *out++ = *in++;
			sum_of_sums += sum;
		} while (in != stop);
		fwtrace_unmask(state);
		if (out == rtt.buffer + BUFFER_WORDS)
			out = rtt.buffer;
	}
	writer->at = out;
	writer->sum = sum;
	writer->sum_of_sums = sum_of_sums;
}

/* Interrupts must be masked. */
FWTRACE_INLINE bool publish(const struct writer *writer)
{
	if (rtt.writers != writer->ticket)
		return false;
	barrier();
	CHANNEL->write = (uint32_t)(writer->at - rtt.buffer) * 4;
	return true;
}

#endif

/* Blanks before the newline keep the write offset a multiple of 4. */
FWTRACE_SKIP void fwtrace_write(const char *bytes, size_t size)
{
	word words[(FWTRACE_WIRE_COLUMNS + 1) / 4];
	size_t padded = (size + 3) & ~(size_t)3;
	volatile char *text = (volatile char *)words;
	struct writer writer;

	for (size_t i = 0; i < padded; i++)
		text[i] = i + 1 < size ? bytes[i] : i + 1 < padded ? ' ' : '\n';
	if (!fwtrace_rtt_wait_for_room(padded))
		return;

	uintptr_t state = fwtrace_mask();

	if (begin(&writer, padded)) {
		if (!FWTRACE_RING_SMALL)
			fwtrace_unmask(state);
		put(&writer, words, padded / 4);
		if (!FWTRACE_RING_SMALL)
			state = fwtrace_mask();
		publish(&writer);
	}
	fwtrace_unmask(state);
}

#if FWTRACE_RING

FWTRACE_SKIP bool fwtrace_send_unit(struct fwtrace_core *core, struct fwtrace_cursor *cursor,
				    uint32_t end, bool last)
{
	const struct fwtrace_block *block = fwtrace_block_at(core, cursor->block);
	uint32_t first_block = cursor->block;
	/* Unless interrupts are masked, a flight recorder may be overwriting the block. */
	uint32_t events =
		FWTRACE_RING_SMALL || block->size <= sizeof(block->events) ? block->size : 0;
	uint32_t size = last ? 0 : (FWTRACE_WIRE_BLOCK_HEADER_SIZE + events + 3) & ~3u;
	uint32_t flags = last * FWTRACE_WIRE_BLOCK_LAST |
			 (sizeof(void *) == 8) * FWTRACE_WIRE_BLOCK_64_BIT |
			 FWTRACE_BIG_ENDIAN * FWTRACE_WIRE_BLOCK_BIG_ENDIAN;
	word words[FWTRACE_WIRE_BINARY_HEAD_SIZE / 4];
	struct writer writer;

	(void)end;
	words[0] = BYTES(FWTRACE_WIRE_PREFIX, FWTRACE_WIRE_BINARY_SYNC_1,
			 FWTRACE_WIRE_BINARY_SYNC_2, FWTRACE_WIRE_STREAM_BLOCK);
	words[1] = little_endian((cursor->number & 0xffff) | size << 16);
	words[2] =
		BYTES(flags, fwtrace_core_number(), last ? 0 : cursor->loss, FWTRACE_WIRE_VERSION);
	if (!begin(&writer, FWTRACE_UNIT_MAX - FWTRACE_BLOCK_SIZE + size))
		return false;
	put(&writer, words, sizeof(words) / 4);
	put(&writer, block, size / 4);
	words[0] = writer.sum;
	words[1] = writer.sum_of_sums;
	put(&writer, words, FWTRACE_WIRE_BINARY_TAIL_SIZE / 4);
	if (!last) {
		cursor->block++;
		cursor->loss = 0;
	}

	if (FWTRACE_RING_SMALL)
		return publish(&writer); /* the caller has masked interrupts */

	uintptr_t state = fwtrace_mask();
	bool sent = !fwtrace_cursor_is_stale(core, cursor->number, first_block) && publish(&writer);

	fwtrace_unmask(state);
	return sent;
}

#endif

#endif
