#include "vboard/coresight/system.h"

#include <strings.h>

#include "vboard/coresight/source.h"

struct component *coresight_find(const struct coresight *system, const char *name)
{
	for (unsigned int n = 0; name && n < system->count; n++)
		if (!strcmp(system->components[n]->spec->name, name))
			return system->components[n];
	return NULL;
}

static int add_component(struct coresight *system, const struct component_spec *spec,
			 uint32_t ram_size)
{
	struct component *component = calloc(1, spec->type->size);

	if (!component)
		return diag_no_memory(system->diag);
	system->components[system->count++] = component;
	component->spec = spec;
	component->system = system;
	if (spec->type->role == ROLE_SOURCE)
		system->source = (struct source *)component;
	if (!spec->ram_size)
		return 0;
	component->ram_size = ram_size ? ram_size : spec->ram_size;
	component->ram = calloc(1, component->ram_size);
	return component->ram ? 0 : diag_no_memory(system->diag);
}

int coresight_build(struct coresight *system, const struct component_spec *specs, uint32_t ram_size)
{
	for (; specs->name; specs++) {
		int status = add_component(system, specs, ram_size);

		if (status < 0)
			return status;
	}
	for (unsigned int n = 0; n < system->count; n++) {
		struct component *component = system->components[n];

		for (unsigned int output = 0; output < OUTPUTS_MAX; output++)
			component->outputs[output] =
				coresight_find(system, component->spec->outputs[output].name);
	}
	system->dwt = coresight_find(system, "dwt");
	system->itm = coresight_find(system, "itm");
	system->swo = coresight_find(system, "swo");
	return 0;
}

void coresight_reset(struct coresight *system)
{
	for (unsigned int n = 0; n < system->count; n++)
		component_reset(system->components[n]);
}

void coresight_finish(struct coresight *system)
{
	source_stop(system->source);
	for (unsigned int n = 0; n < system->count; n++)
		if (system->components[n]->spec->type->finish)
			system->components[n]->spec->type->finish(system->components[n]);
}

void coresight_check_clock(struct coresight *system)
{
	const struct component *source = &system->source->component;

	if (!component_gate_is_open(source, source->spec->clock))
		source_stop(system->source);
}

void coresight_free(struct coresight *system)
{
	for (unsigned int n = 0; n < system->count; n++) {
		free(system->components[n]->ram);
		free(system->components[n]);
	}
	free(system->id_overrides.items);
	free(system->buffer.items);
	free(system->reports.items);
}

int coresight_override_id(struct coresight *system, const char *name, uint32_t value)
{
	for (const struct named_value *id = system->source->component.spec->ids; id->name; id++) {
		if (strcasecmp(id->name, name))
			continue;
		if (!array_push(&system->id_overrides, (struct named_value){ id->name, value }))
			return diag_no_memory(system->diag);
		return 0;
	}
	return diag_fail(system->diag, ERR_USAGE, "this board's trace unit has no ID register '%s'",
			 name);
}

uint32_t coresight_id(const struct component *source, const char *name)
{
	const struct coresight *system = source->system;

	for (size_t n = system->id_overrides.count; n--;)
		if (!strcmp(system->id_overrides.items[n].name, name))
			return system->id_overrides.items[n].value;
	for (const struct named_value *id = source->spec->ids; id->name; id++)
		if (!strcmp(id->name, name))
			return id->value;
	return 0;
}

void coresight_keep_buffer(struct coresight *system, const uint8_t *ram, size_t ram_size,
			   size_t start, size_t size)
{
	size_t first = MIN(size, ram_size - start);

	system->buffer.count = 0;
	if (!system->keep_buffer || !size)
		return;
	if (!array_reserve(&system->buffer, size))
		abort();
	memcpy(system->buffer.items, ram + start, first);
	memcpy(system->buffer.items + first, ram, size - first);
	system->buffer.count = size;
}
