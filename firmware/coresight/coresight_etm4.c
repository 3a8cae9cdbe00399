/* ETMv4 and ETE. */
#include "coresight_driver.h"
#include "coresight_etm4.h"

/* For each of the first four of enum coresight_flag: the bits that report it and that enable it. */
static const struct {
	uint32_t idr0, configr;
} option_bits[] = {
	{ TRCIDR0_TRCCCI, TRCCONFIGR_CCI },
	{ TRCIDR0_TSSIZE, TRCCONFIGR_TS },
	{ TRCIDR0_TRCBB, TRCCONFIGR_BB },
	{ TRCIDR0_RETSTACK, TRCCONFIGR_RS },
};

#ifdef CORESIGHT_SYSTEM_REGISTERS
#define TRFCR_EL1   "S3_0_C1_C2_1"
#define TRFCR_EL2   "S3_4_C1_C2_1"
#define TRFCR_TRACE 0x03u /* this level and EL0 */
#define TRFCR_TIME  0x20u /* timestamps from the virtual counter */

static bool has_trace_filter(void)
{
	return CORESIGHT_MRS("id_aa64dfr0_el1") >> 40 & 0xf;
}

/* From Armv8.4, the core's TRFCR registers must allow trace too. */
static void allow_trace(bool allow)
{
	uint64_t value = allow ? TRFCR_TRACE | TRFCR_TIME : TRFCR_TIME;

	if (has_trace_filter()) {
		CORESIGHT_MSR(TRFCR_EL1, value);
		if (coresight_exception_level() >= 2)
			CORESIGHT_MSR(TRFCR_EL2, value);
	}
	coresight_barrier();
	coresight_trace_barrier();
}

static void unlock_core(void)
{
	CORESIGHT_MSR("oslar_el1", 0);
}
#else
static void allow_trace(bool allow)
{
	(void)allow;
	coresight_barrier();
}

/* AArch64 only. Elsewhere, open_os_lock() times out and reports that the OS lock is still set. */
static void unlock_core(void)
{
}
#endif

static int open_os_lock(struct coresight *cs)
{
	uint32_t status = coresight_get(cs, TRCOSLSR);

	if (status & TRCOSLSR_FOLLOWS_PE)
		unlock_core();
	else if (status & TRCOSLSR_LOCKED)
		coresight_put(cs, TRCOSLAR, 0);
	return coresight_wait_clear(cs, TRCOSLSR, TRCOSLSR_LOCKED, CORESIGHT_ERR_OS_LOCKED);
}

static void read_features(struct coresight *cs)
{
	struct coresight_source *source = &cs->source;
	uint32_t *id = source->id;

	for (unsigned int n = 0; n < CORESIGHT_COUNT(source->id); n++)
		id[n] = coresight_get(cs, TRCIDR(n));
	source->abilities = 0;
	for (unsigned int n = 0; n < CORESIGHT_COUNT(option_bits); n++)
		if (id[0] & option_bits[n].idr0)
			source->abilities |= 1u << n;
	source->address_pairs = CS_FIELD(id[4], 0, 4);
	/* One less than the count; but from ETMv4.3, zero means none. */
	source->selector_pairs = CS_FIELD(id[4], 16, 4);
	if (source->selector_pairs || CS_FIELD(id[1], 4, 4) < 3)
		source->selector_pairs++;
	source->sequencer_states = CS_FIELD(id[5], 25, 3);
	source->counters = CS_FIELD(id[5], 28, 3) - CS_FIELD(id[5], 31, 1);
}

void coresight_etm4_open(struct coresight *cs)
{
	uint32_t architecture = cs->source.architecture = coresight_get(cs, CS_DEVARCH);

	architecture &= CS_DEVARCH_MASK;
	cs->source.protocol = architecture == CS_DEVARCH_ETE ? CORESIGHT_ETE : CORESIGHT_ETM4;
	if (architecture != CS_DEVARCH_ETM4 && architecture != CS_DEVARCH_ETE) {
		coresight_fail(cs, CORESIGHT_ERR_WRONG_KIND, NULL);
		return;
	}
	coresight_put(cs, TRCPDCR, TRCPDCR_PU);
	if (!coresight_wait_set(cs, TRCPDSR, TRCPDSR_POWER, CORESIGHT_ERR_POWERED_DOWN) &&
	    !open_os_lock(cs) && !coresight_claim(cs))
		read_features(cs);
}

