#include "capture/probe/probe.h"

static const struct reader {
	const char *symbol;               /* NULL if it reads registers */
	int (*open)(struct probe *probe); /* may be NULL */
	int (*read)(struct probe *probe, FILE *out);
	const char *without_symbol;
} readers[] = {
	[READ_RTT] = { RTT_SYMBOL, rtt_open, rtt_read,
		       "build with CONFIG_TRACE_RTT=y, or give --address" },
	[READ_PCSR] = { .open = pcsr_open, .read = pcsr_read },
	[READ_RING] = { RING_SYMBOL, NULL, ring_read,
			"build with CONFIG_TRACE_RING=y, or give the ring's memory with --address" },
	[READ_ETB] = { .read = etb_read },
};

const struct mapping *probe_find_variable(const struct address_map *images, const char *name,
					  struct address_range *range)
{
	for (size_t i = 0; i < images->mappings.count; i++) {
		const struct mapping *mapping = &images->mappings.items[i];

		if (image_find_sized_data(mapping->image, name, &range->address, &range->size)) {
			range->address = mapping_run_time_address(mapping, range->address);
			return mapping;
		}
	}
	return NULL;
}

/* With the wrong ELF, a variable's address is that of something else, which must not be written. */
static int check_build_id(const struct probe *probe)
{
	const struct image *image = probe->mapping->image;
	const struct build_id *id = &image->build_id;

	for (size_t i = 0; id->size && i < image->segment_count; i++) {
		const struct image_segment *segment = &image->segments[i];
		const uint8_t *at = memmem(segment->bytes, segment->size, id->bytes, id->size);
		uint8_t found[BUILD_ID_MAX];

		if (!at)
			continue;

		uint64_t address = mapping_run_time_address(
			probe->mapping, segment->address + (at - segment->bytes));
		int err = target_read_bytes(probe->target, address, found, id->size);

		if (err || !memcmp(found, id->bytes, id->size))
			return err;
		return target_fail(
			probe->target, ERR_IO,
			"%s is the wrong ELF: the board does not have its build ID at 0x%08" PRIx64,
			image->path, address);
	}
	return 0;
}

int probe_open(struct probe *probe, struct target *target)
{
	const struct probe_options *options = probe->options;
	const struct reader *reader = &readers[options->read];
	const struct address_map *images = options->images;

	probe->target = target;
	probe->mapping = images->mappings.count ? images->mappings.items : NULL;
	if (options->ranges.count)
		probe->range = options->ranges.items[0];
	else if (reader->symbol &&
		 !(probe->mapping = probe_find_variable(images, reader->symbol, &probe->range)))
		return diag_fail(target->diag, ERR_FORMAT, "the ELF has no symbol %s; %s",
				 reader->symbol, reader->without_symbol);
	target->big_endian = probe->mapping && probe->mapping->image->big_endian;

	int err = probe->mapping ? check_build_id(probe) : 0;

	return err || !reader->open ? err : reader->open(probe);
}

int probe_read(struct probe *probe, FILE *out)
{
	probe->is_done = probe_reads_once(probe->options);
	return readers[probe->options->read].read(probe, out);
}

char *probe_build_id(const struct probe *probe, size_t size, char text[2 * BUILD_ID_MAX + 1])
{
	struct build_id id = { 0 };

	if (probe->mapping)
		id = probe->mapping->image->build_id;
	id.size = MIN(id.size, size);
	return build_id_format(&id, text);
}
