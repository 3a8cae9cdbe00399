#include "decode/samples/variables.h"

#include <inttypes.h>

/* Later addresses go by their comparator's name. */
#define VARIABLES_MAX 1024

struct variable_key {
	uint32_t address, mask; /* of the bits that are known */
	uint32_t comparator;
};

struct watched_variable {
	struct variable_key key;
	char name[128];
	UT_hash_handle hh;
};

/* A packet has the low bits of the address, if any. The comparator's register has the others. */
static struct variable_key key_of(const struct watched_variables *variables,
				  const struct trace_source *source,
				  const struct data_access *access)
{
	uint32_t given = source->registers[REG_DWT_COMP0 + access->comparator];
	uint32_t watched = given ? given : variables->announced[access->comparator];
	uint32_t traced = (uint32_t)((UINT64_C(1) << 8 * access->address_size) - 1);

	return (struct variable_key){ (watched & ~traced) | access->address,
				      watched ? UINT32_MAX : traced, access->comparator };
}

static void make_name(struct watched_variable *variable, const struct address_map *images)
{
	const struct variable_key *key = &variable->key;
	char *name = variable->name;
	size_t size = sizeof(variable->name), matches = 0;
	struct variable found;

	for (size_t i = 0; key->mask && i < images->mappings.count; i++) {
		const struct mapping *mapping = &images->mappings.items[i];

		matches += image_find_variables(mapping->image,
						mapping_link_address(mapping, key->address),
						key->mask, &found);
	}
	if (matches == 1 && found.offset)
		snprintf(name, size, "%.100s+%" PRIu64, found.name, found.offset);
	else if (matches == 1)
		snprintf(name, size, "%s", found.name);
	else if (key->mask == UINT32_MAX)
		snprintf(name, size, "0x%08" PRIx32, key->address);
	else if (key->mask)
		snprintf(name, size, "comparator %" PRIu32 " at 0x...%0*" PRIx32, key->comparator,
			 __builtin_popcount(key->mask) / 4, key->address);
	else
		snprintf(name, size, "comparator %" PRIu32, key->comparator);
}

int watched_variables_name(struct watched_variables *variables, const struct trace_source *source,
			   const struct address_map *images, const struct data_access *access,
			   const char **name)
{
	struct data_access *pending = &variables->pending[access->comparator];
	struct variable_key key =
		key_of(variables, source,
		       access->address_size || !pending->address_size ? access : pending);
	struct watched_variable *variable;

	*pending = access->size ? (struct data_access){ 0 } : *access;
	HASH_FIND(hh, variables->known, &key, sizeof(key), variable);
	if (!variable && HASH_COUNT(variables->known) >= VARIABLES_MAX) {
		key.address = key.mask = 0;
		HASH_FIND(hh, variables->known, &key, sizeof(key), variable);
	}
	if (!variable) {
		if (!(variable = HASH_ADD_NEW(variables->known, key, &key, sizeof(key))))
			return ERR_MEMORY;
		make_name(variable, images);
	}
	*name = variable->name;
	return 0;
}

void watched_variables_free(struct watched_variables *variables)
{
	HASH_RELEASE(variables->known, free);
}
