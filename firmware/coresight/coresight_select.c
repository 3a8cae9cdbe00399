/* Chooses a configuration and its parameters for the next start. */
#include "coresight_driver.h"
#include "coresight_text.h"

const struct coresight_parameter *coresight_parameter_at(const struct coresight_config *config,
							 size_t index)
{
	for (size_t f = 0; config && f < config->feature_count; f++) {
		const struct coresight_feature *feature = config->features[f];

		if (index < feature->parameter_count)
			return &feature->parameters[index];
		index -= feature->parameter_count;
	}
	return NULL;
}

/* Users write these tables, and a start indexes the session's arrays with their values. */
static int check_tables(struct coresight *cs, const struct coresight_config *config)
{
	size_t saved = 0;

	for (size_t f = 0; f < config->feature_count; f++) {
		const struct coresight_feature *feature = config->features[f];

		for (size_t n = 0; n < feature->setting_count; n++) {
			const struct coresight_setting *setting = &feature->settings[n];

			saved += !!(setting->flags & CORESIGHT_SAVED);
			if (setting->offset % 4 || setting->offset >= CS_CLAIMSET ||
			    (setting->flags & CORESIGHT_FROM_PARAMETER &&
			     setting->value >= feature->parameter_count))
				return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT,
						      "a setting has a bad offset or parameter");
		}
	}
	if (saved > CORESIGHT_SAVED_MAX || coresight_parameter_at(config, CORESIGHT_PARAMETERS_MAX))
		return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT,
				      "too many parameters or saved registers");
	return 0;
}

int coresight_select(struct coresight *cs, const struct coresight_config *config,
		     unsigned int preset)
{
	uint32_t *values = cs->options.selection.values;
	size_t count = 0;

	coresight_begin(cs);
	if (config && check_tables(cs, config))
		return cs->failure.error;
	if (preset > (config ? config->preset_count : 0))
		return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT, "no such preset");
	while (coresight_parameter_at(config, count))
		count++;
	for (size_t n = 0; n < count; n++)
		values[n] = preset ? config->presets[(preset - 1) * count + n] :
				     coresight_parameter_at(config, n)->initial;
	cs->options.selection.config = config;
	return 0;
}

int coresight_set_parameter(struct coresight *cs, const char *name, uint32_t value)
{
	struct coresight_selection *selection = &cs->options.selection;
	const struct coresight_parameter *parameter;

	coresight_begin(cs);
	for (size_t n = 0; (parameter = coresight_parameter_at(selection->config, n)); n++) {
		if (!coresight_same_text(parameter->name, name))
			continue;
		if (value > parameter->maximum)
			return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT,
					      "the value is above the parameter's maximum");
		selection->values[n] = value;
		return 0;
	}
	return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT, "no such parameter");
}
