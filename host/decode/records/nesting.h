/*
 * Turns plain call records, which have an order but no returns, into frames: each call is put
 * under the latest open call of its caller. The frames cost nothing. All else passes unchanged.
 */
#pragma once

#include "model/stacks.h"

struct nesting {
	const struct event_sink *next;
	struct events events;
	struct stacks stacks;
	struct core *core;
};

/* It must not move afterwards. */
void nesting_init(struct nesting *nesting, const struct event_sink *next, struct diag *diag);
struct event_sink nesting_sink(struct nesting *nesting);
/* Leaves every frame: call it after each capture. */
int nesting_finish(struct nesting *nesting);
void nesting_free(struct nesting *nesting);
