/* The CPU models that --core knows: each one's protocol and ID registers. */
#pragma once

#include "decode/coresight/source.h"

struct cpu_model {
	const char *name; /* as Arm writes it, such as "Cortex-M3" */
	const struct trace_protocol *protocol;
	enum cpu_profile profile;
	/* 0: use the protocol's default for this profile. */
	uint32_t registers[TRACE_REGISTER_COUNT];
};

extern const struct cpu_model cpu_models[];
extern const size_t cpu_model_count;

/* Case, punctuation and the word Cortex are optional. NULL if there is no such model. */
const struct cpu_model *cpu_model_find(const char *name);

void cpu_model_describe(const struct cpu_model *model, struct trace_source *source);

/* The profile that any name of a CPU model or an architecture implies, such as "ARMv7-M". */
enum cpu_profile cpu_profile_of(const char *name);
