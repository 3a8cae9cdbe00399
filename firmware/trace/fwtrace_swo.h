/*
 * Profiling through the SWO pin of a Cortex-M3 or later, with no instrumentation and no probe.
 * docs/firmware/swo.md describes the options. All of this needs privileged mode.
 *
 *   const char *problem = fwtrace_swo_start(&fwtrace_swo_stm32f4, SystemCoreClock);
 */
#pragma once

#include "fwtrace_compiler.h"
#include "fwtrace_config.h"

/* These options are set as fwtrace_config.h describes. They do not need FWTRACE. */
#if !defined(FWTRACE_SWO) && defined(CONFIG_TRACE_SWO)
#define FWTRACE_SWO CONFIG_TRACE_SWO
#elif !defined(FWTRACE_SWO)
#define FWTRACE_SWO 0
#endif

/* It must be within 3% of the pin's clock divided by a whole number. */
#if !defined(FWTRACE_SWO_BAUD) && defined(CONFIG_TRACE_SWO_BAUD)
#define FWTRACE_SWO_BAUD CONFIG_TRACE_SWO_BAUD
#elif !defined(FWTRACE_SWO_BAUD)
#define FWTRACE_SWO_BAUD 2000000
#endif

/* The pin's clock, if it is not the core's and not fixed by the chip. */
#if !defined(FWTRACE_SWO_CLOCK_HZ) && defined(CONFIG_TRACE_SWO_CLOCK_HZ)
#define FWTRACE_SWO_CLOCK_HZ CONFIG_TRACE_SWO_CLOCK_HZ
#elif !defined(FWTRACE_SWO_CLOCK_HZ)
#define FWTRACE_SWO_CLOCK_HZ 0
#endif

/* Leaves the pin to exceptions, watches and text. */
#if !defined(FWTRACE_SWO_NO_SAMPLES) && defined(CONFIG_TRACE_SWO_NO_SAMPLES)
#define FWTRACE_SWO_NO_SAMPLES CONFIG_TRACE_SWO_NO_SAMPLES
#elif !defined(FWTRACE_SWO_NO_SAMPLES)
#define FWTRACE_SWO_NO_SAMPLES 0
#endif

/* The sampling period in cycles, at most 16384. With 0, samples take half of the pin. */
#if !defined(FWTRACE_SWO_PERIOD) && defined(CONFIG_TRACE_SWO_PERIOD)
#define FWTRACE_SWO_PERIOD CONFIG_TRACE_SWO_PERIOD
#elif !defined(FWTRACE_SWO_PERIOD)
#define FWTRACE_SWO_PERIOD 0
#endif

/* Trace exceptions, with timestamps. */
#if !defined(FWTRACE_SWO_EXCEPTIONS) && defined(CONFIG_TRACE_SWO_EXCEPTIONS)
#define FWTRACE_SWO_EXCEPTIONS CONFIG_TRACE_SWO_EXCEPTIONS
#elif !defined(FWTRACE_SWO_EXCEPTIONS)
#define FWTRACE_SWO_EXCEPTIONS 0
#endif

FWTRACE_BEGIN_C

/* In the register at `address`, the bits of `mask` become `value`. */
struct fwtrace_swo_step {
	uint32_t address, mask, value;
};

struct fwtrace_swo_chip {
	const struct fwtrace_swo_step *steps; /* clocks and the pin, up to one with address 0 */
	uint32_t port;     /* the TPIU, or the SWO unit that the chip has in its place */
	uint32_t funnel;   /* between the ITM and the port, with the ITM at input 0; or 0 */
	uint32_t trace_hz; /* the port's clock; 0 if it is the core's */
};

/* For a chip that needs no steps, or whose firmware has taken them. */
extern const struct fwtrace_swo_chip fwtrace_swo_generic;
/* The F4's is also the F7's. The H72x's is for H72x, H73x, H7A3 and H7B3, which have no funnel. */
extern const struct fwtrace_swo_chip fwtrace_swo_stm32f1, fwtrace_swo_stm32f4, fwtrace_swo_stm32h7,
	fwtrace_swo_stm32h72x, fwtrace_swo_nrf52;

#if FWTRACE_SWO

/*
 * Programs the DWT, the ITM and the pin, and starts. Call it again after the clock has changed.
 * Returns NULL, or a sentence on what does not work.
 */
const char *fwtrace_swo_start(const struct fwtrace_swo_chip *chip, uint32_t core_hz);

/* Traces each value written to a variable of 1, 2 or 4 bytes. Returns as the above does. */
const char *fwtrace_swo_watch(const volatile void *variable, size_t size);

/* Tells the host the clock, the watched addresses and the build ID. The two above do it too. */
void fwtrace_swo_announce(void);

/* Ends samples, exception trace and watches, and lets the pin finish. Port 0 stays open. */
void fwtrace_swo_stop(void);

#else

#define fwtrace_swo_start(chip, core_hz)  fwtrace_swo_is_off()
#define fwtrace_swo_watch(variable, size) ((void)(variable), fwtrace_swo_is_off())
#define fwtrace_swo_announce()            ((void)0)
#define fwtrace_swo_stop()                ((void)0)

FWTRACE_INLINE const char *fwtrace_swo_is_off(void)
{
	return NULL;
}

#endif

/*
 * With FWTRACE_SWO or FWTRACE_ITM: writes text to stimulus port 0, and waits for the pin. The text
 * is dropped if the port is off, or if it stays busy for about a million polls.
 */
void fwtrace_itm_write(const char *bytes, size_t size);

FWTRACE_END_C
