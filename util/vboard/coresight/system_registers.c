/* How MRS and MSR reach an ETE and its TRBE. */
#include "vboard/coresight/etm4.h"

#define TRFCR_EL1  SYSREG(3, 0, 1, 2, 1)
#define OSLAR_EL1  SYSREG(2, 0, 1, 0, 4)
#define OSLSR_EL1  SYSREG(2, 0, 1, 1, 4)
#define TRBE_BASE  SYSREG(3, 0, 9, 11, 0)
#define TRBIDR_EL1 SYSREG(3, 0, 9, 11, 7)
#define ETE_BASE   SYSREG(2, 1, 0, 0, 0)

static struct component *find_present(const struct coresight *system, const char *name)
{
	struct component *component = coresight_find(system, name);

	return component && !component->spec->base && !(component->faults & FAULT_ABSENT) ?
		       component :
		       NULL;
}

uint64_t coresight_debug_features(const struct coresight *system)
{
	return (find_present(system, "source") ? UINT64_C(1) << 4 | UINT64_C(1) << 40 : 0) |
	       (find_present(system, "trbe") ? UINT64_C(1) << 44 : 0);
}

static void access_offset(struct component *component, uint32_t offset, bool wide, bool write,
			  uint64_t *value)
{
	if (!write) {
		*value = component_read(component, offset);
		if (wide)
			*value |= (uint64_t)component_read(component, offset + 4) << 32;
		return;
	}
	if (wide)
		component_write(component, offset + 4, (uint32_t)(*value >> 32));
	component_write(component, offset, (uint32_t)*value);
}

static bool access_ete(struct etm4 *ete, unsigned int name, bool write, uint64_t *value)
{
	unsigned int index = field(name, 9, 7) << 7 | field(name, 2, 0) << 4 | field(name, 6, 3);

	if (name >> 10 == ETE_BASE >> 10)
		access_offset(&ete->source.component, index * 4,
			      index >= TRCACVR(0) && index < TRCCIDCCTLR(0), write, value);
	else if (name == TRFCR_EL1 && write)
		ete->trfcr = *value;
	else if (name == TRFCR_EL1)
		*value = ete->trfcr;
	else if (name == OSLAR_EL1 && write)
		etm4_set_os_lock(ete, *value & 1);
	else if (name == OSLSR_EL1 && !write)
		*value = BIT(3) | ete->os_locked << 1;
	else
		return false;
	return true;
}

bool coresight_system_register(struct coresight *system, unsigned int name, bool write,
			       uint64_t *value)
{
	bool is_trbe = (name & ~7u) == TRBE_BASE;
	struct component *component = find_present(system, is_trbe ? "trbe" : "source");

	if (!component)
		return false;
	/* No code runs at EL3 here, so a trap to it shows as an undefined instruction. */
	if (component->faults & FAULT_TRAPPED && name != TRBIDR_EL1)
		return false;
	if (!is_trbe)
		return access_ete((struct etm4 *)component, name, write, value);
	access_offset(component, 8 * (name & 7), true, write, value);
	return true;
}
