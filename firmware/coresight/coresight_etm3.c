/* ETMv3.x and PTM, which share a programming model. */
#include "coresight_driver.h"
#include "coresight_etm3.h"

/* ETMCR's bits for the first four of enum coresight_flag. */
static const uint32_t option_bits[] = { ETMCR_CYCLE_ACCURATE, ETMCR_TIMESTAMPS, ETMCR_BROADCAST,
					ETMCR_RETURN_STACK };

/*
 * Sets the programming bit, and waits for ETMSR to show it, which means that the FIFO has drained.
 */
static int enter_programming(struct coresight *cs)
{
	coresight_change(cs, ETMCR, 0, ETMCR_PROGRAMMING);
	return coresight_wait_set(cs, ETMSR, ETMSR_PROGRAMMING, CORESIGHT_ERR_STUCK);
}

static void etm3_close(struct coresight *cs)
{
	coresight_change(cs, ETMCR, 0, ETMCR_PROGRAMMING);
	coresight_change(cs, ETMCR, 0, ETMCR_POWER_DOWN);
	coresight_put(cs, ETMPDCR, 0);
}

/* The architecture's own test for an ETMCR option is whether its bit can be set. */
static void probe_abilities(struct coresight *cs)
{
	struct coresight_source *source = &cs->source;
	uint32_t before = coresight_get(cs, ETMCR);

	source->abilities = 0;
	for (unsigned int n = 0; n < CORESIGHT_COUNT(option_bits); n++) {
		coresight_put(cs, ETMCR, before | option_bits[n]);
		if (coresight_get(cs, ETMCR) & option_bits[n])
			source->abilities |= 1u << n;
	}
	coresight_put(cs, ETMCR, before);
	if (source->protocol == CORESIGHT_ETM3)
		source->abilities &= source->id[ETM_ID_CCER] & ETMCCER_TIMESTAMPS ?
					     ~CORESIGHT_RETURN_STACK :
					     ~(CORESIGHT_RETURN_STACK | CORESIGHT_TIMESTAMPS);
}

static int read_features(struct coresight *cs)
{
	struct coresight_source *source = &cs->source;
	uint32_t ccr = source->id[ETM_ID_CCR] = coresight_get(cs, ETMCCR);
	uint32_t ccer = source->id[ETM_ID_CCER] = coresight_get(cs, ETMCCER);
	uint32_t major = CS_FIELD(source->architecture = coresight_get(cs, ETMIDR), 8, 4);

	source->protocol = major == ETMIDR_MAJOR_PTM ? CORESIGHT_PTM : CORESIGHT_ETM3;
	source->address_pairs = CS_FIELD(ccr, 0, 4);
	source->counters = CS_FIELD(ccr, 13, 3) - !!(ccer & ETMCCER_REDUCED);
	source->sequencer_states = ccr & ETMCCR_SEQUENCER ? 3 : 0;
	if (major != ETMIDR_MAJOR_ETM3 && major != ETMIDR_MAJOR_PTM)
		return coresight_fail(cs, CORESIGHT_ERR_WRONG_KIND, NULL);
	return 0;
}

static void etm3_open(struct coresight *cs)
{
	/* Reading clears the sticky power-down flag, which blocks every other access. */
	coresight_get(cs, ETMPDSR);
	if (coresight_get(cs, ETMOSLSR) & ETMOSLSR_LOCKED)
		coresight_put(cs, ETMOSLAR, 0);
	if (coresight_wait_clear(cs, ETMOSLSR, ETMOSLSR_LOCKED, CORESIGHT_ERR_OS_LOCKED) ||
	    read_features(cs))
		return;
	coresight_put(cs, ETMPDCR, ETMPDCR_POWER_UP);
	coresight_change(cs, ETMCR, ETMCR_POWER_DOWN, 0);
	if (coresight_wait_clear(cs, ETMCR, ETMCR_POWER_DOWN, CORESIGHT_ERR_POWERED_DOWN) ||
	    coresight_claim(cs))
		return;
	if (enter_programming(cs))
		coresight_close(cs, cs->unit);
	else
		probe_abilities(cs);
}

static void set_control(struct coresight *cs)
{
	const struct coresight_options *options = &cs->options;
	uint32_t context = options->context_id_size < 3 ? options->context_id_size : 3;
	uint32_t control = coresight_get(cs, ETMCR) & (ETMCR_PORT_SIZE(15) | ETMCR_PORT_MODE);
	const uint32_t exclusive = ETMCR_BROADCAST | ETMCR_RETURN_STACK;
	bool set_port = false;

	/* A PTM has no port. A Cortex-A8 stays idle without ETMEN. */
	if (cs->source.protocol == CORESIGHT_ETM3) {
		set_port = options->flags & CORESIGHT_SET_PORT_SIZE;
		control |= ETMCR_ETMEN;
	}
	if (set_port)
		control = (control & ~ETMCR_PORT_SIZE(15)) | ETMCR_PORT_SIZE(options->port_size);
	for (unsigned int n = 0; n < CORESIGHT_COUNT(option_bits); n++)
		if (options->flags & 1u << n)
			control |= option_bits[n];
	if ((control & exclusive) == exclusive) {
		coresight_fail(cs, CORESIGHT_ERR_OPTION, "a return stack with branch broadcast");
		return;
	}
	coresight_put(cs, ETMCR, control | context << ETMCR_CONTEXT_SHIFT | ETMCR_PROGRAMMING);
	if (CS_FIELD(coresight_get(cs, ETMCR), ETMCR_CONTEXT_SHIFT, 2) != context)
		coresight_fail(cs, CORESIGHT_ERR_OPTION, "context IDs");
	if (set_port && !(coresight_get(cs, ETMSCR) & ETMSCR_PORT_SIZE_OK))
		coresight_fail(cs, CORESIGHT_ERR_OPTION, "that port size");
}

