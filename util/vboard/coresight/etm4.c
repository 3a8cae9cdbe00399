/* The registers of an ETMv4 or an ETE. */
#include "vboard/coresight/etm4.h"

#define ETE_ARCHITECTURE 0x5a13
#define FIXED_SYNC_LOG2  10
#define TRFCR_E1TRE      BIT(1)

static bool is_ete(const struct etm4 *etm)
{
	return field(etm->source.component.spec->devarch, 15, 0) == ETE_ARCHITECTURE;
}

/* Of the modelled units, only the M-profile one has 32-bit addresses. It has no OS lock. */
static bool is_m_profile(const struct etm4 *etm)
{
	return field(etm->regs[TRCIDR(2)], 4, 0) == 4;
}

static uint64_t now(const struct etm4 *etm)
{
	return etm->source.component.system->core->cycle;
}

static bool is_idle(const struct etm4 *etm)
{
	unsigned int faults = etm->source.component.faults;
	bool enabled = etm->regs[TRCPRGCTLR] && !etm->os_locked;

	if (faults & FAULT_NEVER_IDLE || (faults & FAULT_NEVER_DRAINS && etm->has_traced))
		return false;
	return now(etm) >= etm->status_valid_at ? !enabled : enabled;
}

static bool within(unsigned int index, unsigned int first, unsigned int count)
{
	return index >= first && index < first + count;
}

static uint32_t configurable_bits(const uint32_t *regs)
{
	uint32_t idr0 = regs[TRCIDR(0)], idr2 = regs[TRCIDR(2)];

	return (idr0 & BIT(5) ? CONFIGR_BB : 0) | (idr0 & BIT(7) ? CONFIGR_CCI : 0) |
	       (idr0 & BIT(9) ? CONFIGR_RS : 0) | (field(idr0, 28, 24) ? CONFIGR_TS : 0) |
	       (field(idr2, 9, 5) ? CONFIGR_CID : 0) | (field(idr2, 14, 10) ? CONFIGR_VMID : 0);
}

static uint32_t writable_resource_bits(const struct etm4 *etm, unsigned int index)
{
	struct etm4_sizes sizes = etm4_sizes(etm->regs);
	unsigned int full = sizes.counters - (sizes.counters && sizes.reduced_counter);

	if (within(index, TRCCNTRLDVR(0), sizes.counters) ||
	    within(index, TRCCNTVR(sizes.counters - full), full))
		return 0xffff;
	if (within(index, TRCCNTCTLR(sizes.counters - full), full) ||
	    within(index, TRCSEQEVR(0), sizes.sequencer_states ? 3 : 0) ||
	    within(index, TRCSEQRSTEVR, sizes.sequencer_states ? 2 : 0) ||
	    within(index, TRCEXTINSELR(0), is_ete(etm) ? 4 : 1) ||
	    within(index, TRCRSCTLR(2), sizes.selectors - 2) ||
	    within(index, TRCSSCCR(0), sizes.single_shots) ||
	    within(index, TRCSSCSR(0), sizes.single_shots) ||
	    within(index, TRCSSPCICR(0), sizes.single_shots) ||
	    within(index, TRCACVR(0), 4 * sizes.address_pairs) ||
	    within(index, TRCACATR(0), 4 * sizes.address_pairs) ||
	    within(index, TRCVIIECTLR, sizes.address_pairs ? 2 : 0) ||
	    within(index, TRCBBCTLR, sizes.address_pairs ? 1 : 0) ||
	    within(index, TRCCIDCVR(0), 2 * sizes.context_ids) ||
	    within(index, TRCCIDCCTLR(0), (sizes.context_ids + 3) / 4) ||
	    within(index, TRCVMIDCVR(0), 2 * sizes.vmids) ||
	    within(index, TRCVMIDCCTLR(0), (sizes.vmids + 3) / 4))
		return UINT32_MAX;
	return 0;
}

static uint32_t writable_bits(const struct etm4 *etm, unsigned int index)
{
	switch (index) {
	case TRCCONFIGR:
		return configurable_bits(etm->regs);
	case TRCSYNCPR:
		return etm->regs[TRCIDR(3)] & BIT(25) ? 0 : 0x1f;
	case TRCCCCTLR:
		return 0xfff;
	case TRCTRACEIDR:
		return 0x7f;
	case TRCRSR:
		return is_ete(etm) ? UINT32_MAX : 0;
	case TRCAUXCTLR:
	case TRCEVENTCTL0R:
	case TRCEVENTCTL1R:
	case TRCSTALLCTLR:
	case TRCTSCTLR:
	case TRCVICTLR:
	case TRCVIPCSSCTLR:
		return UINT32_MAX;
	default:
		return writable_resource_bits(etm, index);
	}
}

