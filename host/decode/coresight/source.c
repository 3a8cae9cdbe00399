#include "decode/coresight/source.h"

#include <strings.h>

#include "base/util.h"

const struct trace_protocol *const trace_protocols[] = { &etm3_protocol, &ptm_protocol,
							 &etm4_protocol, &ete_protocol,
							 &itm_protocol,  NULL };

static const char *const register_names[TRACE_REGISTER_COUNT] = {
	"ETMCR",     "ETMIDR",    "ETMCCER",   "ETMTRACEIDR",   "TRCCONFIGR", "TRCTRACEIDR",
	"TRCIDR0",   "TRCIDR1",   "TRCIDR2",   "TRCIDR8",       "TRCIDR9",    "TRCIDR10",
	"TRCIDR11",  "TRCIDR12",  "TRCIDR13",  "TRCAUTHSTATUS", "TRCDEVARCH", "ITMTCR",
	"DWT_COMP0", "DWT_COMP1", "DWT_COMP2", "DWT_COMP3",
};

_Static_assert(TRACE_REGISTER_COUNT <= 32, "a protocol lists its registers in 32 bits");

const struct trace_protocol *trace_protocol_find(const char *name)
{
	const struct trace_protocol *const *row = trace_protocols;

	while (*row && strcasecmp(name, (*row)->name) != 0)
		row++;
	return *row;
}

const char *trace_protocol_name(const struct trace_protocol *protocol)
{
	return protocol ? protocol->name : "other";
}

bool trace_register_applies(enum trace_register reg, const struct trace_protocol *protocol)
{
	return protocol && (protocol->registers >> reg & 1);
}

const char *trace_register_name(enum trace_register reg)
{
	return register_names[reg];
}

void trace_source_init(struct trace_source *source, const struct trace_protocol *protocol,
		       enum cpu_profile profile)
{
	*source = (struct trace_source){ .protocol = protocol,
					 .profile = profile,
					 .id = TRACE_ID_ANY };
	for (size_t reg = 0; protocol && reg < TRACE_REGISTER_COUNT; reg++) {
		bool differs = profile == PROFILE_M && protocol->m_defaults[reg];

		source->registers[reg] =
			differs ? protocol->m_defaults[reg] : protocol->defaults[reg];
	}
}

bool trace_source_set(struct trace_source *source, const char *name, uint32_t value)
{
	const struct trace_protocol *protocol = source->protocol;

	for (enum trace_register reg = 0; reg < TRACE_REGISTER_COUNT; reg++) {
		bool applies = trace_register_applies(reg, protocol) ||
			       (source->may_be_itm && trace_register_applies(reg, &itm_protocol));

		if (!applies || strcasecmp(name, register_names[reg]))
			continue;
		source->registers[reg] = value;

		uint8_t id = (value >> protocol->id_shift) % TRACE_ID_COUNT;

		/* A register with other fields may have been given for those alone. */
		if (reg == protocol->id_register && (id || !protocol->id_shift))
			source->id = id;
		return true;
	}
	return false;
}

bool trace_source_has_instructions(const struct trace_source *source)
{
	return source->protocol && source->protocol->traces_instructions;
}

bool trace_source_counts_cycles(const struct trace_source *source)
{
	return source->registers[source->protocol->config_register] &
	       source->protocol->config_cycles;
}

bool trace_source_has_timestamps(const struct trace_source *source)
{
	return source->registers[source->protocol->config_register] &
	       source->protocol->config_timestamps;
}

static const char *const framing_names[] = { "auto", "none", "memory", "tpiu" };

const char *framing_name(enum framing framing)
{
	return framing_names[framing];
}

bool framing_parse(const char *name, enum framing *framing)
{
	for (size_t i = 0; i < ARRAY_SIZE(framing_names); i++) {
		if (!strcasecmp(name, framing_names[i])) {
			*framing = i;
			return true;
		}
	}
	return false;
}
