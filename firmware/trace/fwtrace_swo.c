/* Programs the DWT, the ITM and the SWO pin (Armv7-M Architecture Reference Manual, C1.7 to C1.10).
 */
#include "fwtrace_itm.h"

#if FWTRACE_SWO

#include "fwtrace_wire.h"

#if FWTRACE_SWO_PERIOD > 16384
#error "CONFIG_TRACE_SWO_PERIOD is at most 16384"
#endif

#define DEMCR        0xe000edfc
#define DEMCR_TRCENA (1u << 24)
#define LAR          0xfb0 /* in each unit. Where there is no lock, the write is ignored */
#define LAR_KEY      0xc5acce55

#define DWT_CTRL               0xe0001000
#define DWT_CTRL_CYCCNTENA     (1u << 0)
#define DWT_CTRL_POSTPRESET(n) ((n) << 1)
#define DWT_CTRL_CYCTAP        (1u << 9)
#define DWT_CTRL_SYNCTAP_24    (1u << 10)
#define DWT_CTRL_PCSAMPLENA    (1u << 12)
#define DWT_CTRL_EXCTRCENA     (1u << 16)
#define DWT_CTRL_NOCYCCNT      (1u << 25)
#define DWT_CTRL_NOTRCPKT      (1u << 27)
#define DWT_CTRL_NUMCOMP(ctrl) ((ctrl) >> 28)
#define DWT_CYCCNT             0xe0001004
#define DWT_COMP(n)            (0xe0001020 + 16 * (n))
#define DWT_MASK(n)            (0xe0001024 + 16 * (n))
#define DWT_FUNCTION(n)        (0xe0001028 + 16 * (n))
#define DWT_FUNCTION_KIND      0xfu
#define DWT_FUNCTION_WRITTEN   13u /* the value written: FUNCTION on Armv7-M, MATCH on Armv8-M */
#define DWT_V8_ACTION_PACKET   (2u << 4)
#define DWT_V8_DATAVSIZE(log2) ((log2) << 10)
#define DWT_DEVARCH            0xe0001fbc
#define DWT_DEVARCH_V8         0x1a02

#define TPIU_ACPR      0x010
#define TPIU_ACPR_MAX  0x1fff
#define TPIU_SPPR      0x0f0
#define TPIU_SPPR_NRZ  2
#define TPIU_FFCR      0x304
#define TPIU_FFCR_BARE 0x100
#define CORE_TPIU      0xe0040000

#define TRACE_ID           1u
#define BAUD_ERROR_PERCENT 3

/* A sampling period is 1 to 16 times one of these. */
#define SHORT_TAP  64u
#define LONG_TAP   1024u
#define TAPS_MAX   16u
#define PERIOD_MAX (TAPS_MAX * LONG_TAP)
/* The bits of a sample on the pin, alone and with its timestamp. */
#define SAMPLE_BITS       50
#define DATED_SAMPLE_BITS 80
/* A sync packet is sent when bit 24 of CYCCNT changes, as it does this many cycles before 0. */
#define CYCLES_TO_FIRST_SYNC 16

#define ELF_NOTE_HEADER_SIZE 16 /* three words and "GNU", before the build ID */
#define ANNOUNCED(name)      words[FWTRACE_WIRE_SWO_##name]

FWTRACE_BEGIN_C
/* A linker script may put these around .note.gnu.build-id. */
extern const uint8_t __build_id_start[] __attribute__((__weak__));
extern const uint8_t __build_id_end[] __attribute__((__weak__));
FWTRACE_END_C

static struct {
	uint32_t core_hz; /* 0 unless it has started */
	uint32_t period;  /* in cycles; 0 with no samples */
	uint32_t watches; /* a bit for each comparator of ours */
} swo;

FWTRACE_SKIP static void update_register(uint32_t address, uint32_t mask, uint32_t value)
{
	fwtrace_mmio_write(address, (fwtrace_mmio_read(address) & ~mask) | value);
}

FWTRACE_SKIP static bool wait_for_idle_itm(void)
{
	for (uint32_t polls = 0; polls < FWTRACE_ITM_POLLS_MAX; polls++)
		if (!(fwtrace_mmio_read(FWTRACE_ITM_TCR) & FWTRACE_ITM_TCR_BUSY))
			return true;
	return false;
}

/* CYCCNT goes on, since it may be the firmware's clock. */
FWTRACE_INLINE void stop_dwt_packets(void)
{
	update_register(DWT_CTRL, ~DWT_CTRL_CYCCNTENA, 0);
}

