/* All that this project adds for fwtrace. This file is not instrumented. */
#include "coresight.h"
#include "coresight_chips.h"
#include "fwtrace.h"
#include "fwtrace_port.h"
#include "main.h"

/* The function tracer's whole port, for the ring on a Cortex-M. */
void fwtrace_port_write(const char *bytes, size_t size)
{
	USART3_Transmit(bytes, size);
}

static const struct coresight_path path = CORESIGHT_PATH_STM32H7;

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
