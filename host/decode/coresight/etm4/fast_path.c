/* A short cut for the atoms and plain addresses of ETMv4 and ETE, which are most of a trace. */
#include "decode/coresight/etm4/etm4.h"

/* Nothing but a certain atom or address can be next, and neither needs more than a look-up. */
static bool can_hurry(const struct flow_decoder *follower)
{
	const struct etm4_state *state = etm4_state(follower);

	return follower->state.started && !follower->source->registers[REG_TRCIDR8] &&
	       !state->tail && !state->exception.flags && etm4_can_walk(follower);
}

/* Returns the end of the packet, or NULL if it is not a plain address. */
static inline const uint8_t *read_plain_address(struct packet_parser *parser, const uint8_t *bytes)
{
	uint8_t header = *bytes++;

	if (header == ETM4_SHORT_IS0)
		return bytes + etm4_short_address(parser, bytes, false);
	if (header >= ETM4_EXACT_MATCH && header < ETM4_EXACT_MATCH + ADDRESS_HISTORY) {
		etm4_match_address(parser, header - ETM4_EXACT_MATCH);
		return bytes;
	}
	if (header == ETM4_LONG32_IS0 || header == ETM4_LONG32_IS1) {
		etm4_long_address(parser, bytes, 4, header == ETM4_LONG32_IS1);
		return bytes + 4;
	}
	if (header == ETM4_SHORT_IS1)
		return bytes + etm4_short_address(parser, bytes, true);
	return NULL;
}

const uint8_t *etm4_follow_quickly(struct flow_decoder *follower, const uint8_t *bytes,
				   const uint8_t *end)
{
	struct packet_parser *parser = &follower->state.parser;
	struct walker *walker = &follower->walker;
	struct block_cache *cache = walker->cache;

	if (!can_hurry(follower))
		return bytes;
	while (bytes < end) {
		const uint8_t *next = bytes;
		unsigned int count = 0, generation;
		struct code_block *target;
		uint64_t atoms = 0;
		enum isa isa;

		/* One loop over the atoms of many packets mispredicts less than one each. */
		while (*next >= ETM4_FIRST_ATOM && next < end &&
		       count <= BATCH_SLACK - ETM4_ATOMS_MAX) {
			const struct etm4_atoms *more = &etm4_atom_table[*next++ - ETM4_FIRST_ATOM];

			atoms |= (uint64_t)more->bits << count;
			count += more->count;
		}
		walker->stats.packets += next - bytes;
		walker->packet = count ? next - 1 : NULL;
		bytes = next;

		/* The address is looked up first, so its cache misses overlap the walk's. */
		next = bytes < end ? read_plain_address(parser, bytes) : NULL;
		if (unlikely(!next)) {
			walker_atoms(walker, atoms, count);
			if (*bytes < ETM4_FIRST_ATOM)
				break;
			continue;
		}
		isa = etm4_isa_in_context(walker->state, parser->isas[0]);
		generation = cache->generation;
		target = block_cache_peek(cache, &walker->view, parser->addresses[0], isa,
					  TO_WAYPOINT);
		walker_atoms(walker, atoms, count);
		if (unlikely(!target || generation != cache->generation))
			target = block_cache_find(cache, &walker->view, parser->addresses[0], isa,
						  TO_WAYPOINT);
		walker->block = target;
		walker->stats.packets++;
		bytes = next;
	}
	return bytes;
}

const uint8_t *etm4_packet_of_atom(const uint8_t *last, unsigned int atoms_left)
{
	while (atoms_left > etm4_atom_table[*last - ETM4_FIRST_ATOM].count)
		atoms_left -= etm4_atom_table[*last-- - ETM4_FIRST_ATOM].count;
	return last;
}
