/* A class 1 ROM table. It lists the components whose `listed_in` names it, in the board's order. */
#include "vboard/coresight/system.h"

#define ENTRY_PRESENT BIT(0)
#define ENTRY_32_BIT  BIT(1)

static uint32_t rom_table_read(struct component *table, uint32_t offset)
{
	unsigned int wanted = offset / 4;

	for (unsigned int n = 0; n < table->system->count; n++) {
		const struct component *child = table->system->components[n];
		const char *listed_in = child->spec->listed_in;

		if (listed_in && !strcmp(listed_in, table->spec->name) && !wanted--)
			return (uint32_t)(child->spec->base - table->spec->base) | ENTRY_32_BIT |
			       (child->faults & FAULT_ABSENT ? 0 : ENTRY_PRESENT);
	}
	return 0;
}

const struct component_type rom_table_type = {
	.size = sizeof(struct component),
	.read = rom_table_read,
};
