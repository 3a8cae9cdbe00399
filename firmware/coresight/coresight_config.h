/*
 * Named configurations of the trace unit, as tables. A feature is a set of register values with
 * parameters; a configuration is a set of features with presets. See docs/firmware/strobing.md.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "fwtrace_compiler.h"

FWTRACE_BEGIN_C

/* Limits on the totals over all the features of a configuration. */
#define CORESIGHT_PARAMETERS_MAX 4
#define CORESIGHT_SAVED_MAX      6

enum coresight_protocol {
	CORESIGHT_ETM3 = 1 << 0,
	CORESIGHT_PTM = 1 << 1,
	CORESIGHT_ETM4 = 1 << 2,
	CORESIGHT_ETE = 1 << 3,
};

enum coresight_setting_flag {
	CORESIGHT_FROM_PARAMETER = 1 << 0, /* `value` is the index of a parameter of the feature */
	CORESIGHT_SAVED = 1 << 1,          /* read at each stop, written back at the next start */
	CORESIGHT_IF_PRESENT = 1 << 2,     /* skipped on a unit without the register */
};

/* A register write. Settings are applied after the session's options. */
struct coresight_setting {
	uint16_t offset;
	uint16_t flags; /* of enum coresight_setting_flag */
	uint32_t value;
	uint32_t mask; /* the bits to change; 0 for all */
};

struct coresight_parameter {
	const char *name; /* letters, digits and underscores */
	uint32_t initial, maximum;
};

struct coresight_feature {
	const char *name, *description;
	/* What it needs of the unit. */
	uint8_t protocols, counters, selector_pairs;
	const struct coresight_parameter *parameters;
	size_t parameter_count;
	const struct coresight_setting *settings;
	size_t setting_count;
};

struct coresight_config {
	const char *name, *description;
	const struct coresight_feature *const *features;
	size_t feature_count;
	/* A row of values for each preset, from preset 1: every feature's parameters, in order. */
	const uint32_t *presets;
	size_t preset_count;
};

/* A configuration and its parameters. A start after any change discards the saved registers. */
struct coresight_selection {
	const struct coresight_config *config; /* or NULL */
	uint32_t values[CORESIGHT_PARAMETERS_MAX];
};

extern const struct coresight_feature coresight_strobing;
extern const struct coresight_config coresight_autofdo;

struct coresight;

/* Preset 0 takes the parameters' initial values. A NULL configuration selects none. */
int coresight_select(struct coresight *cs, const struct coresight_config *config,
		     unsigned int preset);
/* Changes a parameter of the selected configuration. */
int coresight_set_parameter(struct coresight *cs, const char *name, uint32_t value);

/* Returns a parameter by its index over all the configuration's features, or NULL past the last. */
const struct coresight_parameter *coresight_parameter_at(const struct coresight_config *config,
							 size_t index);

FWTRACE_END_C
