/*
 * Stands between the reader of a capture and the caller's sink, and applies the user's options:
 * it selects buffers and sources, completes each description and places the images.
 */
#pragma once

#include "capture/capture.h"
#include "capture/size_lookahead.h"
#include "capture/word_reverser.h"

struct dispatcher {
	const struct capture_options *options;
	struct capture_info *info;
	struct diag *diag;
	struct buffer_sink sink; /* what readers write to */
	bool is_open;            /* between begin() and end() */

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

	unsigned int damage_notes;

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
