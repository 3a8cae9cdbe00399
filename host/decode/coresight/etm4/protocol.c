/* The rows of ETMv4 and ETE in the table of protocols, and their exception numbers. */
#include "decode/coresight/etm4/etm4.h"

_Static_assert(sizeof(struct etm4_state) <= PROTOCOL_STATE_MAX, "the state fits");

static const struct exception_type a_and_r_exceptions[NAMED_EXCEPTIONS] = {
	[0] = { "PE Reset", EXCEPTION_RESET },     [1] = { "Debug Halt", EXCEPTION_DEBUG_HALT },
	[2] = { "Call", EXCEPTION_CALL },          [3] = { "Trap", EXCEPTION_FAULT },
	[4] = { "System Error", EXCEPTION_FAULT }, [6] = { "Inst Debug", EXCEPTION_OTHER },
	[7] = { "Data Debug", EXCEPTION_OTHER },   [10] = { "Alignment", EXCEPTION_FAULT },
	[11] = { "Inst Fault", EXCEPTION_FAULT },  [12] = { "Data Fault", EXCEPTION_FAULT },
	[14] = { "IRQ", EXCEPTION_INTERRUPT },     [15] = { "FIQ", EXCEPTION_INTERRUPT },
};

static const struct exception_type m_exceptions[NAMED_EXCEPTIONS] = {
	[1] = { "PE Reset", EXCEPTION_RESET },       [2] = { "NMI", EXCEPTION_INTERRUPT },
	[3] = { "HardFault", EXCEPTION_FAULT },      [4] = { "MemManage", EXCEPTION_FAULT },
	[5] = { "BusFault", EXCEPTION_FAULT },       [6] = { "UsageFault", EXCEPTION_FAULT },
	[7] = { "SecureFault", EXCEPTION_FAULT },    [11] = { "SVC", EXCEPTION_CALL },
	[12] = { "DebugMonitor", EXCEPTION_OTHER },  [14] = { "PendSV", EXCEPTION_INTERRUPT },
	[15] = { "SysTick", EXCEPTION_INTERRUPT },   [24] = { "DebugHalt", EXCEPTION_DEBUG_HALT },
	[25] = { "LazyFP Push", EXCEPTION_LAZY_FP }, [26] = { "Lockup", EXCEPTION_FAULT },
};

/* Numbers 16 to 23 are IRQ0 to IRQ7, and IRQ8 onwards start at 0x208. */
static int m_interrupt(unsigned int number)
{
	if (number >= 0x208 && number <= 0x3ef)
		return number - 0x200;
	return number >= 16 && number < 24 ? (int)number - 16 : -1;
}

static const struct exception_numbers exceptions = { a_and_r_exceptions, m_exceptions,
						     m_interrupt };

static unsigned int minor_version(const struct trace_source *source)
{
	return TRCIDR1_TRCARCHMIN(source->registers[REG_TRCIDR1]);
}

static void configure(struct walker *walker, const struct trace_source *source)
{
	walker->has_return_stack = source->registers[REG_TRCCONFIGR] & TRCCONFIGR_RS;
	walker->infers_exception_returns = source->protocol == &ete_protocol;
	if (source->registers[REG_TRCIDR2] & TRCIDR2_WFXMODE)
		walker->space.isa_options = ISA_WAITS_ARE_WAYPOINTS;
}

#define COMMON_REGISTERS                                                                    \
	(REG_BIT(TRCCONFIGR) | REG_BIT(TRCTRACEIDR) | REG_BIT(TRCIDR0) | REG_BIT(TRCIDR1) | \
	 REG_BIT(TRCIDR2) | REG_BIT(TRCIDR8) | REG_BIT(TRCAUTHSTATUS))

/* The members that are the same for ETMv4 and ETE. */
#define ETM4_FAMILY                                                                        \
	.armv8 = true, .id_register = REG_TRCTRACEIDR, .config_register = REG_TRCCONFIGR,  \
	.config_cycles = TRCCONFIGR_CCI, .config_timestamps = TRCCONFIGR_TS,               \
	.sync_zeros = ETM4_ASYNC_ZEROS, .warm_up_size = 256, .parse = etm4_parse,          \
	.one_byte = { ETM4_FIRST_ATOM, ETM4_FIRST_ATOM, 0 }, .format = etm4_format,        \
	.exceptions = &exceptions, .traces_instructions = true, .cycles_come_later = true, \
	.state_size = offsetof(struct etm4_state, queue), .configure = configure,          \
	.follow = etm4_follow, .flush = etm4_flush, .compact = etm4_compact,               \
	.fast_path = etm4_fast_path, .packet_of_atom = etm4_packet_of_atom

const struct trace_protocol etm4_protocol = {
	ETM4_FAMILY,
	.name = "etm4",
	.title = "ETMV4I",
	.registers = COMMON_REGISTERS | REG_BIT(TRCIDR9) | REG_BIT(TRCIDR10) | REG_BIT(TRCIDR11) |
		     REG_BIT(TRCIDR12) | REG_BIT(TRCIDR13),
	/* Cortex-A53 and Cortex-M33 */
	.defaults = { [REG_TRCCONFIGR] = 1,
		      [REG_TRCIDR0] = 0x28000ea1,
		      [REG_TRCIDR1] = 0x4100f400,
		      [REG_TRCIDR2] = 0x488 },
	.m_defaults = { [REG_TRCIDR0] = 0x280006e1, [REG_TRCIDR1] = 0x4100f421, [REG_TRCIDR2] = 4 },
	.snapshot = { .pattern = "ETM*(v)4*", .type = "ETM4", .minor_version = minor_version },
};

const struct trace_protocol ete_protocol = {
	ETM4_FAMILY,
	.name = "ete",
	.title = "ETE",
	.registers = COMMON_REGISTERS | REG_BIT(TRCDEVARCH),
	.defaults = { [REG_TRCCONFIGR] = 1,
		      [REG_TRCIDR0] = 0x28000ea1,
		      [REG_TRCIDR1] = 0x4100fff0,
		      [REG_TRCIDR2] = 0xc0001088,
		      [REG_TRCDEVARCH] = 0x47705a13 },
	.snapshot = { .pattern = "ETE*", .core_type = "ARM-AA64" },
};
