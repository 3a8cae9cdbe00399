/*
 * Times a decoder on a formatted ETMv4 snapshot that is already in memory, from creating the
 * decoder to freeing it, with every range going to a callback that adds it up.
 * usage: time_decode SNAPSHOT REPEATS THREADS      where 0 threads stands for libopencsd
 * Prints the bytes, the instructions, the seconds and the processor seconds.
 */
#include <inttypes.h>
#include <opencsd/c_api/opencsd_c_api.h>
#include <stdio.h>
#include <time.h>

#include "capture/capture.h"
#include "decode/coresight/capture_decode.h"

struct run {
	_Alignas(64) uint64_t instructions;
	uint64_t code_bytes;
	struct diag diag; /* keeps the counters' cache line apart from what the decoder reads */
	const struct capture_buffer *buffer;
	ARRAY(uint8_t) bytes;
	unsigned long repeats, threads;
};

static int add_ranges(void *ctx, const struct trace_source *source,
		      const struct instruction_range *ranges, size_t count)
{
	struct run *run = ctx;
	uint64_t instructions = 0, code_bytes = 0;

	(void)source;
	for (size_t i = 0; i < count; i++) {
		instructions += ranges[i].count;
		code_bytes += ranges[i].end - ranges[i].start;
	}
	run->instructions += instructions;
	run->code_bytes += code_bytes;
	return 0;
}

static int run_fwtrace(struct run *run)
{
	struct flow_sink sink = { .ranges = add_ranges, .ctx = run };
	struct decoder_options options = { .flow = &sink,
					   .code = capture_buffer_code(run->buffer),
					   .threads = run->threads };
	struct trace_decoder *decoder;
	int status = trace_decoder_new(&run->buffer->trace, &options, &run->diag, &decoder);

	for (unsigned long i = 0; i < run->repeats && status >= 0; i++)
		status = trace_decoder_feed(decoder, run->bytes.items, run->bytes.count);
	if (status >= 0)
		status = trace_decoder_finish(decoder);
	trace_decoder_free(decoder);
	return status;
}

static ocsd_datapath_resp_t add_element(const void *ctx, ocsd_trc_index_t index, uint8_t id,
					const ocsd_generic_trace_elem *element)
{
	struct run *run = (struct run *)ctx;

	(void)index;
	(void)id;
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE) {
		run->instructions += element->num_instr_range;
		run->code_bytes += element->en_addr - element->st_addr;
	}
	return OCSD_RESP_CONT;
}

/* As perf does it. The library caches what a callback gives. */
static uint32_t copy_code(const void *ctx, ocsd_vaddr_t address, ocsd_mem_space_acc_t space,
			  uint8_t id, uint32_t wanted, uint8_t *to)
{
	const struct capture_buffer *buffer = ((const struct run *)ctx)->buffer;
	struct code_reader reader = capture_buffer_code(buffer);
	const struct trace_source *source = buffer->trace.sources;
	const uint8_t *code;
	size_t available;

	(void)space;
	while (source->id != id)
		source++;
	code = reader.read(reader.ctx, source,
			   &(struct core_context){ .security = SECURITY_NON_SECURE }, address,
			   &available);
	if (!code)
		return 0;
	memcpy(to, code, MIN(wanted, available));
	return MIN(wanted, available);
}

static bool add_opencsd_source(dcd_tree_handle_t tree, const struct trace_source *source)
{
	const uint32_t *registers = source->registers;
	ocsd_etmv4_cfg config = {
		.reg_idr0 = registers[REG_TRCIDR0],
		.reg_idr1 = registers[REG_TRCIDR1],
		.reg_idr2 = registers[REG_TRCIDR2],
		.reg_idr8 = registers[REG_TRCIDR8],
		.reg_configr = registers[REG_TRCCONFIGR],
		.reg_traceidr = source->id,
		.arch_ver = ARCH_V8,
		.core_prof = profile_CortexA,
	};
	unsigned char id;

	return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV4I, OCSD_CREATE_FLG_FULL_DECODER,
				      &config, &id) == OCSD_OK;
}

static void feed_opencsd(dcd_tree_handle_t tree, const struct run *run, size_t offset)
{
	uint32_t used;

	for (size_t at = 0; at < run->bytes.count; at += used) {
		ocsd_datapath_resp_t response =
			ocsd_dt_process_data(tree, OCSD_OP_DATA, offset + at, run->bytes.count - at,
					     run->bytes.items + at, &used);

		/* It gives up at a bad packet, which the joint between two copies can be. */
		if (OCSD_DATA_RESP_IS_FATAL(response)) {
			ocsd_dt_process_data(tree, OCSD_OP_RESET, 0, 0, NULL, NULL);
			used = MAX(used, FORMATTER_FRAME_SIZE);
		}
	}
}

static int run_opencsd(struct run *run)
{
	dcd_tree_handle_t tree =
		ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED, OCSD_DFRMTR_FRAME_MEM_ALIGN);
	bool ready = true;

	for (size_t i = 0; ready && i < run->buffer->trace.source_count; i++)
		ready = add_opencsd_source(tree, &run->buffer->trace.sources[i]);
	ready = ready && ocsd_dt_add_callback_trcid_mem_acc(tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY,
							    copy_code, run) == OCSD_OK;
	ready = ready && ocsd_dt_set_gen_elem_outfn(tree, add_element, run) == OCSD_OK;
	for (unsigned long i = 0; ready && i < run->repeats; i++)
		feed_opencsd(tree, run, i * run->bytes.count);
	ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
	ocsd_destroy_dcd_tree(tree);
	return ready ? 0 : diag_fail(&run->diag, ERR_FORMAT, "libopencsd refuses the snapshot");
}

static double seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int begin(void *ctx, const struct capture_buffer *buffer)
{
	((struct run *)ctx)->buffer = buffer;
	return 0;
}

static int load(void *ctx, const uint8_t *bytes, size_t size)
{
	struct run *run = ctx;

	if (!array_reserve(&run->bytes, run->bytes.count + size))
		return diag_no_memory(&run->diag);
	memcpy(run->bytes.items + run->bytes.count, bytes, size);
	run->bytes.count += size;
	return 0;
}

static int time_it(void *ctx)
{
	struct run *run = ctx;
	double wall = seconds(CLOCK_MONOTONIC), processor = seconds(CLOCK_PROCESS_CPUTIME_ID);
	int status = run->threads ? run_fwtrace(run) : run_opencsd(run);

	printf("%zu %" PRIu64 " %f %f\n", run->bytes.count * run->repeats, run->instructions,
	       seconds(CLOCK_MONOTONIC) - wall, seconds(CLOCK_PROCESS_CPUTIME_ID) - processor);
	return status;
}

int main(int argc, char **argv)
{
	struct run run = { 0 };
	struct capture_sink sink = {
		.buffers = { .begin = begin, .data = load, .end = time_it, .ctx = &run }
	};
	struct capture_info info;
	int status;

	if (argc != 4)
		return 2;
	run.repeats = strtoul(argv[2], NULL, 0);
	run.threads = strtoul(argv[3], NULL, 0);
	status = capture_read(argv[1], &(struct capture_options){ 0 }, &sink, &run.diag, &info);
	if (status < 0)
		fprintf(stderr, "%s\n", run.diag.error);
	free(run.bytes.items);
	return status < 0;
}
