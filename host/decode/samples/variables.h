/* Names the variables that a DWT's comparators watch. */
#pragma once

#include "base/hash.h"
#include "decode/flow/flow.h"
#include "image/address_map.h"

#define DWT_COMPARATORS 4

/* All zero is empty. */
struct watched_variables {
	struct watched_variable *known;
	/* By comparator, an access that has had its address, and not yet its value. */
	struct data_access pending[DWT_COMPARATORS];
	uint32_t announced[DWT_COMPARATORS]; /* the addresses that the firmware gave; or 0 */
};

/* Call it for every access. The name lasts until the variables are freed. Returns 0 or ERR_MEMORY.
 */
int watched_variables_name(struct watched_variables *variables, const struct trace_source *source,
			   const struct address_map *images, const struct data_access *access,
			   const char **name);
void watched_variables_free(struct watched_variables *variables);
