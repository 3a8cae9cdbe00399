/* The cores that --core knows: each one's protocol and ID registers. */
#pragma once

#include <stddef.h>

#include "decode/coresight/source.h"

struct core_model {
	const char *name; /* as Arm writes it, such as "Cortex-M3" */
	enum trace_protocol protocol;
	enum core_profile profile;
	/* Where one is 0, the value for a typical core of that protocol and profile stands. */
	uint32_t registers[TRACE_REGISTER_COUNT];
};

extern const struct core_model core_models[];
extern const size_t core_model_count;

/* Case, punctuation and the word Cortex are optional. NULL if there is no such core. */
const struct core_model *core_model_find(const char *name);

void core_model_describe(const struct core_model *core, struct trace_source *source);

/* The profile that any name of a core or an architecture implies, such as "ARMv7-M". */
enum core_profile core_profile_of(const char *name);
