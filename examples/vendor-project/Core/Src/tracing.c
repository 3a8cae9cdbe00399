/* All that this project adds for fwtrace. This file is not instrumented. */
#include "coresight.h"
#include "fwtrace.h"
#include "fwtrace_port.h"
#include "main.h"

/* The function tracer's whole port, for the ring on a Cortex-M. */
void fwtrace_port_write(const char *bytes, size_t size)
{
	USART3_Transmit(bytes, size);
}

/* The path from the STM32H743's trace unit to its buffer. */
static const struct coresight_clock clocks[] = {
	{ "DEMCR", 0xe000edfc, 1u << 24, 1u << 24, CORESIGHT_CLOCK_SET },
	{ "DBGMCU_CR", 0x5c001004, 0x700007, 0x700007, CORESIGHT_CLOCK_SET },
};

static const struct coresight_unit links[] = { { &coresight_funnel, 0x5c013000, 1u << 0 } };

static const struct coresight_path path = {
	.core = "cortex-m7",
	.secure = true,
	CORESIGHT_CLOCKS(clocks),
	.source = { .driver = &coresight_etm4, .base = 0xe0041000 },
	CORESIGHT_LINKS(links),
	.sink = { .driver = &coresight_etf, .base = 0x5c014000 },
};

static void write_line(void *ctx, const char *bytes, size_t size)
{
	(void)ctx;
	USART3_Transmit(bytes, size);
}

static struct coresight session = { .path = &path, .write = write_line };

void Tracing_StartInstructions(void)
{
	if (coresight_start(&session))
		coresight_print_failure(&session);
}

void Tracing_DumpInstructions(void)
{
	fwtrace_pause();
	if (coresight_dump(&session, CORESIGHT_CAUSE_REQUEST))
		coresight_print_failure(&session);
	fwtrace_resume();
}