/* False if the port did not take it. */
FWTRACE_SKIP static bool announce(void)
{
	const uint8_t *note = __build_id_start;
	uintptr_t id_size = (uintptr_t)__build_id_end - (uintptr_t)note;
	/* Volatile, or the compiler would call memset(). */
	volatile uint32_t words[FWTRACE_WIRE_SWO_WORDS];
	uint32_t sum = 0;

	id_size = id_size > ELF_NOTE_HEADER_SIZE ? id_size - ELF_NOTE_HEADER_SIZE : 0;
	if (id_size > FWTRACE_WIRE_SWO_ID_BYTES)
		id_size = FWTRACE_WIRE_SWO_ID_BYTES;
	for (uint32_t i = 0; i < FWTRACE_WIRE_SWO_WORDS; i++)
		words[i] = 0;
	ANNOUNCED(HEAD) = FWTRACE_WIRE_SWO_MAGIC | FWTRACE_WIRE_SWO_WORDS;
	ANNOUNCED(CORE_HZ) = swo.core_hz;
	ANNOUNCED(PERIOD) = swo.period;
	for (uint32_t n = 0; n < FWTRACE_WIRE_SWO_WATCHES; n++)
		if (swo.watches >> n & 1)
			words[FWTRACE_WIRE_SWO_WATCHED + n] = fwtrace_mmio_read(DWT_COMP(n));
	ANNOUNCED(ID_SIZE) = id_size;
	for (uint32_t i = 0; i < id_size; i++)
		words[FWTRACE_WIRE_SWO_ID + i / 4] |= (uint32_t)note[ELF_NOTE_HEADER_SIZE + i]
						      << i % 4 * 8;
	for (uint32_t i = 0; i < FWTRACE_WIRE_SWO_WORDS; i++) {
		sum = sum * FWTRACE_WIRE_SWO_SUM_MULTIPLIER + words[i];
		fwtrace_itm_put(FWTRACE_WIRE_SWO_PORT, words[i], 4);
	}
	return fwtrace_itm_put(FWTRACE_WIRE_SWO_PORT, sum, 4);
}

FWTRACE_INLINE uint32_t divide_rounding_up(uint32_t value, uint32_t divisor)
{
	return (value + divisor - 1) / divisor;
}

/* Samples get half of the pin if the DWT is slow enough for that. 0 if they need more than all. */
FWTRACE_INLINE uint32_t choose_period(bool has_timestamps)
{
	uint32_t cycles = divide_rounding_up(swo.core_hz, FWTRACE_SWO_BAUD) *
			  (has_timestamps ? DATED_SAMPLE_BITS : SAMPLE_BITS);

	if (FWTRACE_SWO_PERIOD)
		return FWTRACE_SWO_PERIOD;
	return cycles >= PERIOD_MAX ? 0 : 2 * cycles < PERIOD_MAX ? 2 * cycles : PERIOD_MAX;
}

/* Turns on what the options and the watches ask for. The DWT's packets must be off. */
FWTRACE_SKIP static const char *start_packets(void)
{
	bool has_timestamps = FWTRACE_SWO_EXCEPTIONS || swo.watches;
	uint32_t wanted = FWTRACE_SWO_NO_SAMPLES ? 0 : choose_period(has_timestamps);
	uint32_t tap = wanted > TAPS_MAX * SHORT_TAP ? LONG_TAP : SHORT_TAP;
	uint32_t taps = divide_rounding_up(wanted, tap);
	uint32_t ctrl = DWT_CTRL_CYCCNTENA | DWT_CTRL_SYNCTAP_24;

	swo.period = taps * tap;
	if (taps)
		ctrl |= DWT_CTRL_POSTPRESET(taps - 1) | (tap == LONG_TAP ? DWT_CTRL_CYCTAP : 0);
	fwtrace_mmio_write(FWTRACE_ITM_TCR, FWTRACE_ITM_TCR_ID(TRACE_ID) | FWTRACE_ITM_TCR_ITMENA |
						    FWTRACE_ITM_TCR_SYNCENA |
						    FWTRACE_ITM_TCR_TXENA |
						    (has_timestamps ? FWTRACE_ITM_TCR_TSENA : 0));
	if (!(fwtrace_mmio_read(FWTRACE_ITM_TCR) & FWTRACE_ITM_TCR_ITMENA))
		return "the ITM is absent, or stays locked";
	/* Some decoders wait for a sync packet, so bring the first forward if CYCCNT is unused. */
	if (!(fwtrace_mmio_read(DWT_CTRL) & DWT_CTRL_CYCCNTENA))
		fwtrace_mmio_write(DWT_CYCCNT, -(uint32_t)CYCLES_TO_FIRST_SYNC);
	/* The period is set before sampling is enabled. */
	fwtrace_mmio_write(DWT_CTRL, ctrl);
	if (!announce())
		return "the ITM takes no data: is the pin's clock running?";
	fwtrace_mmio_write(DWT_CTRL, ctrl | (taps ? DWT_CTRL_PCSAMPLENA : 0) |
					     (FWTRACE_SWO_EXCEPTIONS ? DWT_CTRL_EXCTRCENA : 0));
	ctrl = fwtrace_mmio_read(DWT_CTRL);
	if (ctrl & (DWT_CTRL_NOCYCCNT | DWT_CTRL_NOTRCPKT) || !(ctrl & DWT_CTRL_CYCCNTENA))
		return "the DWT is absent, locked, or cannot trace: only the stimulus ports work";
	return !FWTRACE_SWO_NO_SAMPLES && !taps ?
		       "samples are off: at this clock, the baud rate is too low for them" :
		       NULL;
}

