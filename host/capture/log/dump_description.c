#include "capture/log/dump_description.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "base/util.h"
#include "capture/capture.h"

#define VALUE_SIZE (CONSOLE_PAYLOAD_MAX + 1)

/* Copies what follows `key` and "=" in a word of the line. Keys are in upper case, as lines are. */
static bool find_in_line(const char *line, const char *key, char value[VALUE_SIZE])
{
	size_t key_size = strlen(key);

	while (*line) {
		size_t size = strcspn(line, " ");

		if (size > key_size && line[key_size] == '=' && !strncmp(line, key, key_size)) {
			size -= key_size + 1;
			for (size_t n = 0; n < size; n++)
				value[n] = (char)tolower((unsigned char)line[key_size + 1 + n]);
			value[size] = '\0';
			return true;
		}
		line += size + strspn(line + size, " ");
	}
	return false;
}

static bool find_text(const struct description *description, const char *key,
		      char value[VALUE_SIZE])
{
	for (size_t n = 0; description->started && n < DESCRIPTION_LINES_MAX; n++)
		if (find_in_line(description->lines[n], key, value))
			return true;
	return false;
}

static bool find_number(const struct description *description, const char *key, int base,
			uint64_t max, uint64_t *value)
{
	char text[VALUE_SIZE];

	return find_text(description, key, text) && text_to_number(text, base, max, value);
}

static uint32_t decimal_or_zero(const struct description *description, const char *key)
{
	uint64_t value;

	return find_number(description, key, 10, UINT32_MAX, &value) ? (uint32_t)value : 0;
}

static bool decimal_in_line(const char *line, const char *key, uint32_t *value)
{
	char text[VALUE_SIZE];
	uint64_t number;

	if (!find_in_line(line, key, text) || !text_to_number(text, 10, UINT32_MAX, &number))
		return false;
	*value = (uint32_t)number;
	return true;
}

bool description_line_parse(const struct wire_line *wire, struct description_line *line)
{
	static const char end[] = " END";
	size_t size = MIN(wire->payload_size, CONSOLE_PAYLOAD_MAX);

	memcpy(line->text, wire->payload, size);
	line->text[size] = '\0';
	line->index = wire->number % DESCRIPTION_LINES_MAX;
	line->closing = wire->number & FWTRACE_WIRE_DUMP_CLOSING_COPY;
	line->last = size >= strlen(end) && !strcmp(line->text + size - strlen(end), end);
	line->dump = 0;
	return decimal_in_line(line->text, "V", &line->version) &&
	       (!dump_version_is_known(line->version) ||
		decimal_in_line(line->text, "DUMP", &line->dump));
}

bool description_accepts(const struct description *description, const struct description_line *line)
{
	const char *known = description->lines[line->index];

	return !description->started ||
	       (description->version == line->version && description->dump == line->dump &&
		(!*known || !strcmp(known, line->text)));
}

void description_add(struct description *description, const struct description_line *line)
{
	description->started = true;
	description->version = line->version;
	description->dump = line->dump;
	memcpy(description->lines[line->index], line->text, strlen(line->text) + 1);
	if (line->last)
		description->line_count = line->index + 1;
}

bool description_is_complete(const struct description *description)
{
	for (unsigned int n = 0; n < description->line_count; n++)
		if (!description->lines[n][0])
			return false;
	return description->line_count;
}

void description_clear(struct description *description)
{
	description->started = false;
	description->line_count = 0;
	for (size_t n = 0; n < DESCRIPTION_LINES_MAX; n++)
		description->lines[n][0] = '\0';
}

uint64_t description_size(const struct description *description)
{
	uint64_t size;

	return find_number(description, "SIZE", 10, UINT32_MAX, &size) ? size : BUFFER_SIZE_UNKNOWN;
}

static void add_missing_key(struct dump_info *info, const char *key)
{
	message_list(info->missing_keys, sizeof(info->missing_keys), "%s", key);
}

/* These registers do not affect how instructions are decoded. */
static bool is_optional(enum trace_register reg)
{
	return reg == REG_TRCAUTHSTATUS || (reg >= REG_TRCIDR9 && reg <= REG_TRCIDR13);
}

static bool interpret_registers(const struct description *description, struct dump_info *info)
{
	bool whole = true;

	for (enum trace_register reg = 0; reg < TRACE_REGISTER_COUNT; reg++) {
		const char *name = trace_register_name(reg);
		uint64_t value;

		if (!trace_register_applies(reg, info->source.protocol))
			continue;
		if (find_number(description, name, 16, UINT32_MAX, &value)) {
			trace_source_set(&info->source, name, (uint32_t)value);
		} else if (!is_optional(reg)) {
			add_missing_key(info, name);
			whole = false;
		}
	}
	return whole;
}

