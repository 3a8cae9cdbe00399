/*
 * Turns text records, which have an order but no returns, into stack frames: each call is put under
 * the latest open call of its caller. They have no cost. Other events pass unchanged.
 */
#pragma once

#include "model/stacks.h"

struct nesting {
	struct events events; /* to the next sink */
	struct stacks stacks;
	struct core *core;
};

/* The struct must not move afterwards. */
void nesting_init(struct nesting *nesting, const struct event_sink *next, struct diag *diag);
struct event_sink nesting_sink(struct nesting *nesting);
/* Leaves every stack frame: call it after each capture. */
int nesting_finish(struct nesting *nesting);
void nesting_free(struct nesting *nesting);