static void fill(struct coresight *cs, unsigned int offset, unsigned int count, uint32_t value)
{
	for (; count; count--, offset += 4)
		coresight_put(cs, offset, value);
}

/*
 * Gives the comparators, counters, sequencer and events idle values, since none has a reset value.
 */
static void clear_resources(struct coresight *cs)
{
	const struct coresight_source *source = &cs->source;
	uint32_t ccr = source->id[ETM_ID_CCR];
	unsigned int counters = CS_FIELD(ccr, 13, 3), context_ids = CS_FIELD(ccr, 24, 2);
	unsigned int first_full = counters - source->counters;

	fill(cs, ETMTSSCR, source->protocol == CORESIGHT_ETM3 ? 2 : 1, 0); /* and ETMTECR2 */
	fill(cs, ETMACVR(0), 2 * source->address_pairs, 0);
	fill(cs, ETMACTR(0), 2 * source->address_pairs, ETMACTR_EXECUTE);
	fill(cs, ETMCNTRLDVR(0), counters, 0);
	fill(cs, ETMCNTENR(first_full), source->counters, ETM_EVENT_NEVER | ETMCNTENR_ONE);
	fill(cs, ETMCNTRLDEVR(first_full), source->counters, ETM_EVENT_NEVER);
	fill(cs, ETMCNTVR(first_full), source->counters, 0);
	fill(cs, ETMSQEVR(0), 2 * source->sequencer_states, ETM_EVENT_NEVER);
	fill(cs, ETMSQR, !!source->sequencer_states, 0);
	fill(cs, ETMEXTOUTEVR(0), CS_FIELD(ccr, 20, 3), ETM_EVENT_NEVER);
	fill(cs, ETMCIDCVR(0), context_ids, 0);
	fill(cs, ETMCIDCMR, !!context_ids, 0);
	fill(cs, ETMTSEVR, !!(source->abilities & CORESIGHT_TIMESTAMPS), ETM_EVENT_NEVER);
}

static void set_filter(struct coresight *cs)
{
	const struct coresight_range *range = cs->options.ranges;
	unsigned int count = cs->options.range_count;
	/* With no ranges, exclude mode excludes nothing and so traces everything. */
	bool exclude = !count || range->exclude;

	for (unsigned int n = 0; n < count; n++, range++) {
		if (range->exclude != exclude)
			coresight_fail(cs, CORESIGHT_ERR_OPTION,
				       "included and excluded ranges together");
		coresight_put(cs, ETMACVR(2 * n), range->start & ~(uintptr_t)1);
		coresight_put(cs, ETMACVR(2 * n + 1), range->end & ~(uintptr_t)1);
	}
	if (cs->source.protocol == CORESIGHT_ETM3)
		fill(cs, ETMACTR(0), 2 * count, ETMACTR_EXECUTE | ETMACTR_ANY_SIZE);
	coresight_put(cs, ETMTECR1, ((1u << count) - 1) | (exclude ? ETMTECR1_EXCLUDE : 0));
	coresight_put(cs, ETMTEEVR, ETM_EVENT_ALWAYS);
}

static void etm3_start(struct coresight *cs)
{
	set_control(cs);
	clear_resources(cs);
	set_filter(cs);
	/*
	 * To stop when full, trigger a buffer that is wired straight to this unit. It fires once.
	 */
	coresight_put(cs, ETMTRIGGER,
		      cs->capture.flags & CORESIGHT_STOP_WHEN_FULL ? ETM_EVENT_ALWAYS :
								     ETM_EVENT_NEVER);
	coresight_put(cs, ETMSYNCFR, 1u << coresight_sync_order(cs, 11));
	coresight_put(cs, ETMTRACEIDR, coresight_trace_id(cs));
	coresight_config_apply(cs, NULL);
	if (cs->failure.error)
		return;
	cs->source.sync_period = coresight_get(cs, ETMSYNCFR);
	cs->source.control = coresight_get(cs, ETMCR) & ~ETMCR_PROGRAMMING;
	coresight_put(cs, ETMCR, cs->source.control);
	coresight_wait_clear(cs, ETMSR, ETMSR_PROGRAMMING, CORESIGHT_ERR_STUCK);
}

static void etm3_stop(struct coresight *cs)
{
	enter_programming(cs);
	coresight_config_save(cs, NULL);
}

const struct coresight_driver coresight_etm3 = {
	.name = "ETM",
	.types = { CS_TYPE_CORE_TRACE, CS_TYPE_CORE_TRACE },
	.open = etm3_open,
	.start = etm3_start,
	.stop = etm3_stop,
	.close = etm3_close,
};
