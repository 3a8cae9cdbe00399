/* The monitor's commands that change the options of the next start. */
#include "coresight_commands.h"
#include "coresight_driver.h"
#include "coresight_text.h"

static const struct {
	const char *name;
	uint32_t flag;
} switches[] = {
	{ "cycle_accurate", CORESIGHT_CYCLE_ACCURATE },
	{ "timestamps", CORESIGHT_TIMESTAMPS },
	{ "branch_broadcast", CORESIGHT_BRANCH_BROADCAST },
	{ "return_stack", CORESIGHT_RETURN_STACK },
	{ "stop_when_full", CORESIGHT_STOP_WHEN_FULL },
	{ "unformatted", CORESIGHT_UNFORMATTED },
};

static void set_flag(struct coresight_options *options, uint32_t flag, bool on)
{
	options->flags = on ? options->flags | flag : options->flags & ~flag;
}

static int show_mode(struct coresight *cs)
{
	uint32_t port_size = cs->options.port_size;
	struct coresight_info info;

	if (!(cs->options.flags & CORESIGHT_SET_PORT_SIZE)) {
		if (coresight_info(cs, &info))
			return cs->failure.error;
		if (cs->source.protocol == CORESIGHT_ETM3)
			port_size = CS_FIELD(info.source_control, 4, 3) |
				    CS_FIELD(info.source_control, 21, 1) << 3;
	}
	coresight_print(cs, "%u %u\n", cs->options.flags & CORESIGHT_CYCLE_ACCURATE ? 1 : 0,
			port_size);
	return 0;
}

int coresight_command_mode(struct coresight_monitor *monitor, int count, char *const *words)
{
	struct coresight_options *options = &monitor->session->options;
	uintptr_t cycle_accurate, port_size;

	if (!count)
		return show_mode(monitor->session);
	if (count != 2 || !coresight_parse_number(words[0], UINTPTR_MAX, &cycle_accurate) ||
	    !coresight_parse_number(words[1], UINTPTR_MAX, &port_size))
		return CORESIGHT_USAGE;
	set_flag(options, CORESIGHT_CYCLE_ACCURATE, cycle_accurate);
	options->flags |= CORESIGHT_SET_PORT_SIZE;
	options->port_size = port_size & 0xf;
	return 0;
}

static void show_options(struct coresight *cs)
{
	for (size_t n = 0; n < CORESIGHT_COUNT(switches); n++)
		coresight_print(cs, "%s %s\n", switches[n].name,
				cs->options.flags & switches[n].flag ? "1" : "0");
	coresight_print(cs, "context_id_size %u\ncycle_threshold %u\n", cs->options.context_id_size,
			cs->options.cycle_threshold);
}

static bool set_option(struct coresight_options *options, const char *name, uint32_t value)
{
	for (size_t n = 0; n < CORESIGHT_COUNT(switches); n++) {
		if (coresight_same_text(name, switches[n].name) && value <= 1) {
			set_flag(options, switches[n].flag, value);
			return true;
		}
	}
	if (coresight_same_text(name, "context_id_size") && value <= 4 && value != 3)
		options->context_id_size = value;
	else if (coresight_same_text(name, "cycle_threshold") && value <= 0xfff)
		options->cycle_threshold = value;
	else
		return false;
	return true;
}

int coresight_command_option(struct coresight_monitor *monitor, int count, char *const *words)
{
	struct coresight *cs = monitor->session;
	uintptr_t value;

	if (!count) {
		show_options(cs);
		return 0;
	}
	if (count != 2 || !coresight_parse_number(words[1], UINT32_MAX, &value))
		return CORESIGHT_USAGE;
	if (!set_option(&cs->options, words[0], (uint32_t)value))
		return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT,
				      "no such option, or no such value");
	return 0;
}

static int add_range(struct coresight *cs, char *const *words)
{
	bool exclude = coresight_same_text(words[0], "exclude");
	struct coresight_range *range;
	uintptr_t start, end;

	if ((!exclude && !coresight_same_text(words[0], "include")) ||
	    !coresight_parse_number(words[1], UINTPTR_MAX, &start) ||
	    !coresight_parse_number(words[2], UINTPTR_MAX, &end))
		return CORESIGHT_USAGE;
	if (start >= end || cs->options.range_count >= CORESIGHT_RANGES_MAX)
		return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT,
				      start >= end ? "the range is empty" :
						     "too many address ranges");
	range = &cs->options.ranges[cs->options.range_count++];
	range->start = start;
	range->end = end;
	range->exclude = exclude;
	return 0;
}

int coresight_command_range(struct coresight_monitor *monitor, int count, char *const *words)
{
	struct coresight_options *options = &monitor->session->options;

	if (count == 3)
		return add_range(monitor->session, words);
	if (count == 1 && coresight_same_text(words[0], "clear"))
		options->range_count = 0;
	else if (count)
		return CORESIGHT_USAGE;
	for (size_t n = 0; n < options->range_count && n < CORESIGHT_RANGES_MAX; n++)
		coresight_print(monitor->session, "%s %p %p\n",
				options->ranges[n].exclude ? "exclude" : "include",
				options->ranges[n].start, options->ranges[n].end);
	return 0;
}
