#include "capture/transport/paced_writer.h"

#include "base/util.h"

/* A command waits for the console to fall silent, but a traced program may never do so. */
#define SILENCE_MS  200
#define PATIENCE_MS 2000

void typist_restart(struct typist *typist, int64_t now)
{
	typist->typed = 0;
	typist->waiting_since = now;
}

int typist_next(const struct typist *typist, int64_t now, int64_t heard_at)
{
	if (!typist->count || now - typist->last_key_at < TYPIST_KEY_MS)
		return -1;
	if (!typist->typed && now - MAX(heard_at, typist->waiting_since) < SILENCE_MS &&
	    now - typist->waiting_since < PATIENCE_MS)
		return -1;

	unsigned char key = typist->commands[0][typist->typed];

	return key ? key : '\r';
}

void typist_advance(struct typist *typist, int64_t now)
{
	typist->last_key_at = now;
	if (typist->commands[0][typist->typed++])
		return;
	typist->commands++;
	typist->count--;
	typist_restart(typist, now);
}
