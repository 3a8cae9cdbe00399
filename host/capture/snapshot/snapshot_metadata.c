#include "capture/snapshot/snapshot_metadata.h"

#include <ctype.h>

#define FILE_NAME_SIZE 48
#define CORE_PREFIX    "cpu_"
/* Leaves room for the number that makes a name unique. */
#define NAME_STEM_MAX (SNAPSHOT_NAME_SIZE - 24)

int snapshot_metadata_past_limit(const struct snapshot_metadata *metadata, int limit,
				 const char *what)
{
	return diag_fail(
		metadata->directory->diag, ERR_LIMIT,
		"%s: the snapshot would have more than %d %s; choose one buffer with --buffer",
		metadata->directory->path, limit, what);
}

static void make_safe(char safe[SNAPSHOT_NAME_SIZE], const char *name)
{
	snprintf(safe, NAME_STEM_MAX, "%s", name);
	for (; *safe; safe++)
		if (!isalnum((uint8_t)*safe) && *safe != '-')
			*safe = '_';
}

/* No safe name has a dot in it, so one with a dot and its own number is unique. */
static void make_unique(char name[SNAPSHOT_NAME_SIZE], size_t number)
{
	sprintf(name + strlen(name), ".%zu", number);
}

int snapshot_metadata_add_buffer(struct snapshot_metadata *metadata, const char *name,
				 bool is_formatted)
{
	struct written_buffer buffer = { .is_formatted = is_formatted };

	make_safe(buffer.name, name);
	for (size_t i = 0; i < metadata->buffers.count; i++)
		if (!strcasecmp(buffer.name, metadata->buffers.items[i].name))
			make_unique(buffer.name, metadata->buffers.count);
	return array_push(&metadata->buffers, buffer) ? 0 : ERR_MEMORY;
}

/* Finds the file that holds these bytes, writing it if there is none. */
static int memory_file(struct snapshot_metadata *metadata, const struct memory_dump *dump,
		       char name[FILE_NAME_SIZE])
{
	size_t number = 0;
	FILE *file;

	for (; number < metadata->memories.count; number++) {
		const struct memory_dump *known = &metadata->memories.items[number];

		if (known->address == dump->address && known->size == dump->size &&
		    (known->bytes == dump->bytes || !memcmp(known->bytes, dump->bytes, dump->size)))
			break;
	}
	sprintf(name, "memory%zu.bin", number);
	if (number < metadata->memories.count)
		return 0;
	if (!array_push(&metadata->memories, *dump))
		return ERR_MEMORY;

	int err = staged_directory_create(metadata->directory, name, &file);

	if (err)
		return err;
	fwrite(dump->bytes, 1, dump->size, file);
	return staged_directory_finish_file(metadata->directory, &file);
}

static int print_dump(struct snapshot_metadata *metadata, FILE *file, size_t number,
		      const struct memory_dump *dump)
{
	char name[FILE_NAME_SIZE], space[SNAPSHOT_NAME_SIZE];
	int err = memory_file(metadata, dump, name);

	fprintf(file, "\n[dump%zu]\nfile=%s\naddress=0x%" PRIX64 "\nlength=0x%" PRIX64 "\n", number,
		name, dump->address, dump->size);
	make_safe(space, dump->space);
	if (space[0])
		fprintf(file, "space=%s\n", space);
	return err;
}

/* The core's own dumps, and then the code of each image. Returns how many, or an error. */
static int print_dumps(struct snapshot_metadata *metadata, FILE *file,
		       const struct traced_core *core, const struct address_map *images)
{
	int count = 0, err = 0;

	for (size_t i = 0; !err && core && i < core->dump_count; i++)
		if (core->dumps[i].size)
			err = print_dump(metadata, file, count++, &core->dumps[i]);
	for (size_t m = 0; m < images->mappings.count; m++) {
		const struct mapping *mapping = &images->mappings.items[m];
		const struct image *image = mapping->image;

		for (size_t i = 0; !err && i < image->segment_count; i++) {
			const struct image_segment *segment = &image->segments[i];
			struct memory_dump dump = { mapping_run_time_address(mapping,
									     segment->address),
						    segment->size, segment->bytes, "" };

			if (segment->executable && segment->size)
				err = print_dump(metadata, file, count++, &dump);
		}
	}
	return err ? err : count;
}

