#include "vboard/coresight/etm4_resources.h"

enum group {
	GROUP_COUNTERS = 2, /* members 0 to 3; members 4 to 7 are the sequencer's states */
	GROUP_SINGLE_SHOT,
	GROUP_ADDRESS,
	GROUP_RANGE,
	GROUP_CONTEXT_ID,
	GROUPS = 16,
};

unsigned int etm4_level_bit(const struct core_state *core)
{
	return BIT(core->level + (core->secure ? 0 : 4));
}

static uint64_t comparator_value(const struct etm4_resources *resources, unsigned int n)
{
	return resources->regs[TRCACVR(n)] | (uint64_t)resources->regs[TRCACVR(n) + 1] << 32;
}

static bool context_matches(const struct etm4_resources *resources, unsigned int n)
{
	uint32_t ignored_bytes = resources->regs[TRCCIDCCTLR(n / 4)] >> 8 * (n % 4);
	uint32_t difference = resources->regs[TRCCIDCVR(n)] ^ resources->core->context_id;

	for (unsigned int byte = 0; byte < 4; byte++)
		if (!(ignored_bytes & BIT(byte)) && difference >> 8 * byte & 0xff)
			return false;
	return true;
}

static bool comparator_applies(const struct etm4_resources *resources, unsigned int n)
{
	uint32_t access = resources->regs[TRCACATR(n)];

	return !field(access, 1, 0) && !(field(access, 14, 8) & etm4_level_bit(resources->core)) &&
	       (!(access & BIT(2)) || context_matches(resources, field(access, 6, 4)));
}

static unsigned int single_matches_at(const struct etm4_resources *resources, uint64_t address)
{
	unsigned int matches = 0;

	for (unsigned int n = 0; n < 2 * resources->sizes.address_pairs; n++)
		if (comparator_value(resources, n) == address && comparator_applies(resources, n))
			matches |= BIT(n);
	return matches;
}

unsigned int etm4_ranges_at(const struct etm4_resources *resources, uint64_t address,
			    unsigned int mask)
{
	unsigned int matches = 0;

	for (unsigned int n = 0; n < resources->sizes.address_pairs; n++)
		if (mask & BIT(n) && address >= comparator_value(resources, 2 * n) &&
		    address <= comparator_value(resources, 2 * n + 1) &&
		    comparator_applies(resources, 2 * n))
			matches |= BIT(n);
	return matches;
}

static unsigned int counter_group(const struct etm4_resources *resources)
{
	unsigned int members = 0;

	for (unsigned int n = 0; n < resources->sizes.counters; n++)
		members |= !resources->regs[TRCCNTVR(n)] << n;
	if (resources->sizes.sequencer_states)
		members |= BIT(4 + field(resources->regs[TRCSEQSTR], 1, 0));
	return members;
}

static void compare(struct etm4_resources *resources, uint64_t address, unsigned int *groups)
{
	uint32_t *regs = resources->regs;

	groups[GROUP_ADDRESS] = single_matches_at(resources, address);
	groups[GROUP_RANGE] = etm4_ranges_at(resources, address, 0xff);
	for (unsigned int n = 0; n < resources->sizes.context_ids; n++)
		groups[GROUP_CONTEXT_ID] |= context_matches(resources, n) << n;
	for (unsigned int n = 0; n < resources->sizes.single_shots; n++) {
		uint32_t control = regs[TRCSSCCR(n)];
		bool armed = control & SSCCR_RST || !(regs[TRCSSCSR(n)] & SSCSR_STATUS);

		if (armed && (groups[GROUP_ADDRESS] & field(control, 15, 0) ||
			      groups[GROUP_RANGE] & field(control, 23, 16))) {
			groups[GROUP_SINGLE_SHOT] |= BIT(n);
			regs[TRCSSCSR(n)] |= SSCSR_STATUS;
		}
	}
}

