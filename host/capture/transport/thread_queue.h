/* Carries bytes and messages to another thread. A reader that stops does not stop the sender. */
#pragma once

#include "base/input.h"
#include "base/util.h"

/* Past this, the sender slows to the reader's pace or, if that has stopped, drops bytes. */
#define THREAD_QUEUE_BACKLOG_MAX ((size_t)16 * 1024 * 1024)

struct thread_queue {
	int bytes[2], notes[2]; /* pipes; the reader reads bytes[0] itself */
	ARRAY(char) backlog;
	size_t backlog_sent;
	bool reader_stopped;
	uint64_t dropped;
};

/* Close it even if this fails. */
int thread_queue_open(struct thread_queue *queue, struct diag *diag);
void thread_queue_close(struct thread_queue *queue);

/* Queues the bytes, and writes as much of the backlog as the pipe will take. */
void thread_queue_send(struct thread_queue *queue, const char *bytes, size_t size);
void thread_queue_send_note(struct thread_queue *queue, const char *message);
/* Waits until the backlog has gone, then ends the stream. */
void thread_queue_end(struct thread_queue *queue);

/* For the reading thread. `as_file` waits for the end, and gives an input that can be searched. */
int thread_queue_open_input(struct thread_queue *queue, struct input *input, const char *name,
			    bool as_file, struct diag *diag);
/* For a reader that has given up: drops all further bytes, until their end. */
void thread_queue_discard(struct thread_queue *queue);
/* False if no note is waiting. */
bool thread_queue_take_note(struct thread_queue *queue, char message[DIAG_MESSAGE_SIZE]);
/* Waits for bytes, their end or a note. Returns whether reading would not block. */
bool thread_queue_wait(struct thread_queue *queue, int timeout_ms);
