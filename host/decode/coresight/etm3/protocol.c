/* ETMv3's row in the table of protocols, and the exception numbers that it shares with PTM. */
#include "decode/coresight/etm3/etm3.h"

_Static_assert(sizeof(struct etm3_state) <= PROTOCOL_STATE_MAX, "the state fits");

static const struct exception_type a_and_r_exceptions[NAMED_EXCEPTIONS] = {
	[0] = { "No Exception", EXCEPTION_OTHER },
	[1] = { "Debug Halt", EXCEPTION_DEBUG_HALT },
	[2] = { "SMC", EXCEPTION_CALL },
	[3] = { "Hyp", EXCEPTION_CALL },
	[4] = { "Async Data Abort", EXCEPTION_FAULT },
	[5] = { "Jazelle", EXCEPTION_OTHER },
	[8] = { "PE Reset", EXCEPTION_RESET },
	[9] = { "Undefined Instr", EXCEPTION_FAULT },
	[10] = { "SVC", EXCEPTION_CALL },
	[11] = { "Prefetch Abort", EXCEPTION_FAULT },
	[12] = { "Data Fault", EXCEPTION_FAULT },
	[13] = { "Generic", EXCEPTION_OTHER },
	[14] = { "IRQ", EXCEPTION_INTERRUPT },
	[15] = { "FIQ", EXCEPTION_INTERRUPT },
};

static const struct exception_type m_exceptions[NAMED_EXCEPTIONS] = {
	[0] = { "No Exception", EXCEPTION_OTHER },  [9] = { "usage Fault", EXCEPTION_FAULT },
	[10] = { "NMI", EXCEPTION_INTERRUPT },      [11] = { "SVC", EXCEPTION_CALL },
	[12] = { "DebugMonitor", EXCEPTION_OTHER }, [13] = { "Mem Manage", EXCEPTION_FAULT },
	[14] = { "PendSV", EXCEPTION_INTERRUPT },   [15] = { "SysTick", EXCEPTION_INTERRUPT },
	[17] = { "PE Reset", EXCEPTION_RESET },     [19] = { "HardFault", EXCEPTION_FAULT },
	[21] = { "BusFault", EXCEPTION_FAULT },
};

/* Numbers 1 to 7 are IRQ1 to IRQ7, 8 is IRQ0, and IRQ8 onwards start at 24. */
static int m_interrupt(unsigned int number)
{
	if (number >= 24)
		return number - 16;
	return number >= 1 && number <= 8 ? (int)number % 8 : -1;
}

const struct exception_numbers etm3_exceptions = { a_and_r_exceptions, m_exceptions, m_interrupt };

unsigned int etm3_minor_version(const struct trace_source *source)
{
	return ETMIDR_MINOR(source->registers[REG_ETMIDR]);
}

const struct trace_protocol etm3_protocol = {
	ETM3_FAMILY,
	.name = "etm3",
	.title = "ETMV3",
	.defaults = { [REG_ETMIDR] = 0x410cf250, [REG_ETMCCER] = 0x344008f2 },   /* Cortex-A7 */
	.m_defaults = { [REG_ETMIDR] = 0x4114f250, [REG_ETMCCER] = 0x18541800 }, /* Cortex-M4 */
	.snapshot.pattern = "ETM*(v)3*",
	.snapshot.type = "ETM3",
	.parse = etm3_parse,
	.one_byte = { 0x81, 0x80, 0 }, /* P-headers */
	.format = etm3_format,
	.state_size = sizeof(struct etm3_state),
	.follow = etm3_follow,
	.flush = etm3_flush,
	.fast_path = etm3_fast_path,
};
