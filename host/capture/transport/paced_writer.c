#include "capture/transport/paced_writer.h"

#include "base/util.h"

/* A command waits for the console to fall silent, but a traced program may never do so. */
#define SILENCE_MS         200
#define SILENCE_TIMEOUT_MS 2000

void paced_writer_restart(struct paced_writer *writer, int64_t now)
{
	writer->typed = 0;
	writer->waiting_since = now;
}

int paced_writer_next(const struct paced_writer *writer, int64_t now, int64_t last_received_at)
{
	if (!writer->count || now - writer->last_key_at < KEY_INTERVAL_MS)
		return -1;
	if (!writer->typed && now - MAX(last_received_at, writer->waiting_since) < SILENCE_MS &&
	    now - writer->waiting_since < SILENCE_TIMEOUT_MS)
		return -1;

	unsigned char key = writer->commands[0][writer->typed];

	return key ? key : '\r';
}

void paced_writer_advance(struct paced_writer *writer, int64_t now)
{
	writer->last_key_at = now;
	if (writer->commands[0][writer->typed++])
		return;
	writer->commands++;
	writer->count--;
	paced_writer_restart(writer, now);
}
