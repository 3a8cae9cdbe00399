#include "common/analysis.h"

#include <ctype.h>

struct selection filter_selection;

static const char *add_pattern(void *target, const char *value)
{
	const struct pattern pattern = { .kind = *(enum pattern_kind *)target, .text = value };

	return array_push(&filter_selection.patterns, pattern) ? NULL : "fewer values";
}

static const char *set_depth(void *target, const char *value)
{
	return cli_set_number(target, value) || !*(uint64_t *)target ? "a number, 1 or more" : NULL;
}

static const char *set_cpu(void *target, const char *value)
{
	filter_selection.has_cpu = true;
	return cli_set_number(target, value);
}

const char *filter_set_time(void *target, const char *value)
{
	static const struct {
		const char *name;
		long double scale;
	} units[] = { { "", 1 },     { "ns", 1 },   { "us", 1e3 },
		      { "µs", 1e3 }, { "ms", 1e6 }, { "s", 1e9 } };
	char *suffix;
	long double number = strtold(value, &suffix);
	bool is_number = suffix != value && (isdigit((unsigned char)*value) || *value == '.');

	suffix += *suffix == ' ';
	for (size_t i = 0; is_number && i < ARRAY_SIZE(units); i++) {
		if (!strcmp(suffix, units[i].name) && number * units[i].scale < 1e19) {
			*(struct window_edge *)target =
				(struct window_edge){ true, *suffix,
						      (uint64_t)(number * units[i].scale + 0.5) };
			return NULL;
		}
	}
	return "a time such as 2.5ms, or a number in the capture's unit";
}

#define KIND(kind) (&(enum pattern_kind){ kind })

const struct cli_option call_filter_options[] = {
	{ "function", 0, "PATTERN", "only these functions and what they call; repeatable",
	  add_pattern, KIND(PATTERN_FUNCTION) },
	{ "hide", 0, "PATTERN", "not these functions, nor what they call; repeatable", add_pattern,
	  KIND(PATTERN_HIDE) },
	{ "source", 0, "PATTERN", "only functions from these files or directories; repeatable",
	  add_pattern, KIND(PATTERN_SOURCE) },
	{ "depth", 0, "N", "only N levels of calls", set_depth, &filter_selection.depth },
	{ "span", 0, "PATTERN", "only inside the spans that the firmware marked with this name",
	  cli_set_string, &filter_selection.span },
	{ "task", 0, "PATTERN", "only these tasks and interrupts; repeatable", add_pattern,
	  KIND(PATTERN_TASK) },
	{ 0 },
};

const struct cli_option stage_filter_options[] = {
	{ "stage", 0, "PATTERN", "only these boot stages; repeatable", add_pattern,
	  KIND(PATTERN_STAGE) },
	{ 0 },
};

const struct cli_option instruction_filter_options[] = {
	{ "from", 0, "TIME", "only from this time on, such as 2.5ms", filter_set_time,
	  &filter_selection.from },
	{ "to", 0, "TIME", "only up to this time", filter_set_time, &filter_selection.to },
	{ "cpu", 0, "N", "only this core, counting from 0", set_cpu, &filter_selection.cpu },
	{ 0 },
};

int filter_options_check(void)
{
	if (filter_selection.to.given && filter_selection.to.value <= filter_selection.from.value)
		return diag_fail(&cli_diag, ERR_USAGE, "--to must be later than %s",
				 filter_selection.from.given ? "--from" : "0");
	return 0;
}
