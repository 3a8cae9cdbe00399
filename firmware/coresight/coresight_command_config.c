/* The monitor's trace_config. */
#include "coresight_commands.h"
#include "coresight_driver.h"
#include "coresight_text.h"

/* Prints NAME=VALUE for each parameter, then a newline. Returns the number of parameters. */
static size_t print_values(struct coresight *cs, const struct coresight_config *config,
			   const uint32_t *values)
{
	const struct coresight_parameter *parameter;
	size_t n;

	for (n = 0; (parameter = coresight_parameter_at(config, n)); n++)
		coresight_print(cs, " %s=%u", parameter->name, values[n]);
	coresight_print(cs, "\n");
	return n;
}

static int print_selection(struct coresight *cs)
{
	const struct coresight_selection *selection = &cs->options.selection;

	coresight_print(cs, "selected: %s", selection->config ? selection->config->name : "none");
	print_values(cs, selection->config, selection->values);
	return 0;
}

static int list(struct coresight_monitor *monitor)
{
	for (size_t n = 0; n < monitor->config_count; n++)
		coresight_print(monitor->session, "%s: %s\n", monitor->configs[n]->name,
				monitor->configs[n]->description);
	return print_selection(monitor->session);
}

static void describe_feature(struct coresight *cs, const struct coresight_feature *feature)
{
	coresight_print(cs, "feature %s: %s\n", feature->name, feature->description);
	for (size_t n = 0; n < feature->parameter_count; n++)
		coresight_print(cs, "  parameter %s: default %u, at most %u\n",
				feature->parameters[n].name, feature->parameters[n].initial,
				feature->parameters[n].maximum);
}

static int describe(struct coresight *cs, const struct coresight_config *config)
{
	const uint32_t *values = config->presets;

	coresight_print(cs, "%s: %s\n", config->name, config->description);
	for (size_t n = 0; n < config->feature_count; n++)
		describe_feature(cs, config->features[n]);
	for (uint32_t preset = 1; preset <= config->preset_count; preset++) {
		coresight_print(cs, "preset %u:", preset);
		values += print_values(cs, config, values);
	}
	return 0;
}

static const struct coresight_config *find(struct coresight_monitor *monitor, const char *name)
{
	for (size_t n = 0; n < monitor->config_count; n++)
		if (coresight_same_text(monitor->configs[n]->name, name))
			return monitor->configs[n];
	coresight_fail(monitor->session, CORESIGHT_ERR_ARGUMENT, "no such configuration");
	return NULL;
}

int coresight_command_config(struct coresight_monitor *monitor, int count, char *const *words)
{
	struct coresight *cs = monitor->session;
	const struct coresight_config *config;
	uintptr_t number = 0;

	if (count == 3 && !coresight_parse_number(words[2], UINT32_MAX, &number))
		return CORESIGHT_USAGE;
	if (!count || (count == 1 && coresight_same_text(words[0], "list")))
		return list(monitor);
	if (count == 2 && coresight_same_text(words[0], "describe")) {
		config = find(monitor, words[1]);
		return config ? describe(cs, config) : cs->failure.error;
	}
	if (count == 1 && coresight_same_text(words[0], "off")) {
		coresight_select(cs, NULL, 0);
	} else if (count == 3 && coresight_same_text(words[0], "set")) {
		coresight_set_parameter(cs, words[1], (uint32_t)number);
	} else if (count >= 2 && coresight_same_text(words[0], "select")) {
		config = find(monitor, words[1]);
		if (config)
			coresight_select(cs, config, (unsigned int)number);
	} else {
		return CORESIGHT_USAGE;
	}
	return cs->failure.error ? cs->failure.error : print_selection(cs);
}
