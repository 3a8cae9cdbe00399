#include "vboard/coresight/etm3_resources.h"

#define ACCESS_EXECUTE 1

static bool context_matches(const struct etm3_resources *resources, unsigned int n)
{
	return !((resources->regs[ETMCIDCVR(n)] ^ resources->core->context_id) &
		 ~resources->regs[ETMCIDCMR]);
}

static bool comparator_applies(const struct etm3_resources *resources, unsigned int n)
{
	uint32_t access = resources->regs[ETMACTR(n)];
	unsigned int context = field(access, 9, 8);

	return n < 2 * etm3_address_pairs(resources) && field(access, 2, 0) <= ACCESS_EXECUTE &&
	       !(access & (resources->core->secure ? BIT(10) : BIT(11))) &&
	       (!context || context_matches(resources, context - 1));
}

static bool any_single_matches(const struct etm3_resources *resources, unsigned int mask,
			       uint32_t address)
{
	for (; mask; mask &= mask - 1) {
		unsigned int n = __builtin_ctz(mask);

		if (resources->regs[ETMACVR(n)] == address && comparator_applies(resources, n))
			return true;
	}
	return false;
}

/* Whether a range starts at or below `low` and ends above `high`. Its end is exclusive. */
static bool any_range_spans(const struct etm3_resources *resources, unsigned int mask, uint32_t low,
			    uint32_t high)
{
	for (; mask; mask &= mask - 1) {
		unsigned int n = 2 * __builtin_ctz(mask);

		if (resources->regs[ETMACVR(n)] <= low && high < resources->regs[ETMACVR(n + 1)] &&
		    comparator_applies(resources, n))
			return true;
	}
	return false;
}

bool etm3_resources_keep(const struct etm3_resources *resources, uint32_t first, uint32_t last)
{
	uint32_t control = resources->regs[ETMTECR1];
	unsigned int ranges = field(control, 7, 0);
	bool single = any_single_matches(resources, field(resources->regs[ETMTECR2], 15, 0), first);

	if (control & TECR1_EXCLUDE)
		return !single && !any_range_spans(resources, ranges, first, last);
	return single || any_range_spans(resources, ranges, last, first);
}

static bool resource(struct etm3_resources *resources, unsigned int code)
{
	const uint32_t *regs = resources->regs;
	unsigned int n = code & 0xf;

	if (code < 0x20 || (code >= 0x58 && code <= 0x5a))
		resources->events_repeat = false;
	switch (code) {
	case 0x00 ... 0x0f:
		return any_single_matches(resources, BIT(n), resources->address);
	case 0x10 ... 0x17:
		return any_range_spans(resources, BIT(n), resources->address, resources->address);
	case 0x40 ... 0x43:
		return n < etm3_counters(resources) && !regs[ETMCNTVR(n)];
	case 0x50 ... 0x52:
		return field(regs[ETMSQR], 1, 0) == n;
	case 0x58 ... 0x5a:
		return context_matches(resources, n - 8);
	case 0x5f:
		return regs[ETMSR] & ETMSR_STARTED;
	case 0x6d:
		return !resources->core->secure;
	default:
		return code == 0x6f;
	}
}

static bool event(struct etm3_resources *resources, unsigned int index)
{
	/* The eight Boolean functions of resources A and B: bit (2 * A + B) is the result. */
	static const uint8_t truth_tables[8] = { 0xc, 0x3, 0x8, 0x2, 0x1, 0xe, 0xb, 0x7 };
	uint32_t code = resources->regs[index];
	unsigned int function = field(code, 16, 14), inputs;

	if (field(code, 16, 0) == ETM3_NEVER)
		return false;
	inputs = 2 * resource(resources, field(code, 6, 0));
	if (function >= 2)
		inputs += resource(resources, field(code, 13, 7));
	return truth_tables[function] >> inputs & 1;
}

static uint32_t next_count(struct etm3_resources *resources, unsigned int n)
{
	uint32_t value = resources->regs[ETMCNTVR(n)];

	if (event(resources, ETMCNTRLDEVR(n)))
		return field(resources->regs[ETMCNTRLDVR(n)], 15, 0);
	return value - (value && event(resources, ETMCNTENR(n)));
}

/* If the events of both transitions out of a state are true, the sequencer stays in it. */
static uint32_t next_state(struct etm3_resources *resources)
{
	static const struct {
		uint8_t event, state;
	} exits[3][2] = {
		{ { 0, 1 }, { 5, 2 } },
		{ { 1, 0 }, { 2, 2 } },
		{ { 3, 0 }, { 4, 1 } },
	};
	unsigned int state = field(resources->regs[ETMSQR], 1, 0) % 3;
	bool first = event(resources, ETMSQEVR(exits[state][0].event));
	bool second = event(resources, ETMSQEVR(exits[state][1].event));

	return first == second ? state : exits[state][second].state;
}

static void run_cycle(struct etm3_resources *resources, struct etm3_events *events)
{
	uint32_t *regs = resources->regs, counts[4], state = next_state(resources);
	unsigned int counters = etm3_counters(resources);

	events->timestamp |= event(resources, ETMTSEVR);
	if (!(regs[ETMSR] & ETMSR_TRIGGERED) && event(resources, ETMTRIGGER)) {
		regs[ETMSR] |= ETMSR_TRIGGERED;
		events->trigger = true;
	}
	for (unsigned int n = 0; n < counters; n++)
		counts[n] = next_count(resources, n);
	if (state != regs[ETMSQR] || memcmp(regs + ETMCNTVR(0), counts, 4 * counters))
		resources->events_repeat = false;
	memcpy(regs + ETMCNTVR(0), counts, 4 * counters);
	regs[ETMSQR] = state;
}

struct etm3_events etm3_resources_run(struct etm3_resources *resources, uint32_t address,
				      unsigned int cycles)
{
	uint32_t *regs = resources->regs;
	struct etm3_events events = { 0 };

	if (resources->events_repeat)
		return resources->events;
	resources->events_repeat = !regs[ETMTSSCR];
	resources->address = address;
	if (any_single_matches(resources, field(regs[ETMTSSCR], 15, 0), address))
		regs[ETMSR] |= ETMSR_STARTED;
	if (any_single_matches(resources, field(regs[ETMTSSCR], 31, 16), address))
		regs[ETMSR] &= ~ETMSR_STARTED;
	events.enabled = event(resources, ETMTEEVR) &&
			 (!(regs[ETMTECR1] & TECR1_START_STOP) || regs[ETMSR] & ETMSR_STARTED);
	while (cycles--)
		run_cycle(resources, &events);
	resources->events_repeat &= !events.trigger;
	resources->events = events;
	return events;
}
