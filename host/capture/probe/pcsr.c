/* Samples a Cortex-M's PC by reading DWT_PCSR, and writes S lines: docs/formats/samples.md. */
#include "capture/log/console.h"
#include "capture/probe/probe.h"
#include "fwtrace_digits.h"
#include "fwtrace_sample_wire.h"

#define DEMCR        0xe000edfc
#define DEMCR_TRCENA (1u << 24)
#define DWT_PCSR     0xe000101c

/* The longest header and so many of the longest samples fit in FWTRACE_WIRE_COLUMNS. */
#define SAMPLES_PER_LINE 7
#define SAMPLES_PER_READ (8 * SAMPLES_PER_LINE)
/* With no PC in this many reads, the register is taken to have none. */
#define FIRST_READS_MAX 256

static bool is_pc(uint32_t value)
{
	return value && value != UINT32_MAX;
}

int pcsr_open(struct probe *probe)
{
	uint32_t value = 0;
	int err = target_set_bits(probe->target, DEMCR, DEMCR_TRCENA);

	for (int n = 0; !err && !is_pc(value) && n < FIRST_READS_MAX; n++)
		err = target_read_word(probe->target, DWT_PCSR, &value);
	if (err || is_pc(value))
		return err;
	return target_fail(
		probe->target, value ? ERR_IO : ERR_FORMAT,
		"DWT_PCSR, at 0x%08x, gives no PC: it reads %s", DWT_PCSR,
		value ? "0xffffffff, so the core is halted or asleep, or forbids sampling" :
			"0, so this core does not have it");
}

/* Every line ends a flush, as the recording may stop after any. */
static void write_line(struct probe *probe, FILE *out, const uint32_t *values, size_t count)
{
	char payload[CONSOLE_PAYLOAD_MAX],
		*at = fwtrace_put_number(payload, FWTRACE_WIRE_SAMPLES_LAST);
	uint32_t last = 0;

	at = fwtrace_put_number(at, 0); /* the core */
	at = fwtrace_put_number(at, (uint32_t)probe->samples);
	at = fwtrace_put_number(at, 0); /* the task */
	for (size_t n = 0; n < count; n++) {
		if (!is_pc(values[n])) {
			at = fwtrace_put_number(at, FWTRACE_WIRE_NO_PC_UNEXPLAINED
								    << FWTRACE_WIRE_ITEM_KIND_BITS |
							    FWTRACE_WIRE_ITEM_NO_PC);
			at = fwtrace_put_number(at, 0);
			continue;
		}

		uint32_t pc = values[n] & ~1u, step = pc - last;

		at = fwtrace_put_number(at, FWTRACE_WIRE_ITEM_PC);
		at = fwtrace_put_number(at, step << 1 ^ -(step >> 31));
		last = pc;
	}
	*at = '\0';
	wire_line_write(out, FWTRACE_WIRE_STREAM_SAMPLES, probe->sample_lines++, payload);
	probe->samples += count;
}

/* Lets a reader refuse the wrong ELF. There is no hook, so it states no load offset. */
static void write_notice(const struct probe *probe, FILE *out)
{
	char id[2 * BUILD_ID_MAX + 1];

	if (*probe_build_id(probe, FWTRACE_WIRE_BUILD_ID_MAX, id))
		fprintf(out,
			"~fwtrace %d image id=%s\n~fwtrace %d start hook=00000000 code=00000000 data=00000000\n",
			FWTRACE_WIRE_NOTICE_VERSION, id, FWTRACE_WIRE_NOTICE_VERSION);
}

int pcsr_read(struct probe *probe, FILE *out)
{
	uint64_t limit = probe->options->samples ?: UINT64_MAX;
	uint32_t values[SAMPLES_PER_READ];
	size_t count = MIN(limit - probe->samples, ARRAY_SIZE(values));
	int err = probe->target->read(probe->target, DWT_PCSR, values, count, true);

	if (err)
		return err;
	if (!probe->samples)
		write_notice(probe, out);
	for (size_t n = 0; n < count; n += SAMPLES_PER_LINE)
		write_line(probe, out, values + n, MIN(count - n, SAMPLES_PER_LINE));
	probe->is_done = probe->samples == limit;
	return 0;
}
