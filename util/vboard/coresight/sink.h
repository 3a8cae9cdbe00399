/* What ETB10 and TMC share: the formatter, flushing, the trigger counter and a circular buffer. */
#pragma once

#include "vboard/coresight/formatter.h"
#include "vboard/coresight/system.h"

#define SINK_SIZE            0x004
#define SINK_STS             0x00c
#define STS_TRIGGERED        BIT(1)
#define SINK_RRD             0x010
#define SINK_RRP             0x014
#define SINK_RWP             0x018
#define SINK_TRG             0x01c
#define SINK_CTL             0x020
#define SINK_RWD             0x024
#define SINK_FFSR            0x300
#define SINK_FFCR            0x304
#define FFCR_FORMAT          (BIT(0) | BIT(1))
#define FFCR_EMBED_TRIGGERS  BIT(1)
#define FFCR_FLUSH           BIT(6)
#define FFCR_MARK_TRIGGER_IN BIT(8)
#define FFCR_STOP_ON_FLUSH   BIT(12)
#define FFCR_STOP_ON_TRIGGER BIT(13)

#define SINK_NO_DATA 0xffffffff

struct sink {
	struct component component;
	uint8_t *buffer;
	uint64_t size, write_at, read_at; /* in bytes */
	uint64_t unread;
	bool enabled, stopped, full;
	bool keeps_oldest; /* software FIFO mode: new data is dropped when it is full */
	bool is_port;      /* a TPIU: its words go to system->capture_word() */
	bool is_link;      /* hardware FIFO mode: it passes trace on, and stores none */
	/* The trigger's pulse has arrived; the words that follow it have been stored. */
	bool trigger_seen, triggered, stopped_by_trigger;
	uint32_t ffcr, trigger_words, words_left;
	uint64_t flushed_at;
	struct formatter formatter;
	uint8_t word[4]; /* collects bytes while the formatter is off */
	unsigned int word_size;
};

void sink_reset(struct component *component);
void sink_start(struct sink *sink);
/* Empties the formatter into the buffer. */
void sink_stop(struct sink *sink);
bool sink_is_flushing(const struct sink *sink);
bool sink_is_stopped(const struct sink *sink);
void sink_store_word(struct sink *sink, const uint8_t word[4]);

/* The registers that both have: TRG, CTL, FFSR, FFCR, and the Full bit of STS. */
uint32_t sink_read(struct sink *sink, uint32_t offset);
void sink_write(struct sink *sink, uint32_t offset, uint32_t value);

void sink_receive(struct component *component, unsigned int port, const struct transfer *data);
/* `words` more words are stored before the trigger event. */
void sink_trigger(struct sink *sink, uint32_t words);
void sink_finish(struct component *component);
