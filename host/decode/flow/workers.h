/*
 * Decodes pieces on several threads, and hands their flow to the sink in the order they came.
 *
 * A thread need not wait for the piece before its own: it decodes its warm-up, which starts at a
 * sync point, and continues from the resulting state. When its turn comes it compares that state
 * with the one that the piece before really ended in. If they differ it decodes its piece again,
 * so the result is always that of a single thread.
 */
#pragma once

#include "decode/flow/flow_decoder.h"

/* A source's state between pieces. Only the thread whose turn it is touches it. */
struct source_flow {
	const struct trace_source *source;
	struct source_stats *stats;
	struct flow_state state;
};

struct workers;

/* NULL if memory ran out. The calling thread counts as one of `threads`. */
struct workers *workers_new(const struct flow_sink *sink, const struct code_reader *reader,
			    unsigned int threads);
/* Abandons what has not been delivered. */
void workers_free(struct workers *pool);

/* Cuts a piece from `filling`, as piece_cut() does. These return the first error so far. */
int workers_submit(struct workers *pool, struct source_flow *source, struct piece *filling,
		   bool is_last);
/* Follows the whole packets that `filling` has so far, and waits until they are delivered. */
int workers_catch_up(struct workers *pool, struct source_flow *source, struct piece *filling);
/* Waits until every piece has been delivered. */
int workers_drain(struct workers *pool);