void coresight_etm4_close(struct coresight *cs)
{
	coresight_put(cs, TRCPRGCTLR, 0);
	coresight_put(cs, TRCPDCR, 0);
}

static bool in_register_array(unsigned int offset, unsigned int first, unsigned int words)
{
	return offset - first < 4 * words;
}

static bool has_control(const struct coresight_source *source, unsigned int offset)
{
	const uint32_t *id = source->id;

	switch (offset) {
	case TRCCONFIGR:
	case TRCAUXCTLR:
	case TRCEVENTCTL1R:
	case TRCTRACEIDR:
	case TRCVICTLR:
		return true;
	case TRCPROCSELR:
		return id[3] & TRCIDR3_NUMPROC;
	case TRCEVENTCTL0R:
		return source->selector_pairs;
	case TRCRSR:
		return source->protocol == CORESIGHT_ETE;
	case TRCSTALLCTLR:
		return id[3] & TRCIDR3_STALLCTL;
	case TRCTSCTLR:
		return id[0] & TRCIDR0_TSSIZE;
	case TRCSYNCPR:
		return !(id[3] & TRCIDR3_SYNCPR);
	case TRCCCCTLR:
		return id[0] & TRCIDR0_TRCCCI;
	case TRCBBCTLR:
		return id[0] & TRCIDR0_TRCBB && source->address_pairs;
	case TRCQCTLR:
		return id[0] & TRCIDR0_QFILT;
	case TRCVIIECTLR:
	case TRCVISSCTLR:
		return source->address_pairs;
	case TRCVIPCSSCTLR:
		return CS_FIELD(id[4], 12, 4);
	default:
		return false;
	}
}

static bool has_counting_resource(const struct coresight_source *source, unsigned int offset)
{
	uint32_t idr5 = source->id[5];
	unsigned int inputs = CS_FIELD(idr5, 9, 3), first_full = CS_FIELD(idr5, 31, 1);

	if (source->sequencer_states && (in_register_array(offset, TRCSEQEVR(0), 3) ||
					 in_register_array(offset, TRCSEQRSTEVR, 2)))
		return true;
	return in_register_array(offset, TRCEXTINSELR(0),
				 source->protocol == CORESIGHT_ETE ? inputs : !!inputs) ||
	       in_register_array(offset, TRCCNTRLDVR(0), first_full + source->counters) ||
	       in_register_array(offset, TRCCNTCTLR(first_full), source->counters) ||
	       in_register_array(offset, TRCCNTVR(first_full), source->counters);
}

static bool has_comparator(const struct coresight_source *source, unsigned int offset)
{
	uint32_t idr4 = source->id[4];
	unsigned int single_shots = CS_FIELD(idr4, 20, 4);
	unsigned int context_ids = CS_FIELD(idr4, 24, 4), vmids = CS_FIELD(idr4, 28, 4);

	return in_register_array(offset, TRCRSCTLR(2), 2 * CS_FIELD(idr4, 16, 4)) ||
	       in_register_array(offset, TRCSSCCR(0), single_shots) ||
	       in_register_array(offset, TRCSSCSR(0), single_shots) ||
	       in_register_array(offset, TRCSSPCICR(0), CS_FIELD(idr4, 12, 4) ? single_shots : 0) ||
	       in_register_array(offset, TRCACVR(0), 4 * source->address_pairs) ||
	       in_register_array(offset, TRCACATR(0), 4 * source->address_pairs) ||
	       in_register_array(offset, TRCCIDCVR(0), 2 * context_ids) ||
	       in_register_array(offset, TRCVMIDCVR(0), 2 * vmids) ||
	       in_register_array(offset, TRCCIDCCTLR(0), (context_ids + 3) / 4) ||
	       in_register_array(offset, TRCVMIDCCTLR(0), (vmids + 3) / 4);
}

/* Whether the unit has a programmable register at an offset. On ETE, accessing any other traps. */
static bool has_register(const struct coresight *cs, unsigned int offset)
{
	if (offset < TRCSEQEVR(0))
		return has_control(&cs->source, offset);
	if (offset < TRCRSCTLR(0))
		return has_counting_resource(&cs->source, offset);
	return has_comparator(&cs->source, offset);
}