/* OpenCSD refuses a CPU model that it does not know, so others are named by architecture. */
static const char *cpu_model_name(const struct trace_source *source)
{
	static const char *const well_known[] = {
		"Cortex-A5",  "Cortex-A7",  "Cortex-A8",  "Cortex-A9",  "Cortex-A12", "Cortex-A15",
		"Cortex-A17", "Cortex-A32", "Cortex-A35", "Cortex-A53", "Cortex-A55", "Cortex-A57",
		"Cortex-A65", "Cortex-A72", "Cortex-A73", "Cortex-A75", "Cortex-A76", "Cortex-A77",
		"Cortex-R4",  "Cortex-R5",  "Cortex-R7",  "Cortex-R8",  "Cortex-R52", "Cortex-M3",
		"Cortex-M4",  "Cortex-M23", "Cortex-M33",
	};
	static const char *const architectures[][3] = { { "ARMv7-A", "ARMv7-R", "ARMv7-M" },
							{ "ARMv8-A", "ARMv8-R", "ARMv8-M" } };
	const struct traced_core *core = source->user;
	const char *type = core && core->type ? core->type : "";

	if (source->protocol->snapshot.core_type)
		return source->protocol->snapshot.core_type;
	for (size_t i = 0; i < ARRAY_SIZE(well_known); i++)
		if (!strcasecmp(type, well_known[i]))
			return well_known[i];
	return architectures[source->protocol->armv8 && strcasecmp(type, "Cortex-M7")]
			    [source->profile];
}

/* Readers expect these registers of a core, though no decoder uses their values. */
static const char *placeholder_registers(const struct trace_source *source)
{
	if (source->profile == PROFILE_M)
		return "R15=0\nR13=0\nxPSR=0x01000000\n";
	if (source->profile == PROFILE_A && source->protocol->armv8)
		return "PC(size:64)=0\nSP(size:64)=0\nSCTLR_EL1=0\nCPSR=0x3C5\n";
	return "R15=0\nR13=0\nCPSR=0x1D3\n";
}

static int write_core(struct snapshot_metadata *metadata, size_t number)
{
	char name[FILE_NAME_SIZE];
	FILE *file;

	sprintf(name, CORE_PREFIX "%zu.ini", number);

	int err = staged_directory_create(metadata->directory, name, &file);

	if (err)
		return err;
	fprintf(file, "[device]\nname=" CORE_PREFIX "%zu\nclass=core\n%s", number,
		metadata->cores.items[number].description);
	return staged_directory_finish_file(metadata->directory, &file);
}

static int find_core(struct snapshot_metadata *metadata, const struct trace_source *source,
		     const struct address_map *images, size_t *number)
{
	struct written_core core = { .id = source->id };
	size_t size;
	FILE *text = open_memstream(&core.description, &size);

	if (!text)
		return ERR_MEMORY;
	fprintf(text, "type=%s\n\n[regs]\n%s", cpu_model_name(source),
		placeholder_registers(source));

	int dumps = print_dumps(metadata, text, source->user, images);

	if (fclose(text) || dumps < 0) {
		free(core.description);
		return dumps < 0 ? dumps : ERR_MEMORY;
	}
	for (*number = 0; *number < metadata->cores.count; ++*number) {
		const struct written_core *known = &metadata->cores.items[*number];

		if (known->id == core.id && !strcmp(known->description, core.description)) {
			free(core.description);
			return 0;
		}
	}
	if (!array_push(&metadata->cores, core)) {
		free(core.description);
		return ERR_MEMORY;
	}
	if ((metadata->dump_count += dumps) > SNAPSHOT_DUMPS_MAX)
		return snapshot_metadata_past_limit(metadata, SNAPSHOT_DUMPS_MAX, "memory dumps");
	return write_core(metadata, *number);
}

static uint32_t register_value(const struct trace_source *source, enum trace_register reg)
{
	unsigned int shift = source->protocol->id_shift;
	uint32_t others = shift ? source->registers[reg] & ~((TRACE_ID_COUNT - 1u) << shift) : 0;

	if (reg == source->protocol->id_register)
		return others | (uint32_t)source->id << shift;
	if (source->protocol->snapshot.register_value)
		return source->protocol->snapshot.register_value(source, reg);
	return source->registers[reg];
}

