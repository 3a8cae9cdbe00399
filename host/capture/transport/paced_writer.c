#include "capture/transport/paced_writer.h"

#include "base/util.h"

/* A command waits for the console to fall silent, but a traced program may never do so. */
#define SILENCE_MS  200
#define PATIENCE_MS 2000

void paced_writer_restart(struct paced_writer *paced_writer, int64_t now)
{
	paced_writer->typed = 0;
	paced_writer->waiting_since = now;
}

int paced_writer_next(const struct paced_writer *paced_writer, int64_t now, int64_t heard_at)
{
	if (!paced_writer->count || now - paced_writer->last_key_at < TYPIST_KEY_MS)
		return -1;
	if (!paced_writer->typed && now - MAX(heard_at, paced_writer->waiting_since) < SILENCE_MS &&
	    now - paced_writer->waiting_since < PATIENCE_MS)
		return -1;

	unsigned char key = paced_writer->commands[0][paced_writer->typed];

	return key ? key : '\r';
}

void paced_writer_advance(struct paced_writer *paced_writer, int64_t now)
{
	paced_writer->last_key_at = now;
	if (paced_writer->commands[0][paced_writer->typed++])
		return;
	paced_writer->commands++;
	paced_writer->count--;
	paced_writer_restart(paced_writer, now);
}
