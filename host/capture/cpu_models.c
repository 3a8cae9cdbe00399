#include "capture/capture.h"

#include <ctype.h>

#include "base/util.h"

/* clang-format off */
#define ETM3(profile, idr, ccer) \
	&etm3_protocol, profile, { [REG_ETMIDR] = (idr), [REG_ETMCCER] = (ccer) }
#define PTM(idr, ccer) &ptm_protocol, PROFILE_A, { [REG_ETMIDR] = (idr), [REG_ETMCCER] = (ccer) }
#define ETM4(profile, idr0, idr1, idr2, idr8) &etm4_protocol, profile, \
	{ [REG_TRCIDR0] = (idr0), [REG_TRCIDR1] = (idr1), [REG_TRCIDR2] = (idr2), [REG_TRCIDR8] = (idr8) }
#define ETE &ete_protocol, PROFILE_A, { 0 }
/* clang-format on */
#define ETM4_0_A ETM4(PROFILE_A, 0x28000ea1, 0x4100f400, 0x00000488, 0)
#define ETM4_2_A ETM4(PROFILE_A, 0x28000ea1, 0x4100f422, 0x20001088, 0)
#define ETM4_5_M ETM4(PROFILE_M, 0x280006e1, 0x4100f454, 0x00000004, 0)

/* docs/captures.md says which of these were read from a chip, and which copy a related model. */
const struct cpu_model cpu_models[] = {
	{ "Cortex-M3", ETM3(PROFILE_M, 0x4114f242, 0x00018800) },
	{ "Cortex-M4", ETM3(PROFILE_M, 0x4114f250, 0x18541800) },
	{ "Cortex-M23", ETM3(PROFILE_M, 0x4114f250, 0x18541800) },
	{ "Cortex-M7", ETM4(PROFILE_M, 0x080006e1, 0x4100f401, 0x00000004, 1) },
	{ "Cortex-M33", ETM4(PROFILE_M, 0x280006e1, 0x4100f421, 0x00000004, 0) },
	{ "Cortex-M55", ETM4_5_M },
	{ "Cortex-M85", ETM4_5_M },
	{ "Cortex-R4", ETM3(PROFILE_R, 0x4104f230, 0x000008a2) },
	{ "Cortex-R5", ETM3(PROFILE_R, 0x4104f230, 0x000009ba) },
	{ "Cortex-A5", ETM3(PROFILE_A, 0x410cf250, 0x344008f2) },
	{ "Cortex-A7", ETM3(PROFILE_A, 0x410cf250, 0x344008f2) },
	{ "Cortex-A8", ETM3(PROFILE_A, 0x410cf230, 0x000008a2) },
	{ "Cortex-A9", PTM(0x411cf301, 0x000008ea) },
	{ "Cortex-A15", PTM(0x411cf312, 0x34c01ac2) },
	{ "Cortex-A17", PTM(0x411cf312, 0x34c01ac2) },
	{ "Cortex-A35", ETM4_0_A },
	{ "Cortex-A53", ETM4_0_A },
	{ "Cortex-A57", ETM4_0_A },
	{ "Cortex-A72", ETM4_0_A },
	{ "Cortex-A73", ETM4_0_A },
	{ "Cortex-A55", ETM4_2_A },
	{ "Cortex-A75", ETM4_2_A },
	{ "Cortex-A76", ETM4_2_A },
	{ "Cortex-A77", ETM4_2_A },
	{ "Cortex-A78", ETM4_2_A },
	{ "Neoverse-N1", ETM4_2_A },
	{ "Cortex-A510", ETE },
	{ "Cortex-A710", ETE },
	{ "Cortex-X2", ETE },
	{ "Neoverse-N2", ETE },
};

const size_t cpu_model_count = ARRAY_SIZE(cpu_models);

#define KEY_SIZE 32

/* "Cortex-M3" gives "m3". */
static const char *name_key(const char *name, char key[KEY_SIZE])
{
	size_t size = 0;

	for (; *name && size < KEY_SIZE - 1; name++)
		if (isalnum((uint8_t)*name))
			key[size++] = (char)tolower((uint8_t)*name);
	key[size] = '\0';
	return strncmp(key, "cortex", 6) ? key : key + 6;
}

const struct cpu_model *cpu_model_find(const char *name)
{
	char wanted[KEY_SIZE], known[KEY_SIZE];

	for (size_t i = 0; i < cpu_model_count; i++)
		if (!strcmp(name_key(name, wanted), name_key(cpu_models[i].name, known)))
			return &cpu_models[i];
	return NULL;
}

void cpu_model_describe(const struct cpu_model *model, struct trace_source *source)
{
	trace_source_init(source, model->protocol, model->profile);
	for (size_t reg = 0; reg < TRACE_REGISTER_COUNT; reg++)
		if (model->registers[reg])
			source->registers[reg] = model->registers[reg];
}

enum cpu_profile cpu_profile_of(const char *name)
{
	char buffer[KEY_SIZE];
	const char *key = name_key(name, buffer);

	if (!strncmp(key, "armv", 4))
		key += 4 + strspn(key + 4, "0123456789e");
	return *key == 'm' ? PROFILE_M : *key == 'r' ? PROFILE_R : PROFILE_A;
}
