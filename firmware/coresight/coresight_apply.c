/* Writes the selected configuration to the source, and reads its saved state back. */
#include "coresight_driver.h"

/* Makes the chosen selection the active one. If it differs, the saved registers no longer apply. */
static void activate_selection(struct coresight *cs)
{
	const struct coresight_selection *wanted = &cs->options.selection;

	if (cs->active.config != wanted->config)
		cs->have_saved = false;
	cs->active.config = wanted->config;
	for (unsigned int n = 0; n < CORESIGHT_PARAMETERS_MAX; n++) {
		if (cs->active.values[n] != wanted->values[n])
			cs->have_saved = false;
		cs->active.values[n] = wanted->values[n];
	}
}

static int check_feature(struct coresight *cs, const struct coresight_feature *feature)
{
	coresight_require(cs, "full counters", feature->counters, cs->source.counters);
	if (!(feature->protocols & cs->source.protocol))
		coresight_fail(cs, CORESIGHT_ERR_OPTION, "that configuration's registers");
	return coresight_require(cs, "resource selector pairs", feature->selector_pairs,
				 cs->source.selector_pairs);
}

static void apply_setting(struct coresight *cs, const struct coresight_setting *setting,
			  const uint32_t *parameters, const uint32_t *saved)
{
	uint32_t value = setting->value;

	if (setting->flags & CORESIGHT_FROM_PARAMETER)
		value = parameters[value];
	if (setting->flags & CORESIGHT_SAVED && cs->have_saved)
		value = *saved;
	if (setting->mask)
		coresight_change(cs, setting->offset, setting->mask, value & setting->mask);
	else
		coresight_put(cs, setting->offset, value);
}

static void visit_settings(struct coresight *cs, coresight_has_fn *has, bool apply)
{
	const struct coresight_config *config = cs->active.config;
	const uint32_t *parameters = cs->active.values;
	uint32_t *saved = cs->saved;

	for (size_t f = 0; config && f < config->feature_count; f++) {
		const struct coresight_feature *feature = config->features[f];
		const struct coresight_setting *setting = feature->settings;

		if (apply && check_feature(cs, feature))
			return;
		for (size_t left = feature->setting_count; left; left--, setting++) {
			if (has && !has(cs, setting->offset)) {
				if (!(setting->flags & CORESIGHT_IF_PRESENT))
					coresight_fail(cs, CORESIGHT_ERR_OPTION,
						       "that configuration's registers");
			} else if (apply) {
				apply_setting(cs, setting, parameters, saved);
			} else if (setting->flags & CORESIGHT_SAVED) {
				*saved = coresight_get(cs, setting->offset);
			}
			saved += !!(setting->flags & CORESIGHT_SAVED);
		}
		parameters += feature->parameter_count;
	}
}

void coresight_config_apply(struct coresight *cs, coresight_has_fn *has)
{
	activate_selection(cs);
	visit_settings(cs, has, true);
}

void coresight_config_save(struct coresight *cs, coresight_has_fn *has)
{
	visit_settings(cs, has, false);
	cs->have_saved = true;
}
