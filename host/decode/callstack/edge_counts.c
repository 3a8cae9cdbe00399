#include "decode/callstack/edge_counts.h"

/* No range starts after its end. */
static struct step no_step = { .start = 2, .end = 1 };

void lap_table_clear(struct lap_table *table)
{
	HASH_RELEASE(table->steps, free);
	HASH_RELEASE(table->activations, free);
}

struct activation *lap_table_activation(struct lap_table *table, const struct activation *wanted)
{
	struct activation *activation;

	HASH_FIND(hh, table->activations, &wanted->key, sizeof(wanted->key), activation);
	if (activation)
		return activation;
	activation = malloc(sizeof(*activation));
	if (!activation)
		return NULL;
	*activation = *wanted;
	HASH_ADD(hh, table->activations, key, sizeof(activation->key), activation);
	if (HASH_ADDED(activation))
		return activation;
	free(activation);
	return NULL;
}

struct step *lap_table_known_step(const struct lap_table *table, const struct step_key *key)
{
	struct step *step;

	HASH_FIND(hh, table->steps, key, sizeof(*key), step);
	return step;
}

struct step *lap_table_add_step(struct lap_table *table, const struct step *wanted)
{
	const struct block *block = wanted->key.to;
	struct step *step = malloc(sizeof(*step));

	if (!step)
		return NULL;
	*step = *wanted;
	step->start = block->key.start;
	step->end = block->key.end;
	step->instructions = block->instructions;
	step->times = step->kind != STEP_CALLS && block->piece_count == 1 &&
		      !block->pieces[0].position->depth;
	step->next[0] = step->next[1] = &no_step;
	HASH_ADD(hh, table->steps, key, sizeof(step->key), step);
	if (HASH_ADDED(step))
		return step;
	free(step);
	return NULL;
}
