/* The trace units that a perf.data file describes: versions 0 to 2 of the cs_etm header. */
#include <stdio.h>

#include "capture/perf/perf.h"

#define HEADER_WORDS       3
#define HEADER_VERSION_MAX 2
/* Set in a trace ID register if the real ID comes later, in an AUX_OUTPUT_HW_ID record. */
#define ID_COMES_LATER (1u << 31)

#define ETMIDR_MAJOR(idr) ((idr) >> 8 & 0xf)
#define MAJOR_PTM         3
#define DEVARCH_ID(arch)  ((arch)&0xffff)
#define DEVARCH_ETE       0x5a13

static const enum trace_register etm3_registers[] = { REG_ETMCR, REG_ETMTRACEIDR, REG_ETMCCER,
						      REG_ETMIDR };
static const enum trace_register etm4_registers[] = {
	REG_TRCCONFIGR, REG_TRCTRACEIDR, REG_TRCIDR0,       REG_TRCIDR1,
	REG_TRCIDR2,    REG_TRCIDR8,     REG_TRCAUTHSTATUS, REG_TRCDEVARCH,
};

static const struct unit_format {
	uint64_t magic;
	const struct trace_protocol *protocol;
	const enum trace_register *registers;
	size_t register_count;
} formats[] = {
	{ 0x3030303030303030, &etm3_protocol, etm3_registers, ARRAY_SIZE(etm3_registers) },
	{ 0x4040404040404040, &etm4_protocol, etm4_registers, ARRAY_SIZE(etm4_registers) - 1 },
	{ 0x5050505050505050, &ete_protocol, etm4_registers, ARRAY_SIZE(etm4_registers) },
};

static const struct unit_format *format_of(uint64_t magic)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].magic == magic)
			return &formats[i];
	return NULL;
}

static struct perf_unit describe(const struct unit_format *format, uint32_t cpu,
				 const uint8_t *values)
{
	struct perf_unit unit = { .cpu = cpu, .tid = PERF_NO_TASK };
	struct trace_source *source = &unit.source;
	uint32_t id = read_le32(values + 8);

	source->protocol = format->protocol;
	for (size_t i = 0; i < format->register_count; i++)
		source->registers[format->registers[i]] = read_le32(values + 8 * i);
	if (source->protocol == &etm3_protocol &&
	    ETMIDR_MAJOR(source->registers[REG_ETMIDR]) == MAJOR_PTM)
		source->protocol = &ptm_protocol;
	/* simpleperf writes ETE's block for any unit that has the register. */
	if (source->protocol == &ete_protocol &&
	    DEVARCH_ID(source->registers[REG_TRCDEVARCH]) != DEVARCH_ETE)
		source->protocol = &etm4_protocol;
	source->id = id % TRACE_ID_COUNT;
	unit.has_id = !(id & ID_COMES_LATER);
	snprintf(source->name, sizeof(source->name), "cpu%u", cpu);
	return unit;
}

const char *perf_units_parse(struct perf_units *units, const uint8_t *bytes, size_t size)
{
	size_t words = size / 8, at = HEADER_WORDS;

	if (words < HEADER_WORDS)
		return "is cut off";

	uint64_t version = read_le64(bytes);
	uint32_t count = read_le32(bytes + 8);
	/* The magic number, the CPU and, from version 1, how many values follow. */
	size_t head_words = version ? 3 : 2;

	if (version > HEADER_VERSION_MAX)
		return "is of a version after 2";
	units->list.count = 0;
	while (count--) {
		if (words - at < head_words)
			return "is cut off";

		const uint8_t *block = bytes + 8 * at;
		const struct unit_format *format = format_of(read_le64(block));

		if (!format)
			return "names an unknown kind of unit";

		uint64_t values = version ? read_le64(block + 16) : format->register_count;

		if (values < format->register_count || values > words - at - head_words)
			return "is cut off";
		if (!array_push(&units->list,
				describe(format, read_le32(block + 8), block + 8 * head_words)))
			return "does not fit in memory";
		at += head_words + values;
	}
	return NULL;
}

struct perf_unit *perf_units_find(const struct perf_units *units, uint32_t cpu)
{
	for (size_t i = 0; i < units->list.count; i++)
		if (units->list.items[i].cpu == cpu)
			return &units->list.items[i];
	return NULL;
}
