/* The registers of an ETMv3 or a PTM. */
#include "vboard/coresight/etm3_resources.h"
#include "vboard/coresight/source.h"

#define ETMCR_WRITABLE_ETM3 0x0023ffff
#define ETMCR_WRITABLE_PTM  0x3000d581
#define CCER_TIMESTAMPS     BIT(22)
#define CCER_DATA_BARRIERS  BIT(24)
#define CCER_BINARY_TIME    BIT(28)
#define CCER_WIDE_TIME      BIT(29)
#define SYNC_PERIOD_MIN     64 /* the size of the FIFO */

struct etm3 {
	struct source source;
	struct etm3_resources resources;
	bool os_locked, power_was_lost, has_traced;
	uint64_t status_valid_at; /* the cycle from which ETMSR follows the programming bit */
};

static uint64_t now(const struct etm3 *etm)
{
	return etm->source.component.system->core->cycle;
}

static bool is_programmable(const struct etm3 *etm)
{
	uint32_t control = etm->resources.regs[ETMCR];
	unsigned int faults = etm->source.component.faults;

	if (faults & FAULT_NEVER_IDLE || (faults & FAULT_NEVER_DRAINS && etm->has_traced))
		return false;
	if (control & ETMCR_POWER_DOWN || etm->os_locked)
		return true;
	return !!(control & ETMCR_PROGRAMMING) == (now(etm) >= etm->status_valid_at);
}

static bool selects(struct source *source, const struct retired_instruction *instruction)
{
	struct etm3 *etm = (struct etm3 *)source;
	uint32_t address = (uint32_t)instruction->at.address;
	struct etm3_events events =
		etm3_resources_run(&etm->resources, address, instruction->cycles);

	source->wants_timestamp |= events.timestamp;
	source->wants_trigger |= events.trigger;
	return events.enabled && (source->filter->keeps_block ||
				  etm3_resources_keep(&etm->resources, address, address));
}

static bool keeps_block(struct source *source, uint64_t first, uint64_t last)
{
	return etm3_resources_keep(&((struct etm3 *)source)->resources, (uint32_t)first,
				   (uint32_t)last);
}

static bool broadcasts(struct source *source, const struct retired_instruction *branch)
{
	(void)branch;
	return ((struct etm3 *)source)->resources.regs[ETMCR] & ETMCR_BROADCAST;
}

static bool check_configuration(struct etm3 *etm)
{
	struct component *component = &etm->source.component;
	const uint32_t *regs = etm->resources.regs;

	if (!etm3_is_ptm(&etm->resources) && !(regs[ETMCR] & ETMCR_ETMEN)) {
		diagnose(component, "nothing is traced: ETMCR bit 11 (ETMEN) is clear");
		return false;
	}
	if (regs[ETMSYNCFR] && regs[ETMSYNCFR] <= SYNC_PERIOD_MIN) {
		diagnose(component, "ETMSYNCFR is %u; it must exceed the FIFO's %u bytes",
			 regs[ETMSYNCFR], SYNC_PERIOD_MIN);
		return false;
	}
	if (!regs[ETMTEEVR] && !regs[ETMACVR(0)])
		diagnose(
			component,
			"nothing is traced: ETMTEEVR is 0, which means 'comparator 1 matches'; 'always' is 0x6f");
	else if (!(regs[ETMTECR1] & (TECR1_EXCLUDE | 0xff)) && !regs[ETMTECR2])
		diagnose(component,
			 "nothing is traced: ETMTECR1 includes no range; 0x01000000 excludes none");
	return true;
}

