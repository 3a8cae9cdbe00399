/* The ITM's row in the table of protocols. */
#include "decode/coresight/itm/itm.h"

#define FIRST_INTERRUPT 16

/* The DWT numbers exceptions as the vector table does. */
static const struct exception_type m_exceptions[NAMED_EXCEPTIONS] = {
	[0] = { "Thread", EXCEPTION_OTHER },      [1] = { "Reset", EXCEPTION_RESET },
	[2] = { "NMI", EXCEPTION_INTERRUPT },     [3] = { "HardFault", EXCEPTION_FAULT },
	[4] = { "MemManage", EXCEPTION_FAULT },   [5] = { "BusFault", EXCEPTION_FAULT },
	[6] = { "UsageFault", EXCEPTION_FAULT },  [7] = { "SecureFault", EXCEPTION_FAULT },
	[11] = { "SVC", EXCEPTION_CALL },         [12] = { "DebugMonitor", EXCEPTION_OTHER },
	[14] = { "PendSV", EXCEPTION_INTERRUPT }, [15] = { "SysTick", EXCEPTION_INTERRUPT },
};

static int m_interrupt(unsigned int number)
{
	return number >= FIRST_INTERRUPT ? (int)number - FIRST_INTERRUPT : -1;
}

static const struct exception_numbers exceptions = { m_exceptions, m_exceptions, m_interrupt };

const struct trace_protocol itm_protocol = {
	.name = "itm",
	.title = "ITM",
	.registers = REG_BIT(ITMTCR) | REG_BIT(DWT_COMP0) | REG_BIT(DWT_COMP1) |
		     REG_BIT(DWT_COMP2) | REG_BIT(DWT_COMP3),
	.id_register = REG_ITMTCR,
	.id_shift = 16,
	.config_register = REG_ITMTCR,
	.snapshot.pattern = "ITM*",
	.parse = itm_parse,
	.keeps_bad_packets = true,
	.is_plausible = itm_packet_is_defined,
	.recognises = itm_recognise,
	.format = itm_format,
	.exceptions = &exceptions,
	.state_size = sizeof(struct itm_flow),
	.follow = itm_follow,
	.flush = itm_flush,
};
