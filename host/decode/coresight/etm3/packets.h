/* ETMv3 P-headers, for the parser, the listing and the flow decoder. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ETM3_ATOMS_MAX 16

/* `waits` cycles pass, and then come the atoms, each after `waits_per_atom` more. */
struct p_header {
	uint16_t atoms; /* the oldest is bit 0, and E is 1 */
	uint8_t atom_count;
	uint8_t waits, waits_per_atom;
	bool valid;
};

/* PTM's atom packets have the same headers. */
static inline bool etm3_is_p_header(uint8_t header)
{
	return (header & 0x81) == 0x80;
}

static inline struct p_header etm3_p_header(uint8_t header, bool cycle_accurate)
{
	unsigned int bit6 = header >> 6 & 1, run = header >> 2 & (cycle_accurate ? 7 : 15);
	unsigned int first = !(header & 8), second = !(header & 4);

	if ((header & 0x73) == 0x02) /* format 2 */
		return (struct p_header){ first | second << 1, 2, cycle_accurate, 0, true };
	if (cycle_accurate && (header & 0x7b) == 0x12) /* format 4 */
		return (struct p_header){ second, 1, 0, 0, true };
	if (header & 2)
		return (struct p_header){ 0 };
	if (cycle_accurate && (header & 0x20)) /* format 3 */
		return (struct p_header){ bit6, bit6, run + 1, 0, true };
	if (cycle_accurate && header == 0x80) /* format 0, which only ETMv3.0 writes */
		return (struct p_header){ 0, 0, 1, 0, true };
	return (struct p_header){ (1u << run) - 1, run + bit6, 0, cycle_accurate, true };
}