/* Returns a bit for each selector that is true. Selector 0 is never true, and 1 always is. */
static uint32_t run_selectors(const struct etm4_resources *resources, const unsigned int *groups)
{
	uint32_t selectors = BIT(1);

	for (unsigned int n = 2; n < resources->sizes.selectors; n++) {
		uint32_t control = resources->regs[TRCRSCTLR(n)];
		bool any = groups[field(control, 19, 16)] & field(control, 15, 0);

		if (any != !!(control & RSCTLR_INV))
			selectors |= BIT(n);
	}
	return selectors;
}

static bool event(const struct etm4_resources *resources, uint32_t selectors, uint32_t code)
{
	unsigned int even = 2 * field(code, 3, 0);

	if (!(code & BIT(7)))
		return selectors >> field(code, 4, 0) & 1;
	return even && ((selectors >> even & 3) == 3) !=
			       !!(resources->regs[TRCRSCTLR(even)] & RSCTLR_PAIRINV);
}

/* Returns whether any counter was reloaded. */
static bool run_counters(struct etm4_resources *resources, uint32_t selectors)
{
	uint32_t *regs = resources->regs;
	bool reloaded = false, carry = false;

	resources->counting = 0;
	for (unsigned int n = 0; n < resources->sizes.counters; n++) {
		bool reduced = !n && resources->sizes.reduced_counter;
		uint32_t control = reduced ? CNTCTLR_SELF | 1 : regs[TRCCNTCTLR(n)];
		bool counts = event(resources, selectors, control) ||
			      (n & 1 && control & CNTCTLR_CHAIN && carry);

		carry = counts && control & CNTCTLR_SELF && !regs[TRCCNTVR(n)];
		if (carry || event(resources, selectors, control >> 8)) {
			regs[TRCCNTVR(n)] = field(regs[TRCCNTRLDVR(n)], 15, 0);
			/* Reloading a unit's only counter with 0 changes nothing. */
			reloaded |= regs[TRCCNTVR(n)] || resources->sizes.counters > 1;
		} else if (counts && regs[TRCCNTVR(n)]) {
			regs[TRCCNTVR(n)]--;
			resources->counting |= BIT(n);
		}
	}
	return reloaded;
}

/* One cycle can make several transitions in one direction. Forward ones have priority. */
static void run_sequencer(struct etm4_resources *resources, uint32_t selectors)
{
	uint32_t *regs = resources->regs;
	unsigned int before = field(regs[TRCSEQSTR], 1, 0), state = before;

	if (!resources->sizes.sequencer_states)
		return;
	while (state < 3 && event(resources, selectors, regs[TRCSEQEVR(state)]))
		state++;
	if (state == before)
		while (state && !event(resources, selectors, regs[TRCSEQEVR(state - 1)]) &&
		       event(resources, selectors, regs[TRCSEQEVR(state - 1)] >> 8))
			state--;
	regs[TRCSEQSTR] = event(resources, selectors, regs[TRCSEQRSTEVR]) ? 0 : state;
}

static uint64_t cycles_to_next_zero(const struct etm4_resources *resources)
{
	uint64_t cycles = UINT64_MAX;

	for (unsigned int n = 0; n < resources->sizes.counters; n++)
		if (resources->counting & BIT(n))
			cycles = MIN(cycles, resources->regs[TRCCNTVR(n)]);
	return cycles;
}

void etm4_resources_update_counters(struct etm4_resources *resources)
{
	for (unsigned int n = 0; n < resources->sizes.counters; n++)
		if (resources->counting & BIT(n))
			resources->regs[TRCCNTVR(n)] -= resources->skipped_cycles;
	resources->skipped_cycles = 0;
}