FWTRACE_INLINE const char *start_port(const struct fwtrace_swo_chip *chip, uint32_t core_hz)
{
	uint32_t hz = FWTRACE_SWO_CLOCK_HZ ? FWTRACE_SWO_CLOCK_HZ :
		      chip->trace_hz       ? chip->trace_hz :
					     core_hz;
	uint32_t divisor = (hz + FWTRACE_SWO_BAUD / 2) / FWTRACE_SWO_BAUD;
	uint32_t exact = divisor * FWTRACE_SWO_BAUD, error = exact > hz ? exact - hz : hz - exact;

	if (!core_hz || divisor - 1 > TPIU_ACPR_MAX || error > hz / 100 * BAUD_ERROR_PERCENT)
		return "the baud rate is not within 3% of the clock divided by 1 to 8192";
	if (chip->funnel) {
		fwtrace_mmio_write(chip->funnel + LAR, LAR_KEY);
		update_register(chip->funnel, 1, 1);
	}
	fwtrace_mmio_write(chip->port + LAR, LAR_KEY);
	fwtrace_mmio_write(chip->port + TPIU_SPPR, TPIU_SPPR_NRZ);
	fwtrace_mmio_write(chip->port + TPIU_ACPR, divisor - 1);
	if (chip->port == CORE_TPIU)
		fwtrace_mmio_write(chip->port + TPIU_FFCR, TPIU_FFCR_BARE);
	return NULL;
}

FWTRACE_SKIP const char *fwtrace_swo_start(const struct fwtrace_swo_chip *chip, uint32_t core_hz)
{
	const char *problem;

	swo.core_hz = 0;
	/* First, since some vendors' trace registers need it. */
	update_register(DEMCR, DEMCR_TRCENA, DEMCR_TRCENA);
	if (!(fwtrace_mmio_read(DEMCR) & DEMCR_TRCENA))
		return "there is no ITM or DWT, as on QEMU: DEMCR.TRCENA does not set";
	for (const struct fwtrace_swo_step *step = chip->steps; step->address; step++) {
		update_register(step->address, step->mask, step->value);
		/* A peripheral may be used only a few cycles after its clock has been enabled. */
		fwtrace_mmio_read(step->address);
	}
	fwtrace_mmio_write(FWTRACE_ITM_LAR, LAR_KEY);
	fwtrace_mmio_write(DWT_CTRL + LAR, LAR_KEY);
	stop_dwt_packets();
	fwtrace_mmio_write(FWTRACE_ITM_TCR, 0);
	if (!wait_for_idle_itm())
		return "the ITM stays busy";
	if ((problem = start_port(chip, core_hz)))
		return problem;
	fwtrace_mmio_write(FWTRACE_ITM_TPR, 0);
	fwtrace_mmio_write(FWTRACE_ITM_TER, ~(uint32_t)0);
	swo.core_hz = core_hz;
	return start_packets();
}

FWTRACE_SKIP const char *fwtrace_swo_watch(const volatile void *variable, size_t size)
{
	uint32_t address = (uint32_t)(uintptr_t)variable, log2_size = (uint32_t)size / 2;
	uint32_t n = 0, function = DWT_FUNCTION_WRITTEN;

	if (!swo.core_hz)
		return "SWO has not been started";
	if ((size != 1 && size != 2 && size != 4) || address % size)
		return "a watched variable must have 1, 2 or 4 bytes, and be aligned";
	while (n < FWTRACE_WIRE_SWO_WATCHES &&
	       fwtrace_mmio_read(DWT_FUNCTION(n)) & DWT_FUNCTION_KIND)
		n++;
	if (n == FWTRACE_WIRE_SWO_WATCHES || n >= DWT_CTRL_NUMCOMP(fwtrace_mmio_read(DWT_CTRL)))
		return "the DWT has no free comparator";
	fwtrace_mmio_write(DWT_COMP(n), address);
	if ((fwtrace_mmio_read(DWT_DEVARCH) & 0xffff) == DWT_DEVARCH_V8)
		function |= DWT_V8_ACTION_PACKET | DWT_V8_DATAVSIZE(log2_size);
	else
		fwtrace_mmio_write(DWT_MASK(n), log2_size);
	swo.watches |= 1u << n;
	stop_dwt_packets();

	/* The host must hear of the address before the first value. */
	const char *problem = start_packets();

	fwtrace_mmio_write(DWT_FUNCTION(n), function);
	return problem;
}

FWTRACE_SKIP void fwtrace_swo_stop(void)
{
	if (!swo.core_hz)
		return;
	stop_dwt_packets();
	for (uint32_t n = 0; n < FWTRACE_WIRE_SWO_WATCHES; n++)
		if (swo.watches >> n & 1)
			fwtrace_mmio_write(DWT_FUNCTION(n), 0);
	update_register(FWTRACE_ITM_TCR, FWTRACE_ITM_TCR_TSENA, 0);
	swo.core_hz = swo.watches = 0;
	wait_for_idle_itm();
}

FWTRACE_SKIP void fwtrace_swo_announce(void)
{
	if (swo.core_hz)
		announce();
}

#endif
