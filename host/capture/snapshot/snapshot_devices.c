/* A snapshot's cores, with their memory, and its trace sources. */
#include <fnmatch.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "capture/capture.h"
#include "capture/snapshot/snapshot.h"

/* ITMTCR and STMTCSR have the trace ID in the same bits. */
#define STIMULUS_TRACE_ID(control) ((control) >> 16 & 0x7f)

struct snapshot_device *snapshot_find_device(const struct snapshot *snapshot, const char *name)
{
	for (size_t i = 0; i < snapshot->devices.count; i++) {
		struct snapshot_device *device = &snapshot->devices.items[i];
		const char *known = *name == '@' ? device->location : device->name;

		if (!strcasecmp(name + (*name == '@'), known))
			return device;
	}
	return NULL;
}

static int optional_number(const struct snapshot *snapshot, const struct ini_file *ini,
			   const char *section, const char *key, uint64_t *number)
{
	const struct ini_entry *entry = ini_file_find(ini, section, key);

	return entry ? ini_file_number(ini, entry, snapshot->diag, number) : 0;
}

/* An unreadable memory dump is not fatal: it gets a note, and counts as an empty file. */
static int map_file(struct snapshot *snapshot, const char *name, struct mapped_file *file)
{
	struct diag failure = { 0 };
	struct input input;
	char *path;

	if (snapshot->files.count == SNAPSHOT_DUMPS_MAX)
		return diag_fail(snapshot->diag, ERR_LIMIT, "%s: has more than %d memory dumps",
				 snapshot->directory, SNAPSHOT_DUMPS_MAX);
	if (!array_reserve(&snapshot->files, snapshot->files.count + 1))
		return diag_no_memory(snapshot->diag);
	*file = (struct mapped_file){ 0 };
	if (!snapshot_open_file(snapshot, name, &failure, &path, &input)) {
		void *bytes = mmap(NULL, input.size, PROT_READ, MAP_PRIVATE, input.fd, 0);

		if (bytes != MAP_FAILED)
			*file = (struct mapped_file){ bytes, input.size };
		else if (input.size)
			diag_set_error(&failure, "%s: %s", path, strerror(errno));
		input_close(&input);
	}
	free(path);
	if (failure.error[0])
		diag_note(snapshot->diag, "%s; going on without this memory", failure.error);
	snapshot->files.items[snapshot->files.count++] = *file;
	return 0;
}

static int read_dump(struct snapshot *snapshot, struct snapshot_device *device,
		     const struct ini_entry *name)
{
	const struct ini_file *ini = &device->ini;
	const char *section = name->section;
	struct memory_dump dump = { .space = ini_file_value(ini, section, "space") };
	struct mapped_file file;
	uint64_t offset = 0;
	int err;

	if (!ini_file_find(ini, section, "address"))
		return diag_fail(snapshot->diag, ERR_FORMAT, "%s:%" PRIu64 ": [%s] has no address",
				 ini->name, name->line, section);
	if ((err = optional_number(snapshot, ini, section, "address", &dump.address)) ||
	    (err = optional_number(snapshot, ini, section, "length", &dump.size)) ||
	    (err = optional_number(snapshot, ini, section, "offset", &offset)) ||
	    (err = map_file(snapshot, name->value, &file)))
		return err;
	/* An empty dump stays listed, so that messages can tell lost code from no code. */
	if (!file.size)
		file.bytes = "";

	uint64_t held = file.size - MIN(offset, file.size);

	if (file.size && (dump.size > held || !held))
		diag_note_at(snapshot->diag, ini->name, name->line,
			     "%s holds only 0x%" PRIx64 " bytes of [%s]", name->value, held,
			     section);
	dump.size = dump.size ? MIN(dump.size, held) : held;
	dump.bytes = (const uint8_t *)file.bytes + file.size - held;
	return array_push(&device->dumps, dump) ? 0 : diag_no_memory(snapshot->diag);
}

static int read_core(struct snapshot *snapshot, struct snapshot_device *device)
{
	int err = 0;

	for (size_t i = 0; !err && i < device->ini.entries.count; i++) {
		const struct ini_entry *entry = &device->ini.entries.items[i];

		if (!strncasecmp(entry->section, "dump", 4) && !strcasecmp(entry->key, "file"))
			err = read_dump(snapshot, device, entry);
	}
	device->core = (struct traced_core){ ini_file_value(&device->ini, "device", "type"),
					     device->dumps.items, device->dumps.count };
	return err;
}

static const struct trace_protocol *protocol_of_type(const char *type)
{
	for (const struct trace_protocol *const *row = trace_protocols; *row; row++) {
		const char *pattern = (*row)->snapshot.pattern;

		if (pattern && !fnmatch(pattern, type, FNM_EXTMATCH | FNM_CASEFOLD))
			return *row;
	}
	return NULL;
}