static void run_cycle(struct etm4_resources *resources, uint64_t address)
{
	const uint32_t *regs = resources->regs;
	unsigned int groups[GROUPS] = { 0 };
	uint32_t selectors;
	bool timestamp, traced, busy;

	etm4_resources_update_counters(resources);
	groups[GROUP_COUNTERS] = counter_group(resources);
	if (resources->selects_comparators)
		compare(resources, address, groups);
	selectors = run_selectors(resources, groups);
	resources->view_event = event(resources, selectors, regs[TRCVICTLR]);
	timestamp = event(resources, selectors, regs[TRCTSCTLR]);
	traced = regs[TRCEVENTCTL1R] & 1 && event(resources, selectors, regs[TRCEVENTCTL0R]);
	resources->timestamp_event |= timestamp;
	resources->trace_event |= traced;
	busy = run_counters(resources, selectors);
	run_sequencer(resources, selectors);
	busy = busy || timestamp || traced || resources->selects_comparators ||
	       groups[GROUP_COUNTERS] != counter_group(resources);
	resources->skippable_cycles = busy ? 0 : cycles_to_next_zero(resources);
}

static inline void advance(struct etm4_resources *resources, uint64_t address)
{
	if (likely(resources->skippable_cycles)) {
		resources->skippable_cycles--;
		resources->skipped_cycles++;
	} else {
		run_cycle(resources, address);
	}
}

/* Both the start point and the stop point are traced. */
static bool is_started(struct etm4_resources *resources, uint64_t address)
{
	uint32_t *regs = resources->regs;
	unsigned int singles = regs[TRCVISSCTLR] ? single_matches_at(resources, address) : 0;
	bool started;

	if (singles & field(regs[TRCVISSCTLR], 15, 0))
		regs[TRCVICTLR] |= VICTLR_STARTED;
	started = regs[TRCVICTLR] & VICTLR_STARTED;
	if (singles & field(regs[TRCVISSCTLR], 31, 16))
		regs[TRCVICTLR] &= ~VICTLR_STARTED;
	return started;
}

static bool is_included(const struct etm4_resources *resources, uint64_t address)
{
	uint32_t control = resources->regs[TRCVIIECTLR];
	unsigned int include = field(control, 7, 0), exclude = field(control, 23, 16);

	return (!include || etm4_ranges_at(resources, address, include)) &&
	       (!exclude || !etm4_ranges_at(resources, address, exclude));
}

static __attribute__((noinline)) bool run_slow_path(struct etm4_resources *resources,
						    uint64_t address, unsigned int cycles)
{
	const uint32_t *regs = resources->regs;
	bool view;

	advance(resources, address);
	view = is_started(resources, address) && resources->view_event &&
	       !(field(regs[TRCVICTLR], 22, 16) & etm4_level_bit(resources->core)) &&
	       is_included(resources, address);
	while (--cycles)
		advance(resources, address);
	return view;
}

bool etm4_resources_run(struct etm4_resources *resources, uint64_t address, unsigned int cycles)
{
	if (!resources->unfiltered || resources->skippable_cycles < cycles)
		return run_slow_path(resources, address, cycles);
	resources->skippable_cycles -= cycles;
	resources->skipped_cycles += cycles;
	return resources->view_event;
}

void etm4_resources_start(struct etm4_resources *resources, uint32_t *regs,
			  const struct core_state *core)
{
	*resources =
		(struct etm4_resources){ .regs = regs, .core = core, .sizes = etm4_sizes(regs) };
	for (unsigned int n = 2; n < resources->sizes.selectors; n++)
		if (field(regs[TRCRSCTLR(n)], 19, 16) > GROUP_COUNTERS)
			resources->selects_comparators = true;
	resources->unfiltered = !regs[TRCVISSCTLR] && !regs[TRCVIIECTLR] &&
				regs[TRCVICTLR] & VICTLR_STARTED && !field(regs[TRCVICTLR], 22, 16);
	if (resources->sizes.reduced_counter)
		regs[TRCCNTVR(0)] = field(regs[TRCCNTRLDVR(0)], 15, 0);
}
