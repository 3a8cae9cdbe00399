/* Saves the memory that holds the function tracer's ring, as a memory dump. */
#include "capture/memory_dump.h"
#include "capture/probe/probe.h"

#define WORD(name) words[FWTRACE_WIRE_RING_##name]

/*
 * The core runs while its ring is read. The open block's number lies before the blocks, so reading
 * it once more tells which of them may have changed since. Those are marked as unused.
 */
static int drop_overwritten(const struct probe *probe, uint8_t *bytes,
			    const struct dumped_ring *ring)
{
	size_t start = ring->state - bytes;
	uint64_t address = probe->range.address + start;
	uint32_t before = read_uint(ring->state + ring->WORD(HEAD_OFFSET), 4, ring->big_endian);
	uint32_t count = ring->WORD(BLOCK_COUNT);
	uint8_t word[4];
	int err = target_read_bytes(probe->target, address + ring->WORD(HEAD_OFFSET), word, 4);

	if (err)
		return err;

	uint32_t opened = (uint32_t)read_uint(word, 4, ring->big_endian) - before;

	if (opened && opened >= count - 1)
		return target_fail(
			probe->target, ERR_FORMAT,
			"the ring at 0x%08" PRIx64
			" is overwritten faster than it can be read; make the firmware stop tracing, or halt it",
			address);
	for (uint32_t n = 1; n <= opened; n++)
		memset(bytes + start + ring->WORD(BLOCKS_OFFSET) +
			       (size_t)((before + n) % count) * ring->WORD(BLOCK_SIZE),
		       0xff, sizeof(word));
	if (opened)
		target_note(probe->target,
			    "the firmware is still recording; %" PRIu32
			    " block%s that it wrote during the read %s left out",
			    opened, plural(opened), opened == 1 ? "is" : "are");
	return 0;
}

static int read_rings(const struct probe *probe, uint8_t *bytes)
{
	const struct address_range *range = &probe->range;
	struct dumped_rings found = { 0 };
	int err = target_read_bytes(probe->target, range->address, bytes, range->size);

	if (err)
		return err;
	memory_dump_find_rings(bytes, range->size, &found);
	if (!found.count)
		return target_fail(
			probe->target, ERR_FORMAT,
			"the %" PRIu64 " bytes at 0x%08" PRIx64 " hold %s", range->size,
			range->address,
			found.has_cut_ring ?
				"only part of a ring" :
				"no ring; it needs CONFIG_TRACE_RING=y without RING_SMALL, and tracing to have started");
	for (size_t i = 0; !err && i < found.count; i++)
		err = drop_overwritten(probe, bytes, &found.rings[i]);
	return err;
}

int ring_read(struct probe *probe, FILE *out)
{
	if (probe->range.size > PROBE_RANGE_MAX)
		return target_fail(probe->target, ERR_LIMIT, "cannot read more than %u bytes",
				   PROBE_RANGE_MAX);

	uint8_t *bytes = malloc(probe->range.size + 1);
	int err = bytes ? read_rings(probe, bytes) : diag_no_memory(probe->target->diag);

	if (!err)
		fwrite(bytes, 1, probe->range.size, out);
	free(bytes);
	return err;
}