static int read_registers(const struct snapshot *snapshot, struct snapshot_device *device)
{
	struct trace_source *source = &device->source;

	ini_file_for_each(entry, &device->ini, "regs") {
		struct trace_source probe = *source;
		bool holds_id = !source->protocol && !strcasecmp(entry->key, "STMTCSR");
		uint64_t value;

		/* Debuggers save hundreds of registers, and only ours have to be numbers. */
		if (!holds_id && !trace_source_set(&probe, entry->key, 0))
			continue;

		int err = ini_file_number(&device->ini, entry, snapshot->diag, &value);

		if (err)
			return err;
		if (holds_id)
			source->id = STIMULUS_TRACE_ID(value);
		else
			trace_source_set(source, entry->key, value);
	}
	return 0;
}

static int read_source(const struct snapshot *snapshot, struct snapshot_device *device,
		       struct traced_core *core)
{
	struct trace_source *source = &device->source;

	trace_source_init(source, protocol_of_type(ini_file_value(&device->ini, "device", "type")),
			  core && core->type ? cpu_profile_of(core->type) : PROFILE_A);
	snprintf(source->name, sizeof(source->name), "%s", device->name);
	source->user = core;

	if (!source->protocol) {
		source->id = 0;
	} else if (source->protocol->registers) {
		const char *config = trace_register_name(source->protocol->config_register);

		if (!ini_file_find(&device->ini, "regs", config))
			diag_note(snapshot->diag,
				  "%s: has no %s; assuming that no trace option was on",
				  device->ini.name, config);
	}
	return read_registers(snapshot, device);
}

static int read_device(struct snapshot *snapshot, const char *file)
{
	if (snapshot->devices.count == SNAPSHOT_DEVICES_MAX)
		return diag_fail(snapshot->diag, ERR_LIMIT, "%s: has more than %d devices",
				 snapshot->directory, SNAPSHOT_DEVICES_MAX);
	if (!array_reserve(&snapshot->devices, snapshot->devices.count + 1))
		return diag_no_memory(snapshot->diag);

	struct snapshot_device *device = &snapshot->devices.items[snapshot->devices.count++];
	int err = snapshot_read_ini(snapshot, file, &device->ini);

	if (err)
		return err;

	const char *class = ini_file_value(&device->ini, "device", "class");

	device->name = ini_file_value(&device->ini, "device", "name");
	device->location = ini_file_value(&device->ini, "device", "location");
	if (!device->name[0])
		return diag_fail(snapshot->diag, ERR_FORMAT, "%s: [device] has no name",
				 device->ini.name);
	device->is_core = !strcasecmp(class, "core");
	device->is_source = !strcasecmp(class, "trace_source");
	return device->is_core ? read_core(snapshot, device) : 0;
}

/* Debuggers save the memory that cores share only once. Returns the core that has it, or NULL. */
static struct traced_core *share_memory(const struct snapshot *snapshot)
{
	struct traced_core *owner = NULL;

	for (size_t i = 0; !owner && i < snapshot->devices.count; i++)
		if (snapshot->devices.items[i].core.dump_count)
			owner = &snapshot->devices.items[i].core;
	for (size_t i = 0; owner && i < snapshot->devices.count; i++) {
		struct traced_core *core = &snapshot->devices.items[i].core;

		if (!core->dump_count) {
			core->dumps = owner->dumps;
			core->dump_count = owner->dump_count;
		}
	}
	return owner;
}

int snapshot_read_devices(struct snapshot *snapshot, const struct ini_file *index,
			  const struct ini_file *trace)
{
	int err = 0;

	ini_file_for_each(entry, index, "device_list") {
		if ((err = read_device(snapshot, entry->value)))
			return err;
	}

	struct traced_core *any_core = share_memory(snapshot);

	ini_file_for_each(entry, trace, "core_trace_sources") {
		struct snapshot_device *core = snapshot_find_device(snapshot, entry->key);
		struct snapshot_device *source = snapshot_find_device(snapshot, entry->value);

		if (core && source && core->is_core)
			source->source.user = &core->core;
		else if (source)
			diag_note_at(snapshot->diag, trace->name, entry->line,
				     "no device of class core is called %s", entry->key);
	}
	for (size_t i = 0; !err && i < snapshot->devices.count; i++) {
		struct snapshot_device *device = &snapshot->devices.items[i];

		if (device->is_source)
			err = read_source(snapshot, device,
					  device->source.user ? device->source.user : any_core);
	}
	return err;
}

void snapshot_free_devices(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->devices.count; i++) {
		ini_file_free(&snapshot->devices.items[i].ini);
		free(snapshot->devices.items[i].dumps.items);
	}
	for (size_t i = 0; i < snapshot->files.count; i++)
		if (snapshot->files.items[i].size)
			munmap(snapshot->files.items[i].bytes, snapshot->files.items[i].size);
	free(snapshot->devices.items);
	free(snapshot->files.items);
}
