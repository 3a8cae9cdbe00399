/* Delivers an AUXTRACE record as a buffer. */
#include <inttypes.h>
#include <stdio.h>

#include "capture/perf/perf.h"

#define RECORD_ALIGNMENT   8
#define TRCCONFIGR_VMIDOPT (1u << 15)
/* On 32-bit Arm, the low bits of CONTEXTIDR are the address space ID. */
#define ASID_BITS 8

static const struct address_map *process_images(void *ctx, const struct trace_source *source,
						const struct core_context *context)
{
	const struct perf_reader *perf = ctx;
	uint32_t tid = perf->tid_by_id[source->id % TRACE_ID_COUNT];

	/* Linux puts the thread's ID in CONTEXTIDR; at EL2, that is traced as the VMID. */
	if (context->has_vmid && (source->registers[REG_TRCCONFIGR] & TRCCONFIGR_VMIDOPT))
		tid = context->vmid;
	else if (context->has_context_id)
		tid = context->context_id >> (source->protocol->armv8 ? 0 : ASID_BITS);
	return perf_processes_images(&perf->processes, tid);
}

/* An unformatted buffer is one CPU's. A formatted one may hold all that share its sink. */
static int choose_sources(struct perf_reader *perf, const struct perf_unit *own, uint32_t tid)
{
	bool is_taken[TRACE_ID_COUNT] = { false };

	perf->sources.count = 0;
	for (size_t i = 0; i <= perf->units.list.count; i++) {
		const struct perf_unit *unit = i ? &perf->units.list.items[i - 1] : own;

		if (is_taken[unit->source.id] ||
		    (unit != own &&
		     (own->is_unformatted || !unit->has_id || unit->sink != own->sink)))
			continue;
		is_taken[unit->source.id] = true;
		perf->tid_by_id[unit->source.id] = tid == PERF_NO_TASK ? unit->tid : tid;
		if (!array_push(&perf->sources, unit->source))
			return diag_no_memory(perf->input->diag);
	}
	return 0;
}

static int take_fragment(struct perf_reader *perf, const struct perf_fragment *fragment,
			 uint64_t piece, uint64_t *size)
{
	struct dispatcher *dispatcher = perf->dispatcher;
	uint64_t left = piece;
	int err = dispatcher_copy(dispatcher, perf->input, &left);

	*size -= piece - left;
	if (err || left)
		return err;
	/* The zeros that round the record up would read as the start of a packet. */
	if (*size < RECORD_ALIGNMENT) {
		err = input_discard(perf->input, *size);
		*size = 0;
	}
	return err || !fragment->ends_in_gap ?
		       err :
		       dispatcher->sink.gap(dispatcher, BUFFER_GAP_WRAPPED, 0);
}

/* Delivers the bytes from `position` in the ring buffer, with a gap wherever trace broke off. */
static int copy_trace(struct perf_reader *perf, uint32_t cpu, uint32_t tid, uint64_t position,
		      uint64_t *size)
{
	size_t kept = 0;
	int err = 0;

	for (size_t i = 0; i < perf->fragments.count; i++) {
		const struct perf_fragment fragment = perf->fragments.items[i];
		bool is_ours = cpu == PERF_NO_TASK ? fragment.tid == tid : fragment.cpu == cpu;

		if (!is_ours || (fragment.end > position && fragment.end - position > *size)) {
			perf->fragments.items[kept++] = fragment;
		} else if (!err && fragment.end > position) {
			err = take_fragment(perf, &fragment, fragment.end - position, size);
			position = fragment.end;
		}
	}
	perf->fragments.count = kept;
	return err ? err : dispatcher_copy(perf->dispatcher, perf->input, size);
}

int perf_take_trace(struct perf_reader *perf, const struct perf_record *record)
{
	struct dispatcher *dispatcher = perf->dispatcher;
	uint64_t size = read_le64(record->body), position = read_le64(record->body + 8);
	uint32_t cpu = read_le32(record->body + 32);
	uint32_t tid = cpu == PERF_NO_TASK ? read_le32(record->body + 28) : PERF_NO_TASK;
	const struct perf_unit *unit = perf_units_find(&perf->units, cpu);
	char name[32];
	int err;

	if (!perf->units.list.count)
		return perf_bad_record(perf, "trace",
				       "comes before any description of the trace units");
	if (!unit)
		unit = perf->latest_unit ? perf->latest_unit : perf->units.list.items;
	if ((err = choose_sources(perf, unit, tid)))
		return err;
	snprintf(name, sizeof(name), "aux%" PRIu64, perf->buffers++);

	const struct capture_buffer buffer = {
		.trace = { .name = name,
			   .framing = unit->is_unformatted ? FRAMING_NONE : FRAMING_MEMORY,
			   .sources = perf->sources.items,
			   .source_count = perf->sources.count },
		.size = size,
		.origin = position,
		.images = &perf->processes.all,
		.process_images = process_images,
		.ctx = perf,
	};

	if ((err = dispatcher->sink.begin(dispatcher, &buffer)) ||
	    (err = copy_trace(perf, cpu, tid, position, &size)))
		return err;
	perf->found_bytes += buffer.size - size;
	if (size)
		diag_note(dispatcher->diag,
			  "%s: offset 0x%" PRIx64 ": the file ends %" PRIu64
			  " bytes short of the end of %s",
			  perf->input->name, perf->record_offset, size, name);
	return dispatcher->sink.end(dispatcher);
}