static void start(struct etm3 *etm)
{
	static const struct source_filter etm3_filter = { selects, NULL, broadcasts };
	static const struct source_filter ptm_filter = { selects, keeps_block, broadcasts };
	const uint32_t *regs = etm->resources.regs;
	bool ptm = etm3_is_ptm(&etm->resources);
	struct encoder_config config = {
		.sync_period = regs[ETMSYNCFR],
		.context_id_bytes = BIT(field(regs[ETMCR], 15, 14)) / 2,
		.cycle_counts = regs[ETMCR] & ETMCR_CYCLES,
		.timestamps = regs[ETMCR] & ETMCR_TIMESTAMPS,
		.return_stack = regs[ETMCR] & ETMCR_RETURN_STACK,
		.alternative_branches = ptm || regs[ETMIDR] & BIT(20),
		.gray_timestamps = !(regs[ETMCCER] & CCER_BINARY_TIME),
		.wide_timestamps = regs[ETMCCER] & CCER_WIDE_TIME,
	};

	etm->source.filter = ptm ? &ptm_filter : &etm3_filter;
	etm->source.trace_id = regs[ETMTRACEIDR];
	etm->source.waypoints = UINT32_MAX;
	if (ptm)
		etm->source.waypoints =
			BIT(KIND_DIRECT) | BIT(KIND_INDIRECT) | BIT(KIND_ISB) |
			(regs[ETMCCER] & CCER_DATA_BARRIERS ? BIT(KIND_DATA_BARRIER) : 0);
	if (!check_configuration(etm))
		return;
	etm->has_traced = true;
	etm->resources.events_repeat = false;
	source_start(&etm->source, ptm ? &ptm_encoder : &etm3_encoder, &config);
}

static uint32_t writable_control_bits(const struct etm3_resources *resources)
{
	/* A Cortex-A9 accepts timestamps and the return stack; its ETMCCER announces neither. */
	if (etm3_is_ptm(resources))
		return ETMCR_WRITABLE_PTM;
	return ETMCR_WRITABLE_ETM3 |
	       (resources->regs[ETMCCER] & CCER_TIMESTAMPS ? ETMCR_TIMESTAMPS : 0);
}

static void write_control(struct etm3 *etm, uint32_t value)
{
	const uint32_t halting = ETMCR_POWER_DOWN | ETMCR_PROGRAMMING;
	struct component *component = &etm->source.component;
	uint32_t *regs = etm->resources.regs, before = regs[ETMCR];

	value &= writable_control_bits(&etm->resources);
	if (component->faults & FAULT_POWERED_DOWN)
		return;
	if (before & value & ETMCR_POWER_DOWN && value != before) {
		diagnose(component, "a write to ETMCR is lost: bit 0 (power-down) is still set");
		return;
	}
	if (!((before | value) & halting) && value != before) {
		diagnose(component, "a change to ETMCR is dropped: bit 10 (programming) is clear");
		return;
	}
	regs[ETMCR] = value;
	if ((before ^ value) & ETMCR_PROGRAMMING)
		etm->status_valid_at = now(etm) + STATUS_DELAY_CYCLES;
	if (value & halting)
		source_stop(&etm->source);
	else if (before & halting)
		start(etm);
	/* Entering the programming state arms the trigger again. */
	if (value & ~before & ETMCR_PROGRAMMING)
		regs[ETMSR] &= ~ETMSR_TRIGGERED;
}

static uint32_t writable_bits(const struct etm3_resources *resources, unsigned int index)
{
	switch (index) {
	case ETMCCR:
	case ETMSCR:
	case ETMIDR:
	case ETMCCER:
		return 0;
	case ETMSR:
		return ETMSR_STARTED | ETMSR_TRIGGERED;
	case ETMTECR2:
		return etm3_is_ptm(resources) ? 0 : 0xffff;
	case ETMACVR(0)... ETMACTR(15):
		return index % 16 < 2 * etm3_address_pairs(resources) ? UINT32_MAX : 0;
	case ETMCNTRLDVR(0)... ETMCNTVR(3):
		if (index % 4 >= etm3_counters(resources))
			return 0;
		return index < ETMCNTENR(0) || index >= ETMCNTVR(0) ? 0xffff : 0x3ffff;
	case ETMSYNCFR:
		return 0xfff;
	case ETMTRACEIDR:
		return 0x7f;
	default:
		return index < ETMTRACEIDR ? UINT32_MAX : 0;
	}
}

