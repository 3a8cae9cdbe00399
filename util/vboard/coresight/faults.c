/* The names of the faults that can be injected, and the default component of each. */
#include "vboard/coresight/system.h"

static const struct fault_name {
	const char *name;
	enum fault fault;
	const char *target;
} fault_names[] = {
	{ "absent", FAULT_ABSENT, "source" },
	{ "claimed", FAULT_CLAIMED, "source" },
	{ "clock-stuck", FAULT_CLOCK_STUCK, "all" },
	{ "denied", FAULT_DENIED, "source" },
	{ "flush-timeout", FAULT_FLUSH_TIMEOUT, "sink" },
	{ "in-reset", FAULT_IN_RESET, "all" },
	{ "locked", FAULT_LOCKED, "source" },
	{ "memory-error", FAULT_MEMORY_ERROR, "sink" },
	{ "never-drains", FAULT_NEVER_DRAINS, "source" },
	{ "never-idle", FAULT_NEVER_IDLE, "source" },
	{ "no-buffer", FAULT_ABSENT, "sink" },
	{ "no-counters", FAULT_NO_COUNTERS, "source" },
	{ "os-locked", FAULT_OS_LOCKED, "source" },
	{ "overflow", FAULT_OVERFLOW, "source" },
	{ "owned", FAULT_OWNED, "sink" },
	{ "powered-down", FAULT_POWERED_DOWN, "source" },
	{ "silent", FAULT_SILENT, "source" },
	{ "stale-claim", FAULT_STALE_CLAIM, "source" },
	{ "trapped", FAULT_TRAPPED, "all" },
	{ "unclocked", FAULT_UNCLOCKED, "source" },
};

static bool matches_target(const struct component_spec *spec, const char *name)
{
	return !strcmp(name, spec->name) || !strcmp(name, "all") ||
	       (spec->type->role == ROLE_SINK && !strcmp(name, "sink")) ||
	       (spec->type->role == ROLE_FUNNEL && !strcmp(name, "funnel"));
}

static void append_name(char *list, size_t size, const char *name)
{
	size_t used = strlen(list);

	snprintf(list + used, size - used, "%s%s", used ? ", " : "", name);
}

static int inject_into(struct coresight *system, enum fault fault, const char *target)
{
	char names[256] = "";
	bool found = false;

	for (unsigned int n = 0; n < system->count; n++) {
		struct component *component = system->components[n];

		append_name(names, sizeof(names), component->spec->name);
		if (matches_target(component->spec, target)) {
			component->faults |= fault;
			found = true;
		}
	}
	if (found)
		return 0;
	return diag_fail(system->diag, ERR_USAGE, "this board has no '%s'; its components are %s",
			 target, names);
}

int coresight_inject(struct coresight *system, const char *fault)
{
	const char *colon = strchrnul(fault, ':');
	size_t length = colon - fault;
	char names[256] = "";

	for (size_t n = 0; n < ARRAY_SIZE(fault_names); n++) {
		const struct fault_name *known = &fault_names[n];

		if (strlen(known->name) == length && !strncmp(known->name, fault, length))
			return inject_into(system, known->fault,
					   *colon ? colon + 1 : known->target);
		append_name(names, sizeof(names), known->name);
	}
	return diag_fail(system->diag, ERR_USAGE, "unknown fault '%.*s'; the faults are %s",
			 (int)length, fault, names);
}
