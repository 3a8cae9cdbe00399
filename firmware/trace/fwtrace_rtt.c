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
	char id[16];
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

FWTRACE_INLINE bool open_channel(void)
{
#if FWTRACE_RTT_CHANNEL
	return SEGGER_RTT_ConfigUpBuffer(FWTRACE_RTT_CHANNEL, CHANNEL_NAME, rtt.buffer,
					 sizeof(rtt.buffer), 0) >= 0;
#else
	/* Backwards, so that a probe that searches memory finds only the finished block. */
	static const char reversed_id[] = "TTR REGGES";

	_SEGGER_RTT.up_count = 1;
	CHANNEL->name = CHANNEL_NAME;
	CHANNEL->buffer = rtt.buffer;
	CHANNEL->size = sizeof(rtt.buffer);
	barrier();
	for (unsigned int i = 0; i < sizeof(reversed_id) - 1; i++)
		_SEGGER_RTT.id[sizeof(reversed_id) - 2 - i] =
			((const volatile char *)reversed_id)[i];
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
		if (!rtt.is_open || rtt.stalled_at == CHANNEL->read + 1)
			return false;
		if (polls == POLLS_MAX)
			rtt.stalled_at = CHANNEL->read + 1;
	}
	rtt.stalled_at = 0;
	return true;
}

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

/* Blanks before the newline keep the write offset a multiple of 4. */
FWTRACE_SKIP void fwtrace_write(const char *bytes, size_t size)
{
	word words[(FWTRACE_WIRE_COLUMNS + 1) / 4];
	size_t padded = (size + 3) & ~(size_t)3;
	volatile char *text = (volatile char *)words;
	struct writer writer;

	for (size_t i = 0; i < padded; i++)
		text[i] = i + 1 < size ? bytes[i] : i + 1 < padded ? ' ' : '\n';
	if (!fwtrace_rtt_wait_for_room(padded) || !begin(&writer, padded))
		return;
	put(&writer, words, padded / 4);

	uintptr_t state = fwtrace_mask();

	publish(&writer);
	fwtrace_unmask(state);
}

#if FWTRACE_RING

FWTRACE_SKIP bool fwtrace_send_unit(struct fwtrace_core *core, struct fwtrace_cursor *cursor,
				    uint32_t end, bool last)
{
	const struct fwtrace_block *block = fwtrace_block_at(core, cursor->block);
	uint32_t first_block = cursor->block;
	/* The size is checked because a flight recorder may be overwriting the block. */
	uint32_t events = block->size <= sizeof(block->events) ? block->size : 0;
	uint32_t size = last ? 0 : (FWTRACE_WIRE_BLOCK_HEADER_SIZE + events + 3) & ~3u;
	union {
		uint8_t bytes[FWTRACE_WIRE_BINARY_HEAD_SIZE];
		word words[FWTRACE_WIRE_BINARY_HEAD_SIZE / 4];
	} head;
	struct writer writer;

	(void)end;
	head.bytes[0] = FWTRACE_WIRE_PREFIX;
	head.bytes[1] = FWTRACE_WIRE_BINARY_SYNC_1;
	head.bytes[2] = FWTRACE_WIRE_BINARY_SYNC_2;
	head.bytes[3] = FWTRACE_WIRE_STREAM_BLOCK;
	head.bytes[4] = (uint8_t)cursor->number;
	head.bytes[5] = (uint8_t)(cursor->number >> 8);
	head.bytes[6] = (uint8_t)size;
	head.bytes[7] = (uint8_t)(size >> 8);
	head.bytes[8] = (uint8_t)(last * FWTRACE_WIRE_BLOCK_LAST |
				  (sizeof(void *) == 8) * FWTRACE_WIRE_BLOCK_64_BIT |
				  FWTRACE_BIG_ENDIAN * FWTRACE_WIRE_BLOCK_BIG_ENDIAN);
	head.bytes[9] = (uint8_t)fwtrace_core_number();
	head.bytes[10] = last ? 0 : cursor->loss;
	head.bytes[11] = FWTRACE_WIRE_VERSION;
	if (!begin(&writer, FWTRACE_UNIT_MAX - FWTRACE_BLOCK_SIZE + size))
		return false;
	put(&writer, head.words, sizeof(head) / 4);
	put(&writer, block, size / 4);
	head.words[0] = writer.sum;
	head.words[1] = writer.sum_of_sums;
	put(&writer, head.words, FWTRACE_WIRE_BINARY_TAIL_SIZE / 4);
	if (!last) {
		cursor->block++;
		cursor->loss = 0;
	}

	uintptr_t state = fwtrace_mask();
	bool sent = !fwtrace_cursor_is_stale(core, cursor->number, first_block) && publish(&writer);

	fwtrace_unmask(state);
	return sent;
}

#endif

#endif