static bool interpret_source(const struct description *description, struct dump_info *info)
{
	static const char profiles[] = { [PROFILE_A] = 'a', [PROFILE_R] = 'r', [PROFILE_M] = 'm' };
	const struct trace_protocol *protocol;
	const char *profile = NULL;
	char text[VALUE_SIZE];

	if (!find_text(description, "PROTOCOL", text) || !(protocol = trace_protocol_find(text))) {
		add_missing_key(info, "PROTOCOL");
		return false;
	}
	if (find_text(description, "PROFILE", text))
		profile = memchr(profiles, text[0], sizeof(profiles));
	if (!profile) {
		add_missing_key(info, "PROFILE");
		return false;
	}
	trace_source_init(&info->source, protocol, (enum cpu_profile)(profile - profiles));
	info->source.user = &info->core;
	if (find_text(description, "CORE", info->model_name)) {
		const struct cpu_model *model = cpu_model_find(info->model_name);

		info->core.type = model ? model->name : info->model_name;
	}
	return interpret_registers(description, info);
}

static void interpret_framing(const struct description *description, struct trace_buffer *trace)
{
	char sink[VALUE_SIZE];
	uint64_t formatted;

	trace->framing = FRAMING_AUTO;
	if (find_number(description, "FORMATTED", 10, 1, &formatted))
		trace->framing = formatted ? FRAMING_MEMORY : FRAMING_NONE;
	trace->may_have_stop_mark = !find_text(description, "SINK", sink) || strcmp(sink, "trbe");
}

/* Without its Thumb bit. */
static uint64_t function_address_or_zero(const struct description *description, const char *key)
{
	uint64_t value;

	return find_number(description, key, 16, UINT64_MAX, &value) ? value & ~(uint64_t)1 : 0;
}

/* Words such as REG.PC=0X8000, in the order in which they come. */
static void interpret_crash_registers(const char *line, struct dump_facts *dump)
{
	static const char start[] = " REG.";

	while (dump->register_count < DUMP_REGISTERS_MAX && (line = strstr(line, start))) {
		struct dump_register *reg = &dump->registers[dump->register_count];
		const char *name = line + strlen(start);
		size_t size = strcspn(name, "= ");
		char key[VALUE_SIZE], text[VALUE_SIZE];

		snprintf(key, sizeof(key), "REG.%.*s", (int)size, name);
		if (size < sizeof(reg->name) && find_in_line(line + 1, key, text) &&
		    text_to_number(text, 16, UINT64_MAX, &reg->value)) {
			for (size_t n = 0; n < size; n++)
				reg->name[n] = (char)tolower((unsigned char)name[n]);
			dump->register_count++;
		}
		line = name;
	}
}

static void interpret_facts(const struct description *description, struct dump_facts *dump)
{
	char text[VALUE_SIZE];

	dump->number = description->started ? description->dump : 0;
	dump->follows = decimal_or_zero(description, "FOLLOWS");
	dump->drain = function_address_or_zero(description, "DRAIN");
	dump->poll = function_address_or_zero(description, "POLL");
	if (find_text(description, "CAUSE", text))
		dump->crash = !strcmp(text, "fault") ? DUMP_FAULT :
			      !strcmp(text, "hang")  ? DUMP_HANG :
						       DUMP_NO_CRASH;
	if (find_text(description, "REASON", text))
		for (size_t n = 0; text[n] && n < sizeof(dump->reason) - 1; n++)
			dump->reason[n] = (char)(text[n] == '_' ? ' ' : text[n]);
	for (size_t n = 0; dump->crash && n < DESCRIPTION_LINES_MAX; n++)
		interpret_crash_registers(description->lines[n], dump);
}

void description_interpret(const struct description *description, struct dump_info *info)
{
	struct capture_buffer *buffer = &info->buffer;
	char text[VALUE_SIZE];

	memset(info, 0, sizeof(*info));
	buffer->size = description_size(description);
	if (buffer->size == BUFFER_SIZE_UNKNOWN)
		add_missing_key(info, "SIZE");
	interpret_framing(description, &buffer->trace);
	if (interpret_source(description, info)) {
		buffer->trace.sources = &info->source;
		buffer->trace.source_count = 1;
		buffer->states_registers = true;
	}
	interpret_facts(description, &buffer->dump);
	buffer->wrapped = decimal_or_zero(description, "WRAPPED");
	buffer->filled = decimal_or_zero(description, "FILLED");
	info->unflushed = decimal_or_zero(description, "UNFLUSHED");
	if (find_text(description, "ID", text) && !build_id_parse(text, &buffer->build_id))
		buffer->build_id.size = 0;
	if (!find_number(description, "OFFSET", 16, UINT64_MAX, &buffer->load_offset)) {
		buffer->load_offset = 0;
		add_missing_key(info, "OFFSET");
	}
}
