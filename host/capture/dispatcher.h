/*
 * Stands between the reader of a capture and the caller's sink, and applies the user's options:
 * it selects buffers and sources, completes each description and places the images.
 */
#pragma once

#include "base/clock.h"
#include "capture/buffer.h"
#include "capture/capture.h"

/* Past either of these, a buffer that is held back goes on with its size unknown. */
#define LOOKAHEAD_BYTES_MAX        ((size_t)32 << 20)
#define LOOKAHEAD_MILLISECONDS_MAX 2000

struct held_gap {
	size_t offset; /* in the held bytes */
	enum buffer_gap cause;
	uint64_t missing;
};

/* Holds a buffer of unknown size back until its end, so that begin() can tell the size. */
struct size_lookahead {
	struct buffer_sink next;
	bool is_holding;
	struct deadline deadline;
	struct capture_buffer buffer;
	uint64_t size;
	ARRAY(uint8_t) bytes;
	ARRAY(struct held_gap) gaps;
	int err; /* from size_lookahead_before_read(), for the next call to return */
};

struct buffer_sink size_lookahead_init(struct size_lookahead *lookahead, struct buffer_sink next);
void size_lookahead_free(struct size_lookahead *lookahead);

/* Call before each read, so that a live input is not held up for long. */
void size_lookahead_before_read(struct size_lookahead *lookahead, const struct input *input);

/* Passes a buffer on with the bytes of each 32-bit word reversed. */
struct word_reverser {
	struct buffer_sink next;
	uint8_t bytes[4096];
	size_t size;    /* of the partial word that waits in `bytes` */
	size_t to_skip; /* bytes still to come of a word that a gap cut */
};

struct buffer_sink word_reverser_init(struct word_reverser *reverser, struct buffer_sink next);

/* Reverses the bytes of each group, and of a shorter last one. */
void reverse_groups(uint8_t *bytes, size_t size, size_t group_size);

struct dispatcher {
	const struct capture_options *options;
	struct capture_info *info;
	struct diag *diag;
	struct buffer_sink sink; /* what readers write to */
	const struct trace_protocol
		*recognised; /* of a raw buffer that the user did not describe */
	bool is_open;        /* between begin() and end() */

	const struct capture_sink *caller;
	struct buffer_sink next;
	struct word_reverser reverser;
	struct size_lookahead lookahead;

	bool is_selected; /* the open buffer goes to the caller */
	struct capture_buffer buffer;
	char name[32];
	ARRAY(struct trace_source) sources;
	struct traced_core core;
	struct address_map images;

	/* For the message when --buffer or --id matches nothing. */
	uint64_t buffers_seen;
	bool name_was_seen;
	char names_seen[256];
	bool ids_seen[TRACE_ID_COUNT];
};

void dispatcher_init(struct dispatcher *dispatcher, const struct capture_options *options,
		     const struct capture_sink *sink, struct diag *diag, struct capture_info *info);
/* Returns `status`, or an error if the user chose a buffer or a source that was not there. */
int dispatcher_finish(struct dispatcher *dispatcher, int status);

/* Readers call this after an error, before they free what the open buffer points to. */
void dispatcher_abandon(struct dispatcher *dispatcher);

/* Whether the user gave --core or --protocol, which a raw buffer or a hex dump needs. */
bool options_describe_source(const struct capture_options *options);

/* Sets info->hint. The first hint stays. */
__attribute__((format(printf, 2, 3))) void dispatcher_hint(struct dispatcher *dispatcher,
							   const char *format, ...);

/* Says where a text dump is damaged, the first few times. */
void dispatcher_note_damage(struct dispatcher *dispatcher, uint64_t line, uint64_t missing);

/* Makes an input call the user's before_read(). */
void dispatcher_watch_input(struct dispatcher *dispatcher, struct input *input);

/* Passes on up to `size` bytes of an input, and reduces `size` by as many. */
int dispatcher_copy(struct dispatcher *dispatcher, struct input *input, uint64_t *size);

/* Sets info->kind, and consumes nothing. Fails for what is known not to be a capture. */
int recognise_input(struct input *input, struct dispatcher *dispatcher);

/* The readers. Each writes its buffers to dispatcher->sink. */
int log_read(struct input *input, struct dispatcher *dispatcher);
int perf_read(struct input *input, struct dispatcher *dispatcher);
int snapshot_read(const char *directory, struct dispatcher *dispatcher);
