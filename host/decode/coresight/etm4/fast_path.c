/* The fast path for the atoms and plain addresses of ETMv4 and ETE, which are most of a trace. */
#include "decode/coresight/etm4/etm4.h"

/* The fast path cannot handle speculation, a halt, or an exception without its address. */
static bool can_use_fast_path(const struct flow_decoder *decoder)
{
	const struct etm4_state *state = etm4_state(decoder);

	return decoder->state.started && !decoder->source->registers[REG_TRCIDR8] && !state->tail &&
	       !state->exception.flags && !decoder->state.walk.halt_state && etm4_can_walk(decoder);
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

const uint8_t *etm4_fast_path(struct flow_decoder *decoder, const uint8_t *bytes,
			      const uint8_t *end)
{
	struct packet_parser *parser = &decoder->state.parser;
	struct walker *walker = &decoder->walker;
	struct block_cache *cache = walker->cache;

	if (!can_use_fast_path(decoder))
		return bytes;
	while (bytes < end) {
		const uint8_t *next = bytes;
		unsigned int count = 0, generation;
		struct code_block *target;
		uint64_t atoms = 0;
		enum isa isa;

		/* One walk for many packets mispredicts less than one walk for each. */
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
		target = block_cache_peek(cache, &walker->space, parser->addresses[0], isa,
					  TO_WAYPOINT);
		walker_atoms(walker, atoms, count);
		if (unlikely(!target || generation != cache->generation))
			target = block_cache_find(cache, &walker->space, parser->addresses[0], isa,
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
