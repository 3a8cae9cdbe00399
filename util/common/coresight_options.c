#include "common/coresight_options.h"

#include <stdio.h>

#include "base/diag.h"

#define THREADS_MAX  256
#define TRACE_ID_MAX 0x7f

struct capture_options capture_options;

static const char *set_id(void *target, const char *value)
{
	struct capture_options *options = target;
	uint64_t id;

	if (cli_set_number(&id, value) || id > TRACE_ID_MAX)
		return "a trace ID up to 0x7f, such as 0x10 or 16";
	options->has_id = true;
	options->id = id;
	return NULL;
}

#define PROTOCOL_HELP "a raw buffer's protocol: "
static char protocol_help[128] = PROTOCOL_HELP;

/* --help and the error message both list the names in the table of protocols. */
static __attribute__((constructor)) void list_protocols(void)
{
	for (const struct trace_protocol *const *row = trace_protocols; *row; row++) {
		size_t used = strlen(protocol_help);

		snprintf(protocol_help + used, sizeof(protocol_help) - used, "%s%s", (*row)->name,
			 !row[1] ? "" :
			 row[2]  ? ", " :
				   " or ");
	}
}

static const char *set_protocol(void *target, const char *value)
{
	const struct trace_protocol **protocol = target;

	return (*protocol = trace_protocol_find(value)) ? NULL :
							  protocol_help + strlen(PROTOCOL_HELP);
}

static const char *set_framing(void *target, const char *value)
{
	return framing_parse(value, target) ? NULL : "auto, none, memory or tpiu";
}

const char *set_core_option(void *target, const char *value)
{
	static char known[640];
	const struct cpu_model **model = target;

	if ((*model = cpu_model_find(value)))
		return NULL;
	for (size_t i = 0; i < cpu_model_count; i++)
		message_list(known, sizeof(known), "%s%s", i ? "" : "one of ", cpu_models[i].name);
	return known;
}

const char *add_register_option(void *target, const char *value)
{
	static char known[320];
	struct capture_options *options = target;
	size_t length = strcspn(value, "=");
	uint64_t number;

	if (!value[length] || cli_set_number(&number, value + length + 1) || number > UINT32_MAX)
		return "NAME=VALUE, such as ETMCR=0xd91a";
	for (enum trace_register reg = 0; reg < TRACE_REGISTER_COUNT; reg++) {
		struct register_setting setting = { .value = number };

		snprintf(setting.name, sizeof(setting.name), "%s", trace_register_name(reg));
		if (strlen(setting.name) == length && !strncasecmp(setting.name, value, length))
			return array_push(&options->registers, setting) ? NULL : "fewer values";
	}
	for (enum trace_register reg = 0; reg < TRACE_REGISTER_COUNT; reg++)
		message_list(known, sizeof(known), "%s%s", reg ? "" : "one of ",
			     trace_register_name(reg));
	return known;
}

static const char *set_threads(void *target, const char *value)
{
	uint64_t count;

	if (cli_set_number(&count, value) || !count || count > THREADS_MAX)
		return "a number from 1 to 256";
	*(unsigned int *)target = count;
	return NULL;
}

const struct cli_option coresight_options[] = {
	{ "buffer", 0, "NAME", "only this buffer of the capture", cli_set_string,
	  &capture_options.buffer },
	{ "id", 0, "N", "only the source with this trace ID", set_id, &capture_options },
	{ "core", 0, "NAME", "the CPU model that wrote a raw buffer, such as cortex-m3",
	  set_core_option, &capture_options.cpu_model },
	{ "protocol", 0, "NAME", protocol_help, set_protocol, &capture_options.protocol },
	{ "reg", 0, "NAME=VALUE", "a trace register as it was while tracing; repeatable",
	  add_register_option, &capture_options },
	{ "framing", 0, "KIND", "auto (the default), none, memory or tpiu", set_framing,
	  &capture_options.framing },
	{ "reverse-words", 0, NULL, "reverse the bytes of each 32-bit word", cli_set_flag,
	  &capture_options.reverse_words },
	{ "threads", 0, "N", "how many threads decode a long buffer", set_threads,
	  &capture_options.threads },
	{ 0 },
};
