/* Carries bytes and messages to another thread. A reader that stops does not stop the sender. */
#pragma once

#include "base/diag.h"
#include "base/util.h"

/* Past this, the sender slows to the reader's pace or, if that has stopped, drops bytes. */
#define RELAY_BACKLOG_MAX ((size_t)16 * 1024 * 1024)

struct relay {
	int bytes[2], notes[2]; /* pipes; the reader reads bytes[0] itself */
	ARRAY(char) backlog;
	size_t backlog_sent;
	bool reader_stopped;
	uint64_t dropped;
};

/* Close it even if this fails. */
int relay_open(struct relay *relay, struct diag *diag);
void relay_close(struct relay *relay);

/* Also moves the backlog on. */
void relay_send(struct relay *relay, const char *bytes, size_t size);
void relay_send_note(struct relay *relay, const char *message);
/* Waits until the backlog has gone, then ends the stream. */
void relay_end(struct relay *relay);

/* For the reader. False if there is none. */
bool relay_take_note(struct relay *relay, char message[DIAG_MESSAGE_SIZE]);
/* Waits for bytes, their end or a note. Returns whether reading would not block. */
bool relay_wait(struct relay *relay, int timeout_ms);