static bool selects(struct source *source, const struct retired_instruction *instruction)
{
	struct etm4 *etm = (struct etm4 *)source;
	struct etm4_resources *resources = &etm->resources;
	bool view = etm4_resources_run(resources, instruction->at.address, instruction->cycles);

	if (unlikely(resources->timestamp_event || resources->trace_event)) {
		source->wants_timestamp |= resources->timestamp_event;
		source->wants_trigger |= resources->trace_event;
		resources->timestamp_event = resources->trace_event = false;
	}
	view = view && etm->trfcr & TRFCR_E1TRE;
	etm->has_traced |= view;
	return view;
}

static bool broadcasts(struct source *source, const struct retired_instruction *branch)
{
	struct etm4 *etm = (struct etm4 *)source;
	uint32_t control = etm->regs[TRCBBCTLR];

	return etm->regs[TRCCONFIGR] & CONFIGR_BB &&
	       !etm4_ranges_at(&etm->resources, branch->at.address, field(control, 7, 0)) ==
		       !(control & BBCTLR_INCLUDE);
}

static void check_viewinst(struct etm4 *etm)
{
	struct component *component = &etm->source.component;
	const uint32_t *regs = etm->regs;
	const struct core_state *core = component->system->core;

	if (!field(regs[TRCVICTLR], 7, 0))
		diagnose(component,
			 "nothing is traced: TRCVICTLR's event is 'never' (0x201 traces all)");
	else if (!(regs[TRCVICTLR] & VICTLR_STARTED) && !field(regs[TRCVISSCTLR], 15, 0))
		diagnose(component,
			 "nothing is traced: TRCVICTLR bit 9 is clear, and no start point is set");
	else if (field(regs[TRCVICTLR], 22, 16) & etm4_level_bit(core))
		diagnose(component,
			 "nothing is traced: TRCVICTLR excludes %s EL%u, where the core runs",
			 core->secure ? "Secure" : "Non-secure", core->level);
}

static bool check_configuration(struct etm4 *etm)
{
	struct component *component = &etm->source.component;
	const uint32_t *regs = etm->regs;

	check_viewinst(etm);
	if (is_ete(etm) && !etm->wrote_rsr) {
		diagnose(component, "enabled before TRCRSR was written");
		return false;
	}
	if (regs[TRCCONFIGR] & CONFIGR_CCI && regs[TRCCCCTLR] < field(regs[TRCIDR(3)], 11, 0)) {
		diagnose(component, "TRCCCCTLR is %u, below the minimum of %u in TRCIDR3",
			 regs[TRCCCCTLR], field(regs[TRCIDR(3)], 11, 0));
		return false;
	}
	if (regs[TRCSYNCPR] && (regs[TRCSYNCPR] < 8 || regs[TRCSYNCPR] > 20)) {
		diagnose(component, "TRCSYNCPR is %u; it must be 0, or 8 to 20", regs[TRCSYNCPR]);
		return false;
	}
	return true;
}

static void start(struct etm4 *etm)
{
	static const struct source_filter filter = { .selects = selects, .broadcasts = broadcasts };
	uint32_t *regs = etm->regs, options = regs[TRCCONFIGR];
	struct encoder_config config = {
		.sync_period = regs[TRCSYNCPR] ? BIT(regs[TRCSYNCPR]) : 0,
		.context_id_bytes = options & CONFIGR_CID ? 4 : 0,
		.vmid_bytes = options & CONFIGR_VMID ? MIN(field(regs[TRCIDR(2)], 14, 10), 4) : 0,
		.cycle_counts = options & CONFIGR_CCI,
		.cycle_threshold = regs[TRCCCCTLR],
		.timestamps = options & CONFIGR_TS,
		.return_stack = options & CONFIGR_RS,
		.m_profile = is_m_profile(etm),
		.ete = is_ete(etm),
		.speculates = regs[TRCIDR8],
		.cycle_counts_commit = !(regs[TRCIDR(0)] & BIT(29)),
	};

	etm->source.filter = &filter;
	etm->source.trace_id = regs[TRCTRACEIDR];
	etm->source.waypoints = BIT(KIND_DIRECT) | BIT(KIND_INDIRECT) | BIT(KIND_ISB) |
				(regs[TRCIDR(2)] & BIT(31) ? BIT(KIND_WAIT) : 0);
	if (!check_configuration(etm))
		return;
	etm4_resources_start(&etm->resources, regs, etm->source.component.system->core);
	source_start(&etm->source, &etm4_encoder, &config);
}

static void stop(struct etm4 *etm)
{
	if (!etm->source.running)
		return;
	etm4_resources_update_counters(&etm->resources);
	source_stop(&etm->source);
	if (is_ete(etm) && !etm->has_traced && !(etm->trfcr & TRFCR_E1TRE))
		diagnose(&etm->source.component,
			 "nothing was traced: TRFCR_EL1 prohibits it at EL1");
}

