/* A cross trigger interface. Only software pulses that trigger the sinks are modelled. */
#include "vboard/coresight/component.h"

#define CTICONTROL   0x000
#define CTIAPPSET    0x014
#define CTIAPPPULSE  0x01c
#define CTIOUTEN(n)  (0x0a0 + 4 * (n))
#define CTIGATE      0x140
#define ALL_CHANNELS 0xf

struct cti {
	struct component component;
	uint32_t regs[CTIGATE / 4 + 1];
};

static void cti_reset(struct component *component)
{
	((struct cti *)component)->regs[CTIGATE / 4] = ALL_CHANNELS;
}

static uint32_t cti_read(struct component *component, uint32_t offset)
{
	return offset <= CTIGATE ? ((struct cti *)component)->regs[offset / 4] : 0;
}

static void pulse(struct component *component, uint32_t channels)
{
	if (!(cti_read(component, CTICONTROL) & 1)) {
		diagnose(component, "a pulse is dropped: CTICONTROL is 0");
		return;
	}
	if (component->faults & FAULT_SILENT)
		return;
	for (unsigned int n = 0; n < OUTPUTS_MAX && component->outputs[n]; n++)
		if (cti_read(component, CTIOUTEN(component->spec->outputs[n].port)) & channels)
			component->outputs[n]->spec->type->trigger(component->outputs[n]);
}

static void cti_write(struct component *component, uint32_t offset, uint32_t value)
{
	if (offset == CTIAPPPULSE || offset == CTIAPPSET)
		pulse(component, value);
	else if (offset <= CTIGATE)
		((struct cti *)component)->regs[offset / 4] = value & ALL_CHANNELS;
}

const struct component_type cti_type = {
	.size = sizeof(struct cti),
	.devtype = 0x14,
	.reset = cti_reset,
	.read = cti_read,
	.write = cti_write,
};
