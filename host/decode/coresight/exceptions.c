#include "decode/coresight/exceptions.h"

#include <stdio.h>

#include "decode/coresight/parser.h"

#define NAMED_EXCEPTIONS 32

struct exception {
	const char *name;
	enum exception_kind kind;
};

static const struct exception etm3_a_and_r[NAMED_EXCEPTIONS] = {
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

static const struct exception etm3_m[NAMED_EXCEPTIONS] = {
	[0] = { "No Exception", EXCEPTION_OTHER },  [9] = { "usage Fault", EXCEPTION_FAULT },
	[10] = { "NMI", EXCEPTION_INTERRUPT },      [11] = { "SVC", EXCEPTION_CALL },
	[12] = { "DebugMonitor", EXCEPTION_OTHER }, [13] = { "Mem Manage", EXCEPTION_FAULT },
	[14] = { "PendSV", EXCEPTION_INTERRUPT },   [15] = { "SysTick", EXCEPTION_INTERRUPT },
	[17] = { "PE Reset", EXCEPTION_RESET },     [19] = { "HardFault", EXCEPTION_FAULT },
	[21] = { "BusFault", EXCEPTION_FAULT },
};

static const struct exception etm4_a_and_r[NAMED_EXCEPTIONS] = {
	[0] = { "PE Reset", EXCEPTION_RESET },     [1] = { "Debug Halt", EXCEPTION_DEBUG_HALT },
	[2] = { "Call", EXCEPTION_CALL },          [3] = { "Trap", EXCEPTION_FAULT },
	[4] = { "System Error", EXCEPTION_FAULT }, [6] = { "Inst Debug", EXCEPTION_OTHER },
	[7] = { "Data Debug", EXCEPTION_OTHER },   [10] = { "Alignment", EXCEPTION_FAULT },
	[11] = { "Inst Fault", EXCEPTION_FAULT },  [12] = { "Data Fault", EXCEPTION_FAULT },
	[14] = { "IRQ", EXCEPTION_INTERRUPT },     [15] = { "FIQ", EXCEPTION_INTERRUPT },
};

static const struct exception etm4_m[NAMED_EXCEPTIONS] = {
	[1] = { "PE Reset", EXCEPTION_RESET },       [2] = { "NMI", EXCEPTION_INTERRUPT },
	[3] = { "HardFault", EXCEPTION_FAULT },      [4] = { "MemManage", EXCEPTION_FAULT },
	[5] = { "BusFault", EXCEPTION_FAULT },       [6] = { "UsageFault", EXCEPTION_FAULT },
	[7] = { "SecureFault", EXCEPTION_FAULT },    [11] = { "SVC", EXCEPTION_CALL },
	[12] = { "DebugMonitor", EXCEPTION_OTHER },  [14] = { "PendSV", EXCEPTION_INTERRUPT },
	[15] = { "SysTick", EXCEPTION_INTERRUPT },   [24] = { "DebugHalt", EXCEPTION_DEBUG_HALT },
	[25] = { "LazyFP Push", EXCEPTION_LAZY_FP }, [26] = { "Lockup", EXCEPTION_FAULT },
};

/* The M profile's external interrupt, or -1. The first eight have numbers that fit one byte. */
static int interrupt_of(const struct trace_source *source, unsigned int number)
{
	if (source->profile != PROFILE_M)
		return -1;
	if (protocol_is_etm4(source->protocol)) {
		if (number >= 0x208 && number <= 0x3ef)
			return number - 0x200;
		return number >= 16 && number < 24 ? (int)number - 16 : -1;
	}
	if (number >= 24)
		return number - 16;
	return number >= 1 && number <= 8 ? (int)number % 8 : -1;
}

static struct exception look_up(const struct trace_source *source, unsigned int number)
{
	bool m_profile = source->profile == PROFILE_M;
	const struct exception *table = m_profile ? etm3_m : etm3_a_and_r;

	if (protocol_is_etm4(source->protocol))
		table = m_profile ? etm4_m : etm4_a_and_r;
	if (number < NAMED_EXCEPTIONS && table[number].name)
		return table[number];
	return (struct exception){ "Reserved", EXCEPTION_OTHER };
}

enum exception_kind exception_classify(const struct trace_source *source, unsigned int number)
{
	return interrupt_of(source, number) >= 0 ? EXCEPTION_INTERRUPT :
						   look_up(source, number).kind;
}

const char *exception_name(const struct trace_source *source, unsigned int number,
			   char name[EXCEPTION_NAME_MAX])
{
	int interrupt = interrupt_of(source, number);

	if (interrupt >= 0)
		snprintf(name, EXCEPTION_NAME_MAX, "IRQ%d", interrupt);
	else
		snprintf(name, EXCEPTION_NAME_MAX, "%s", look_up(source, number).name);
	return name;
}
