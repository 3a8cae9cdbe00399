#include "decode/coresight/source.h"

#include <strings.h>

#include "base/util.h"
#include "decode/coresight/registers.h"

static const char *const register_names[TRACE_REGISTER_COUNT] = {
	"ETMCR",    "ETMIDR",   "ETMCCER",  "ETMTRACEIDR",   "TRCCONFIGR", "TRCTRACEIDR",
	"TRCIDR0",  "TRCIDR1",  "TRCIDR2",  "TRCIDR8",       "TRCIDR9",    "TRCIDR10",
	"TRCIDR11", "TRCIDR12", "TRCIDR13", "TRCAUTHSTATUS", "TRCDEVARCH",
};

static const char *const protocol_names[] = { "other", "etm3", "ptm", "etm4", "ete" };

void trace_source_init(struct trace_source *source, enum trace_protocol protocol,
		       enum cpu_profile profile)
{
	uint32_t *registers = source->registers;
	bool m_profile = profile == PROFILE_M;

	*source = (struct trace_source){ .protocol = protocol,
					 .profile = profile,
					 .id = TRACE_ID_ANY };
	switch (protocol) {
	case PROTOCOL_ETM3: /* Cortex-M4 or Cortex-A7 */
		registers[REG_ETMIDR] = m_profile ? 0x4114f250 : 0x410cf250;
		registers[REG_ETMCCER] = m_profile ? 0x18541800 : 0x344008f2;
		break;
	case PROTOCOL_PTM: /* Cortex-A15 */
		registers[REG_ETMIDR] = 0x411cf312;
		registers[REG_ETMCCER] = 0x34c01ac2;
		break;
	case PROTOCOL_ETM4: /* Cortex-M33 or Cortex-A53 */
		registers[REG_TRCCONFIGR] = 1;
		registers[REG_TRCIDR0] = m_profile ? 0x280006e1 : 0x28000ea1;
		registers[REG_TRCIDR1] = m_profile ? 0x4100f421 : 0x4100f400;
		registers[REG_TRCIDR2] = m_profile ? 0x4 : 0x488;
		break;
	case PROTOCOL_ETE:
		registers[REG_TRCCONFIGR] = 1;
		registers[REG_TRCIDR0] = 0x28000ea1;
		registers[REG_TRCIDR1] = 0x4100fff0;
		registers[REG_TRCIDR2] = 0xc0001088;
		registers[REG_TRCDEVARCH] = 0x47705a13;
		break;
	case PROTOCOL_OTHER:
		break;
	}
}

bool trace_register_applies(enum trace_register reg, enum trace_protocol protocol)
{
	switch (protocol) {
	case PROTOCOL_ETM3:
	case PROTOCOL_PTM:
		return reg <= REG_ETMTRACEIDR;
	case PROTOCOL_ETM4:
		return reg >= REG_TRCCONFIGR && reg <= REG_TRCAUTHSTATUS;
	case PROTOCOL_ETE:
		return (reg >= REG_TRCCONFIGR && reg <= REG_TRCIDR8) || reg == REG_TRCAUTHSTATUS ||
		       reg == REG_TRCDEVARCH;
	default:
		return false;
	}
}

const char *trace_register_name(enum trace_register reg)
{
	return register_names[reg];
}

bool trace_source_set(struct trace_source *source, const char *name, uint32_t value)
{
	for (enum trace_register reg = 0; reg < TRACE_REGISTER_COUNT; reg++) {
		if (strcasecmp(name, register_names[reg]) ||
		    !trace_register_applies(reg, source->protocol))
			continue;
		source->registers[reg] = value;
		if (reg == REG_ETMTRACEIDR || reg == REG_TRCTRACEIDR)
			source->id = value % TRACE_ID_COUNT;
		return true;
	}
	return false;
}

const char *trace_protocol_name(enum trace_protocol protocol)
{
	return protocol_names[protocol];
}

bool trace_protocol_parse(const char *name, enum trace_protocol *protocol)
{
	for (size_t i = PROTOCOL_ETM3; i < ARRAY_SIZE(protocol_names); i++) {
		if (!strcasecmp(name, protocol_names[i])) {
			*protocol = i;
			return true;
		}
	}
	return false;
}

unsigned int trace_source_minor_version(const struct trace_source *source)
{
	if (source->protocol == PROTOCOL_ETE)
		return TRCDEVARCH_REVISION(source->registers[REG_TRCDEVARCH]);
	if (source->protocol == PROTOCOL_ETM4)
		return TRCIDR1_TRCARCHMIN(source->registers[REG_TRCIDR1]);
	return ETMIDR_MINOR(source->registers[REG_ETMIDR]);
}

bool trace_source_counts_cycles(const struct trace_source *source)
{
	return (source->registers[REG_ETMCR] & ETMCR_CYCLE_ACCURATE) ||
	       (source->registers[REG_TRCCONFIGR] & TRCCONFIGR_CCI);
}

bool trace_source_has_timestamps(const struct trace_source *source)
{
	return (source->registers[REG_ETMCR] & ETMCR_TIMESTAMPS) ||
	       (source->registers[REG_TRCCONFIGR] & TRCCONFIGR_TS);
}
