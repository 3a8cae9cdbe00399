/* Strobing: traces a short window once in each sampling period, to sample a long run. */
#include "coresight_driver.h"
#include "coresight_etm4.h"

enum {
	WINDOW,
	PERIOD
};

static const struct coresight_parameter parameters[] = {
	[WINDOW] = { "window", 5000, 0xffff },
	[PERIOD] = { "period", 10000, 0xffff },
};

/*
 * Counter 0 reaches zero every window + 1 cycles, and each time decrements counter 1. Trace is on
 * while counter 1 is zero, which lasts until counter 0 next reaches zero and reloads it.
 */
static const struct coresight_setting settings[] = {
	{ TRCRSCTLR(2), 0, 0x20001, 0 }, /* counter 0 is zero */
	{ TRCRSCTLR(3), 0, 0x20002, 0 }, /* counter 1 is zero */
	{ TRCCNTRLDVR(0), CORESIGHT_FROM_PARAMETER, WINDOW, 0 },
	{ TRCCNTCTLR(0), 0, 0x10001, 0 }, /* counts every cycle and reloads itself */
	{ TRCCNTRLDVR(1), CORESIGHT_FROM_PARAMETER, PERIOD, 0 },
	{ TRCCNTCTLR(1), 0, 0x8102, 0 }, /* counts on selector 2, reloads on 2 and 3 together */
	/*
	 * This start value opens the first window at once. Zero would delay it by a whole period.
	 */
	{ TRCCNTVR(0), CORESIGHT_FROM_PARAMETER | CORESIGHT_SAVED, WINDOW, 0 },
	{ TRCCNTVR(1), CORESIGHT_SAVED, 0, 0 },
	/* Nothing reads the sequencer. It is set as Linux sets it. */
	{ TRCSEQEVR(0), CORESIGHT_IF_PRESENT, 0x0081, 0 },
	{ TRCSEQEVR(1), CORESIGHT_IF_PRESENT, 0, 0 },
	{ TRCVICTLR, 0, 3, 3 }, /* trace on selector 3 */
};

const struct coresight_feature coresight_strobing = {
	.name = "strobing",
	.description = "traces window + 1 cycles, then skips period times as many",
	.protocols = CORESIGHT_ETM4 | CORESIGHT_ETE,
	.counters = 2,
	.selector_pairs = 2,
	.parameters = parameters,
	.parameter_count = CORESIGHT_COUNT(parameters),
	.settings = settings,
	.setting_count = CORESIGHT_COUNT(settings),
};

static const struct coresight_feature *const features[] = { &coresight_strobing };

static const uint32_t presets[] = {
	5000, 2, 5000, 4, 5000, 8, 5000, 16, 5000, 64, 5000, 128, 5000, 512, 5000, 1024, 5000, 4096,
};

const struct coresight_config coresight_autofdo = {
	.name = "autofdo",
	.description = "samples a long run, for profiles and feedback-directed optimisation",
	.features = features,
	.feature_count = CORESIGHT_COUNT(features),
	.presets = presets,
	.preset_count = CORESIGHT_COUNT(presets) / CORESIGHT_COUNT(parameters),
};