static void print_source(FILE *file, const char *name, const struct trace_source *source)
{
	const struct trace_protocol *protocol = source->protocol;

	fprintf(file, "[device]\nname=%s\nclass=trace_source\ntype=%s", name,
		protocol->snapshot.type ? protocol->snapshot.type : protocol->title);
	if (protocol->snapshot.minor_version)
		fprintf(file, ".%u", protocol->snapshot.minor_version(source));
	fputs("\n\n[regs]\n", file);
	for (enum trace_register reg = 0; reg < TRACE_REGISTER_COUNT; reg++)
		if (trace_register_applies(reg, source->protocol))
			fprintf(file, "%s=0x%08X\n", trace_register_name(reg),
				register_value(source, reg));
}

int snapshot_metadata_add_source(struct snapshot_metadata *metadata,
				 const struct trace_source *source,
				 const struct address_map *images)
{
	struct written_source written = { .buffer = metadata->buffers.count - 1 };
	size_t number = metadata->sources.count;
	char name[FILE_NAME_SIZE];
	FILE *file;
	int err = find_core(metadata, source, images, &written.core);

	if (err)
		return err;
	if (number + metadata->cores.count >= SNAPSHOT_DEVICES_MAX)
		return snapshot_metadata_past_limit(metadata, SNAPSHOT_DEVICES_MAX, "devices");
	make_safe(written.name, source->name[0] ? source->name : "etm");
	if (!strncasecmp(written.name, CORE_PREFIX, strlen(CORE_PREFIX)))
		make_unique(written.name, number);
	for (size_t i = 0; i < number; i++)
		if (!strcasecmp(written.name, metadata->sources.items[i].name))
			make_unique(written.name, number);
	if (!array_push(&metadata->sources, written))
		return ERR_MEMORY;
	sprintf(name, "source_%zu.ini", number);
	if ((err = staged_directory_create(metadata->directory, name, &file)))
		return err;
	print_source(file, written.name, source);
	return staged_directory_finish_file(metadata->directory, &file);
}

static void print_trace(const struct snapshot_metadata *metadata, FILE *file)
{
	const struct written_buffer *buffers = metadata->buffers.items;
	const struct written_source *sources = metadata->sources.items;

	fputs("[trace_buffers]\nbuffers=", file);
	for (size_t i = 0; i < metadata->buffers.count; i++)
		fprintf(file, "%sbuffer%zu", i ? "," : "", i);
	fputc('\n', file);
	for (size_t i = 0; i < metadata->buffers.count; i++)
		fprintf(file, "\n[buffer%zu]\nname=%s\nfile=" SNAPSHOT_BUFFER_FILE "\nformat=%s\n",
			i, buffers[i].name, i,
			buffers[i].is_formatted ? "coresight" : "source_data");
	fputs("\n[source_buffers]\n", file);
	for (size_t i = 0; i < metadata->sources.count; i++)
		fprintf(file, "%s=%s\n", sources[i].name, buffers[sources[i].buffer].name);
	fputs("\n[core_trace_sources]\n", file);
	for (size_t i = 0; i < metadata->sources.count; i++)
		fprintf(file, CORE_PREFIX "%zu=%s\n", sources[i].core, sources[i].name);
}

static void print_index(const struct snapshot_metadata *metadata, FILE *file)
{
	size_t cores = metadata->cores.count;

	fputs("[snapshot]\nversion=1.0\n\n[device_list]\n", file);
	for (size_t i = 0; i < cores; i++)
		fprintf(file, "device%zu=" CORE_PREFIX "%zu.ini\n", i, i);
	for (size_t i = 0; i < metadata->sources.count; i++)
		fprintf(file, "device%zu=source_%zu.ini\n", cores + i, i);
	fputs("\n[trace]\nmetadata=trace.ini\n", file);
}

int snapshot_metadata_finish(struct snapshot_metadata *metadata)
{
	FILE *file;
	int err = staged_directory_create(metadata->directory, "trace.ini", &file);

	if (err)
		return err;
	print_trace(metadata, file);
	if ((err = staged_directory_finish_file(metadata->directory, &file)) ||
	    (err = staged_directory_create(metadata->directory, SNAPSHOT_INDEX, &file)))
		return err;
	print_index(metadata, file);
	return staged_directory_finish_file(metadata->directory, &file);
}

void snapshot_metadata_free(struct snapshot_metadata *metadata)
{
	for (size_t i = 0; i < metadata->cores.count; i++)
		free(metadata->cores.items[i].description);
	free(metadata->buffers.items);
	free(metadata->sources.items);
	free(metadata->cores.items);
	free(metadata->memories.items);
}
