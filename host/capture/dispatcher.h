/*
 * Stands between the reader of a capture and the caller's sink, and applies the user's options:
 * it selects buffers and sources, completes each description and places the images.
 */
#pragma once

#include "capture/capture.h"
#include "capture/sizer.h"
#include "capture/word_reverser.h"

struct delivery {
	const struct capture_options *options;
	struct capture_facts *facts;
	struct diag *diag;
	struct buffer_sink sink; /* what readers write to */
	bool is_open;            /* between begin() and end() */

	const struct capture_sink *caller;
	struct buffer_sink next;
	struct word_reverser reverser;
	struct sizer sizer;

	bool is_selected;
	struct capture_buffer buffer;
	char name[32];
	ARRAY(struct trace_source) sources;
	struct traced_core core;
	struct address_map images;

	unsigned int damage_notes;

	/* For telling the user what there was to choose from. */
	uint64_t buffers_seen;
	bool name_was_seen;
	char names_seen[256];
	bool ids_seen[TRACE_ID_COUNT];
};

void delivery_init(struct delivery *delivery, const struct capture_options *options,
		   const struct capture_sink *sink, struct diag *diag, struct capture_facts *facts);
/* Returns `status`, or an error if the user chose a buffer or a source that was not there. */
int delivery_finish(struct delivery *delivery, int status);

/* Readers call this after an error, before they free what the open buffer refers to. */
void delivery_abandon(struct delivery *delivery);

/* Whether the options say what wrote a buffer that does not describe itself. */
bool options_describe_source(const struct capture_options *options);

/* Sets facts->hint, unless it is set. */
__attribute__((format(printf, 2, 3))) void delivery_hint(struct delivery *delivery,
							 const char *format, ...);

/* Says where a text dump is damaged, the first few times. */
void delivery_note_damage(struct delivery *delivery, uint64_t line, uint64_t missing);

/* Makes an input call the user's before_read(). */
void delivery_watch_input(struct delivery *delivery, struct input *input);

/* Passes on up to `size` bytes of an input, and reduces `size` by as many. */
int delivery_copy(struct delivery *delivery, struct input *input, uint64_t *size);
