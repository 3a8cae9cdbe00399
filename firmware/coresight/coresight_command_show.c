/* The monitor's commands that only show state. */
#include "coresight_commands.h"
#include "coresight_driver.h"
#include "coresight_text.h"

/* Prints the eight lines of the OMAP3 kernel driver, with its labels for every kind of unit. */
int coresight_command_info(struct coresight_monitor *monitor, int count, char *const *words)
{
	struct coresight *cs = monitor->session;
	struct coresight_info info;

	(void)count;
	(void)words;
	if (coresight_info(cs, &info))
		return cs->failure.error;
	coresight_print(cs, "Trace buffer len: %u\n", (uint32_t)(info.level + 3) / 4);
	coresight_print(cs, "Comparator pairs: %u\n", cs->source.address_pairs);
	coresight_print(cs, "ETBR_WRITEADDR:\t%x\n", info.write_pointer);
	coresight_print(cs, "ETBR_READADDR:\t%x\n", info.read_pointer);
	coresight_print(cs, "ETBR_STATUS:\t%x\n", info.sink_status);
	coresight_print(cs, "ETBR_FORMATTERCTRL:\t%x\n", info.formatter_control);
	coresight_print(cs, "ETMR_CTRL:\t%x\n", info.source_control);
	coresight_print(cs, "ETMR_STATUS:\t%x\n", info.source_status);
	return 0;
}

static const char *if_supported(const struct coresight *cs, uint32_t flag, const char *text)
{
	return cs->source.abilities & flag ? text : "";
}

int coresight_command_status(struct coresight_monitor *monitor, int count, char *const *words)
{
	static const char *const states[] = { "idle", "running", "stopped", "busy" };
	struct coresight *cs = monitor->session;
	const struct coresight_source *source = &cs->source;
	bool has_capture = cs->state != CORESIGHT_IDLE;
	struct coresight_info info;

	(void)count;
	(void)words;
	if (coresight_info(cs, &info))
		return cs->failure.error;
	coresight_print(cs, "state: %s\n", states[cs->state]);
	coresight_print(cs, "source: %s, %u address pairs, %u full counters, %u selector pairs\n",
			coresight_protocol_name(source->protocol), source->address_pairs,
			source->counters, source->selector_pairs);
	coresight_print(cs, "supports:%s%s%s%s\n",
			if_supported(cs, CORESIGHT_CYCLE_ACCURATE, " cycle_accurate"),
			if_supported(cs, CORESIGHT_TIMESTAMPS, " timestamps"),
			if_supported(cs, CORESIGHT_BRANCH_BROADCAST, " branch_broadcast"),
			if_supported(cs, CORESIGHT_RETURN_STACK, " return_stack"));
	coresight_print(cs, "sink: %s, %u of %u bytes%s%s\n", cs->path->sink.driver->name,
			(uint32_t)info.level, (uint32_t)cs->capture.capacity,
			has_capture && cs->capture.wrapped ? ", wrapped" : "",
			has_capture && cs->capture.filled ? ", full" : "");
	if (has_capture)
		coresight_print(cs, "sync: every %u bytes\n", source->sync_period);
	return 0;
}

static void print_component(void *ctx, const struct coresight_component *component)
{
	char part[4];

	*fwtrace_put_hex(part, component->part, 3) = '\0';
	for (unsigned int n = 0; n < component->depth; n++)
		coresight_print(ctx, "  ");
	coresight_print(ctx, "%s, part 0x%s\n", component->kind, part);
}

/* Prints an address before it is accessed. If the bus hangs, the last one shown is the cause. */
static void print_address(struct coresight *cs, const char *what, uintptr_t address)
{
	if (coresight_same_text(what, "component"))
		coresight_print(cs, "%p ", address);
}

int coresight_command_discover(struct coresight_monitor *monitor, int count, char *const *words)
{
	struct coresight *cs = monitor->session;
	void (*announce)(struct coresight *, const char *, uintptr_t) = cs->announce;
	int error;

	(void)count;
	(void)words;
	cs->announce = print_address;
	error = coresight_discover(cs, print_component, cs);
	cs->announce = announce;
	return error;
}
