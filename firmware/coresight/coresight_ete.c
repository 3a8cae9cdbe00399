/* ETE: the ETMv4 driver, with each register offset turned into a system register. */
#include "coresight_driver.h"
#include "coresight_etm4.h"

#ifdef CORESIGHT_SYSTEM_REGISTERS

/* clang-format off */
#define TWO(X, first, step)     X(first) X((first) + (step))
#define FOUR(X, first, step)    TWO(X, first, step) TWO(X, (first) + 2 * (step), step)
#define EIGHT(X, first, step)   FOUR(X, first, step) FOUR(X, (first) + 4 * (step), step)
#define SIXTEEN(X, first, step) EIGHT(X, first, step) EIGHT(X, (first) + 8 * (step), step)

#define READ_WRITE_REGISTERS(X)                                                            \
	X(TRCPRGCTLR) X(TRCCONFIGR) X(TRCAUXCTLR) EIGHT(X, TRCEVENTCTL0R, 4)               \
	X(TRCTRACEIDR) X(TRCQCTLR) FOUR(X, TRCVICTLR, 4) X(TRCSEQSTR)                      \
	FOUR(X, TRCCNTVR(0), 4) EIGHT(X, TRCSSCSR(0), 4) X(CS_CLAIMSET) X(CS_CLAIMCLR)

/* The hardware never changes these. To save code they read as 0, the value that a start writes. */
#define WRITE_ONLY_REGISTERS(X)                                                            \
	TWO(X, TRCSEQEVR(0), 4) X(TRCSEQEVR(2)) X(TRCSEQRSTEVR)                            \
	FOUR(X, TRCEXTINSELR(0), 4) FOUR(X, TRCCNTRLDVR(0), 4) FOUR(X, TRCCNTCTLR(0), 4)   \
	TWO(X, TRCRSCTLR(2), 4) FOUR(X, TRCRSCTLR(4), 4) EIGHT(X, TRCRSCTLR(8), 4)         \
	SIXTEEN(X, TRCRSCTLR(16), 4) EIGHT(X, TRCSSCCR(0), 4) EIGHT(X, TRCSSPCICR(0), 4)   \
	SIXTEEN(X, TRCACVR(0), 8) SIXTEEN(X, TRCACATR(0), 8) EIGHT(X, TRCCIDCVR(0), 8)     \
	EIGHT(X, TRCVMIDCVR(0), 8) FOUR(X, TRCCIDCCTLR(0), 4) X(TRCOSLAR)

#define READ_ONLY_REGISTERS(X)                                                             \
	X(TRCSTATR) EIGHT(X, TRCIDR(0), 4) FOUR(X, TRCIDR(8), 4) TWO(X, TRCIDR(12), 4)     \
	X(TRCOSLSR) X(CS_AUTHSTATUS) X(CS_DEVARCH)
/* clang-format on */

/* CRn, CRm and op2 are fields of the offset. */
#define ENCODING(offset) "i"((offset) >> 9), "i"((offset) >> 2 & 15), "i"((offset) >> 6 & 7)

#define READ_CASE(offset)                                                                        \
	case (offset) / 4:                                                                       \
		__asm__ volatile("mrs %0, S2_1_C%c1_C%c2_%c3" : "=r"(value) : ENCODING(offset)); \
		return value;

#define WRITE_CASE(offset)                                                                       \
	case (offset) / 4:                                                                       \
		__asm__ volatile("msr S2_1_C%c1_C%c2_%c3, %0" : : "r"(value), ENCODING(offset)); \
		return;

static uintptr_t ete_read(unsigned int offset)
{
	uintptr_t value;

	switch (offset / 4) {
		READ_WRITE_REGISTERS(READ_CASE)
		READ_ONLY_REGISTERS(READ_CASE)
	case TRCPDSR / 4: /* The unit is powered whenever its core runs. */
		return TRCPDSR_POWER;
	default:
		return 0;
	}
}

/* Ignores the lock, the power control and the upper halves of registers: they have no encoding. */
static void ete_write(unsigned int offset, uintptr_t value)
{
	switch (offset / 4) {
		READ_WRITE_REGISTERS(WRITE_CASE)
		WRITE_ONLY_REGISTERS(WRITE_CASE)
	default:
		return;
	}
}

/*
 * Trusted Firmware-A by default keeps TRBE, and traps every access to the ETE. Only the first can
 * be tested without a trap, so it is tested before the ETE is touched.
 */
static bool is_kept_by_el3(struct coresight *cs)
{
	const struct coresight_unit *sink = &cs->path->sink;

	if (!sink->driver || !sink->driver->read) /* not TRBE */
		return false;
	cs->unit = sink;
	sink->driver->open(cs);
	cs->unit = &cs->path->source;
	/* Any other failure comes again when the session opens the sink. */
	if (cs->failure.error != CORESIGHT_ERR_OWNED)
		cs->failure.error = 0;
	return cs->failure.error;
}

static void ete_open(struct coresight *cs)
{
	if (!CS_FIELD(CORESIGHT_MRS("id_aa64dfr0_el1"), 4, 4))
		coresight_fail(cs, CORESIGHT_ERR_ABSENT, NULL);
	else if (coresight_exception_level() == 3)
		coresight_fail(cs, CORESIGHT_ERR_OPTION, "self-hosted trace at EL3");
	else if (!is_kept_by_el3(cs))
		coresight_etm4_open(cs);
}

const struct coresight_driver coresight_ete = {
	.name = "ETE",
	.open = ete_open,
	.start = coresight_etm4_start,
	.stop = coresight_etm4_stop,
	.close = coresight_etm4_close,
	.read = ete_read,
	.write = ete_write,
};

#endif