static void write_configuration(struct etm3 *etm, unsigned int index, uint32_t value)
{
	struct component *component = &etm->source.component;
	uint32_t *regs = etm->resources.regs, writable = writable_bits(&etm->resources, index);

	if (regs[ETMCR] & ETMCR_POWER_DOWN)
		diagnose(component,
			 "a write to offset 0x%03x is lost: ETMCR bit 0 (power-down) is set",
			 index * 4);
	else if (!(regs[ETMCR] & ETMCR_PROGRAMMING) || !is_programmable(etm))
		diagnose(
			component,
			"a write to offset 0x%03x is dropped: ETMSR does not show the programming state",
			index * 4);
	else
		regs[index] = (regs[index] & ~writable) | (value & writable);
}

static void etm3_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct etm3 *etm = (struct etm3 *)component;
	unsigned int index = offset / 4;

	if (index == ETMOSLAR) {
		etm->os_locked = value == CS_KEY || component->faults & FAULT_OS_LOCKED;
		if (etm->os_locked)
			source_stop(&etm->source);
	} else if (index == ETMPDCR) {
		etm->resources.regs[ETMPDCR] = value & BIT(3);
	} else if (index > ETMOSLAR) {
		return;
	} else if (etm->os_locked) {
		diagnose(component, "a write is dropped: 0xc5acce55 in ETMOSLAR sets the OS lock");
	} else if (etm->power_was_lost) {
		diagnose(component,
			 "a write is dropped: ETMPDSR has not been read since LAR was opened");
	} else if (index == ETMCR) {
		write_control(etm, value);
	} else {
		write_configuration(etm, index, value);
	}
}

static uint32_t etm3_read(struct component *component, uint32_t offset)
{
	struct etm3 *etm = (struct etm3 *)component;
	unsigned int index = offset / 4;
	bool lost = etm->power_was_lost;

	switch (index) {
	case ETMSR:
		return etm->resources.regs[ETMSR] | (is_programmable(etm) ? ETMSR_PROGRAMMING : 0);
	case ETMOSLSR:
		return 1 | etm->os_locked << 1;
	case ETMPDSR:
		etm->power_was_lost &= component->locked;
		return (component->faults & FAULT_POWERED_DOWN ? 0 : 1) | lost << 1;
	default:
		return index < ETM3_REGISTERS ? etm->resources.regs[index] : 0;
	}
}

static void etm3_reset(struct component *component)
{
	struct etm3 *etm = (struct etm3 *)component;
	uint32_t *regs = etm->resources.regs;
	bool ptm;

	etm->resources.core = component->system->core;
	regs[ETMIDR] = coresight_id(component, "ETMIDR");
	regs[ETMCCR] = coresight_id(component, "ETMCCR");
	regs[ETMCCER] = coresight_id(component, "ETMCCER");
	if (component->faults & FAULT_NO_COUNTERS)
		regs[ETMCCR] &= ~0xe000u;
	ptm = etm3_is_ptm(&etm->resources);
	regs[ETMCR] = ETMCR_POWER_DOWN | ETMCR_PROGRAMMING | (ptm ? 0 : 0x40); /* a 32-bit port */
	regs[ETMSCR] = ptm ? 0 : 0x20c0c;
	regs[ETMSYNCFR] = 1024;
	etm->os_locked = component->faults & FAULT_OS_LOCKED;
	etm->power_was_lost = !ptm;
}

const struct component_type etm3_type = {
	.size = sizeof(struct etm3),
	.role = ROLE_SOURCE,
	.devtype = 0x13,
	.reset = etm3_reset,
	.read = etm3_read,
	.write = etm3_write,
};
