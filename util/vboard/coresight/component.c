#include <stdarg.h>

#include "vboard/coresight/system.h"

#define CLAIM_TAGS     0xf
#define CLAIM_DEBUGGER BIT(0)
#define CLAIM_SOFTWARE BIT(1)
#define AUTH_TRACE     0xcc /* non-invasive debug, in both security states */
#define AUTH_INVASIVE  0x33
#define AUTH_DENIED    0xaa

static bool first_report(struct component *component, const char *format)
{
	struct coresight *system = component->system;

	if (component->faults)
		return false;
	for (size_t n = 0; n < system->reports.count; n++)
		if (system->reports.items[n].component == component &&
		    system->reports.items[n].format == format)
			return false;
	return array_push(&system->reports, (struct report){ component, format });
}

static void report(struct component *component, const char *kind, const char *format,
		   va_list arguments)
{
	char text[DIAG_MESSAGE_SIZE];

	vsnprintf(text, sizeof(text), format, arguments);
	diag_note(component->system->diag, "%s: %s: %s", kind, component->spec->name, text);
}

void diagnose(struct component *component, const char *format, ...)
{
	va_list arguments;

	if (!first_report(component, format))
		return;
	component->system->diagnoses++;
	va_start(arguments, format);
	report(component, "diagnosis", format, arguments);
	va_end(arguments);
}

void advise(struct component *component, const char *format, ...)
{
	va_list arguments;

	if (!first_report(component, format))
		return;
	va_start(arguments, format);
	report(component, "advice", format, arguments);
	va_end(arguments);
}

void component_reset(struct component *component)
{
	const struct component_type *type = component->spec->type;

	memset(component + 1, 0, type->size - sizeof(*component));
	component->locked = !component->spec->has_no_lock;
	component->claim = (component->faults & FAULT_CLAIMED ? CLAIM_DEBUGGER : 0) |
			   (component->faults & FAULT_STALE_CLAIM ? CLAIM_SOFTWARE : 0);
	if (type->reset)
		type->reset(component);
}

static uint32_t read_identity(const struct component_spec *spec, uint32_t offset)
{
	uint32_t peripheral = 0xbb000 | spec->part;
	uint32_t class = spec->type->devtype ? 0xb105900d : 0xb105100d;

	if (offset >= CS_CIDR0)
		return class >> 2 * (offset - CS_CIDR0) & 0xff;
	if (offset >= CS_PIDR0)
		return peripheral >> 2 * (offset - CS_PIDR0) & 0xff;
	return offset == CS_PIDR4 ? 4 : 0;
}

static uint32_t read_devtype(const struct component_spec *spec)
{
	/* A TMC that is built as an ETF is a link too. */
	return spec->type == &tmc_type && spec->outputs[0].name ? 0x32 : spec->type->devtype;
}

uint32_t component_read(struct component *component, uint32_t offset)
{
	const struct component_spec *spec = component->spec;

	if (offset < CS_ITCTRL)
		return spec->type->read(component, offset);
	if (!spec->type->devtype)
		return read_identity(spec, offset);
	switch (offset) {
	case CS_CLAIMSET:
		return CLAIM_TAGS;
	case CS_CLAIMCLR:
		return component->claim;
	case CS_LSR:
		return spec->has_no_lock ? 0 : component->locked << 1 | 1;
	case CS_AUTHSTATUS:
		if (component->faults & FAULT_DENIED)
			return AUTH_DENIED;
		return spec->type->role == ROLE_SOURCE ? AUTH_TRACE : AUTH_INVASIVE;
	case CS_DEVARCH:
		return spec->devarch;
	case CS_DEVID:
		return spec->devid;
	case CS_DEVTYPE:
		return read_devtype(spec);
	default:
		return read_identity(spec, offset);
	}
}

void component_write(struct component *component, uint32_t offset, uint32_t value)
{
	if (component->faults & FAULT_UNCLOCKED)
		return;
	if (offset < CS_ITCTRL && component->spec->type->write)
		component->spec->type->write(component, offset, value);
	else if (offset == CS_CLAIMSET)
		component->claim |= value & CLAIM_TAGS;
	else if (offset == CS_CLAIMCLR)
		component->claim &= ~value;
	else if (offset == CS_ITCTRL && value & 1)
		diagnose(component,
			 "ITCTRL selects integration test mode, which is not for tracing");
}

bool component_gate_is_open(const struct component *component, const struct clock_gate *gate)
{
	const struct coresight *system = component->system;

	return !gate ||
	       (system->read_board(system->board, gate->address) & gate->mask) == gate->value;
}

static bool responds(struct component *component)
{
	const struct component_spec *spec = component->spec;

	if (component->faults & FAULT_ABSENT)
		return false;
	if (!component_gate_is_open(component, spec->clock))
		diagnose(component, "used with its clock off (%s); silicon may hang here",
			 spec->clock->name);
	else if (!component_gate_is_open(component, spec->out_of_reset))
		diagnose(component, "used while %s holds it in reset", spec->out_of_reset->name);
	else
		return true;
	return false;
}

uint32_t component_bus_read(struct component *component, uint32_t offset)
{
	return responds(component) ? component_read(component, offset) : 0;
}

void component_bus_write(struct component *component, uint32_t offset, uint32_t value)
{
	if (!responds(component))
		return;
	if (offset == CS_LAR)
		component->locked = !component->spec->has_no_lock &&
				    (value != CS_KEY || component->faults & FAULT_LOCKED);
	else if (component->locked)
		diagnose(component,
			 "a write to offset 0x%03x is dropped: LAR has not been unlocked", offset);
	else
		component_write(component, offset, value);
}

void component_send(struct component *component, unsigned int output, const struct transfer *data)
{
	struct component *target = component->outputs[output];

	if (target && !((component->faults | target->faults) & FAULT_SILENT) && responds(target))
		target->spec->type->receive(target, component->spec->outputs[output].port, data);
}
