/*
 * Plays a made-up capture into a sink. A script is words with spaces between them:
 *
 *   f(  calls f          )  returns          12  spends that much     ~12  skips that much
 *   f?( f was running    f+( resumes f       a>b  a plain record      a>b*3  counts, unordered
 *   !irq  an interrupt   !  its end          @name  a task            #1  a core
 *   *name  a mark        {name  }name  a span's ends                  'text  a console line
 *   GAP    CRASH    NEXT (the next capture)
 *   ?(  a call whose entry was lost          CRASH=f  a crash that shows it to be f
 *
 * Kernel events. An object's first letter gives its kind: queue, semaphore or mutex.
 *
 *   :create=TASK,PRIORITY   :ready=TASK   :delay   :wait=OBJECT   :sleep   :value=NAME,NUMBER
 *   :give=OBJECT,LEVEL   :take=OBJECT,LEVEL   :fail=OBJECT   :alloc=CALLER,ADDRESS,SIZE
 * :free=ADDRESS
 *   ::VERB  the same, by an interrupt that is not traced
 *
 * A function is in the file /src/X/X.c, where X is the first letter of its name.
 */
#pragma once

#include "pipeline/pipeline.h"

struct player {
	struct diag diag;
	struct pipeline pipeline;
	struct program *program;
	struct core *core;
};

/* `selection` may be NULL. */
void player_init(struct player *player, enum cost_unit unit, struct selection *selection,
		 const struct event_sink *view);
/* Plays part of a script, and returns the first error. */
int player_play(struct player *player, const char *script);
int player_finish(struct player *player);
void player_free(struct player *player);

/* A script with calls, interrupts, tasks, two cores and gaps. The caller frees it. */
char *script_random(unsigned int seed, unsigned int words);