void etm4_set_os_lock(struct etm4 *etm, bool locked)
{
	etm->os_locked = locked || etm->source.component.faults & FAULT_OS_LOCKED;
	if (etm->os_locked)
		stop(etm);
	else if (etm->regs[TRCPRGCTLR] && !etm->source.running)
		start(etm);
}

static void set_enable(struct etm4 *etm, bool enable)
{
	if (enable == etm->regs[TRCPRGCTLR])
		return;
	etm->regs[TRCPRGCTLR] = enable;
	etm->status_valid_at = now(etm) + STATUS_DELAY_CYCLES;
	if (!enable)
		stop(etm);
	else if (etm->os_locked)
		diagnose(&etm->source.component, "enabled while OSLAR_EL1 holds the OS lock");
	else
		start(etm);
}

static bool is_reachable(struct etm4 *etm, unsigned int index)
{
	if (index >= ETM4_REGISTERS || etm->source.component.faults & FAULT_POWERED_DOWN)
		return false;
	/* The OS lock blocks the memory bus only, and an ETE is reached by system registers. */
	if (!etm->os_locked || is_ete(etm))
		return true;
	diagnose(&etm->source.component, "offset 0x%03x is used before TRCOSLAR opens the OS lock",
		 index * 4);
	return false;
}

static uint32_t read_power_status(struct etm4 *etm)
{
	struct component *component = &etm->source.component;
	uint32_t status = 1 | etm->power_was_lost << 1 | etm->os_locked << 5;

	if (component->faults & FAULT_POWERED_DOWN)
		return BIT(1);
	etm->power_was_lost &= component->locked;
	return status;
}

static uint32_t etm4_read(struct component *component, uint32_t offset)
{
	struct etm4 *etm = (struct etm4 *)component;
	unsigned int index = offset / 4;

	if (index == TRCPDSR)
		return read_power_status(etm);
	if (index == TRCPDCR)
		return etm->regs[TRCPDCR];
	if (index == TRCOSLSR && is_m_profile(etm) && !etm->os_locked)
		return 0;
	if (index == TRCOSLSR)
		return (is_ete(etm) ? BIT(4) : BIT(3)) | etm->os_locked << 1;
	if (!is_reachable(etm, index))
		return 0;
	if (index == TRCSTATR)
		return is_idle(etm) ? 3 : 0;
	if (within(index, TRCCNTVR(0), 4) && etm->source.running) {
		diagnose(component, "TRCCNTVR is read while the unit runs; wait for PMSTABLE");
		etm4_resources_update_counters(&etm->resources);
	}
	return etm->regs[index];
}

static void write_configuration(struct etm4 *etm, unsigned int index, uint32_t value)
{
	struct component *component = &etm->source.component;
	uint32_t writable = writable_bits(etm, index);

	if (etm->regs[TRCPRGCTLR] || !is_idle(etm)) {
		diagnose(component,
			 "a write to offset 0x%03x is dropped: TRCSTATR does not show IDLE",
			 index * 4);
		return;
	}
	if (!writable && is_ete(etm))
		advise(component, "offset 0x%03x is not implemented; the write may be undefined",
		       index * 4);
	etm->regs[index] = (etm->regs[index] & ~writable) | (value & writable);
	etm->wrote_rsr |= index == TRCRSR;
}

static void etm4_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct etm4 *etm = (struct etm4 *)component;
	unsigned int index = offset / 4;

	if (index == TRCPDCR)
		etm->regs[TRCPDCR] = value & BIT(3);
	else if (index == TRCOSLAR)
		etm4_set_os_lock(etm,
				 is_ete(etm) || is_m_profile(etm) ? etm->os_locked : value & 1);
	else if (!is_reachable(etm, index))
		return;
	else if (index == TRCPRGCTLR)
		set_enable(etm, value & 1);
	else
		write_configuration(etm, index, value);
}

static void etm4_reset(struct component *component)
{
	struct etm4 *etm = (struct etm4 *)component;

	for (unsigned int n = 0; n <= 5; n++) {
		char name[] = "TRCIDRn";

		name[6] = (char)('0' + n);
		etm->regs[TRCIDR(n)] = coresight_id(component, name);
	}
	etm->regs[TRCIDR8] = coresight_id(component, "TRCIDR8");
	if (component->faults & FAULT_NO_COUNTERS)
		etm->regs[TRCIDR(5)] &= 0x0fffffff;
	etm->regs[TRCCONFIGR] = 1;
	if (etm->regs[TRCIDR(3)] & BIT(25))
		etm->regs[TRCSYNCPR] = FIXED_SYNC_LOG2;
	etm->power_was_lost = true;
	etm->trfcr = is_ete(etm) ? 0 : TRFCR_E1TRE;
	etm4_set_os_lock(etm, !is_m_profile(etm));
}

const struct component_type etm4_type = {
	.size = sizeof(struct etm4),
	.role = ROLE_SOURCE,
	.devtype = 0x13,
	.reset = etm4_reset,
	.read = etm4_read,
	.write = etm4_write,
};