static void put_if_present(struct coresight *cs, unsigned int offset, uint32_t value)
{
	if (has_register(cs, offset))
		coresight_put(cs, offset, value);
}

static void set_control(struct coresight *cs)
{
	const struct coresight_options *options = &cs->options;
	uint32_t control = TRCCONFIGR_ONE, threshold = CS_FIELD(cs->source.id[3], 0, 12);

	for (unsigned int n = 0; n < CORESIGHT_COUNT(option_bits); n++)
		if (options->flags & 1u << n)
			control |= option_bits[n].configr;
	if (options->context_id_size) {
		control |= TRCCONFIGR_CID;
		if (!(cs->source.id[2] & TRCIDR2_CIDSIZE))
			coresight_fail(cs, CORESIGHT_ERR_OPTION, "context IDs");
	}
	if (threshold < options->cycle_threshold)
		threshold = options->cycle_threshold < 0xfff ? options->cycle_threshold : 0xfff;
	coresight_put(cs, TRCCONFIGR, control);
	put_if_present(cs, TRCCCCTLR, threshold);
}

/* On ETE the first write sets all 64 bits, and the second is ignored. */
static void set_comparator(struct coresight *cs, unsigned int n, uintptr_t address)
{
	coresight_put(cs, TRCACVR(n), address);
	coresight_put(cs, TRCACVR(n) + 4, (uintptr_t)((uint64_t)address >> 32));
}

static void set_filter(struct coresight *cs)
{
	const struct coresight_range *range = cs->options.ranges;
	uint32_t selected = 0;

	for (unsigned int n = 0; n < cs->options.range_count; n++, range++) {
		set_comparator(cs, 2 * n, range->start & ~(uintptr_t)1);
		set_comparator(cs, 2 * n + 1, (range->end & ~(uintptr_t)1) - 1); /* inclusive */
		selected |= (range->exclude ? 0x10000u : 1u) << n;
	}
	put_if_present(cs, TRCVIIECTLR, selected);
	/* No exception level is excluded: firmware may be running at any of them. */
	coresight_put(cs, TRCVICTLR, TRCVICTLR_STARTED | TRCVICTLR_ALWAYS);
}

static int disable(struct coresight *cs)
{
	coresight_put(cs, TRCPRGCTLR, 0);
	return coresight_wait_set(cs, TRCSTATR, TRCSTATR_IDLE | TRCSTATR_PMSTABLE,
				  CORESIGHT_ERR_STUCK);
}

void coresight_etm4_start(struct coresight *cs)
{
	if (disable(cs))
		return;
	/* Clear every register, since few have a reset value. */
	for (unsigned int offset = 0; offset <= TRCVMIDCCTLR(1); offset += 4)
		put_if_present(cs, offset, 0);
	set_control(cs);
	set_filter(cs);
	put_if_present(cs, TRCRSR, TRCRSR_TA);
	put_if_present(cs, TRCSYNCPR, coresight_sync_order(cs, 12));
	coresight_put(cs, TRCTRACEIDR, coresight_trace_id(cs));
	coresight_config_apply(cs, has_register);
	if (cs->failure.error)
		return;
	cs->source.sync_period = 1u << CS_FIELD(coresight_get(cs, TRCSYNCPR), 0, 5);
	cs->source.control = coresight_get(cs, TRCCONFIGR);
	allow_trace(true);
	coresight_put(cs, TRCPRGCTLR, 1);
	coresight_wait_clear(cs, TRCSTATR, TRCSTATR_IDLE, CORESIGHT_ERR_STUCK);
	coresight_barrier();
}

void coresight_etm4_stop(struct coresight *cs)
{
	allow_trace(false);
	disable(cs);
	coresight_config_save(cs, has_register);
}

const struct coresight_driver coresight_etm4 = {
	.name = "ETMv4",
	.types = { CS_TYPE_CORE_TRACE, CS_TYPE_CORE_TRACE },
	.open = coresight_etm4_open,
	.start = coresight_etm4_start,
	.stop = coresight_etm4_stop,
	.close = coresight_etm4_close,
};
