#include "capture/log/sysrq_dump.h"

#include <inttypes.h>

#include "base/text.h"
#include "capture/log/hex_line.h"
#include "capture/log/line_prefixes.h"

#define END_MARKER "ETB buffer end"

/* Data addresses, branch broadcast, cycle accuracy and a 4-byte context ID. */
#define DRIVER_ETMCR      0xd91a
#define ETMCR_POWER_DOWN  (1u << 0)
#define ETMCR_PROGRAMMING (1u << 10)

/* Among other text, this many digits in a row are taken to be trace. */
#define RUN_MIN 24

void sysrq_dump_observe(struct sysrq_dump *dump, const char *text)
{
	const char *value;

	if (text_find_phrase(text, "buffer contents length:", &value))
		dump->words = MIN(strtoull(value, NULL, 10), UINT32_MAX);
	if (text_find_phrase(text, "ETMR_CTRL:", &value)) {
		uint32_t etmcr = strtoul(value, NULL, 16);

		if (!(etmcr & (ETMCR_POWER_DOWN | ETMCR_PROGRAMMING)))
			dump->etmcr = etmcr;
	}
}

static void describe_omap3(struct sysrq_dump *dump)
{
	const struct cpu_model *model = cpu_model_find("Cortex-A8");

	cpu_model_describe(model, &dump->source);
	strcpy(dump->source.name, "etm");
	dump->source.registers[REG_ETMCR] = dump->etmcr ? dump->etmcr : DRIVER_ETMCR;
	dump->source.user = &dump->core;
	dump->core.type = model->name;
	dump->buffer.trace.sources = &dump->source;
	dump->buffer.trace.source_count = 1;
}

int sysrq_dump_begin(struct sysrq_dump *dump, uint64_t line_number)
{
	const struct capture_options *options = dump->dispatcher->options;
	bool may_be_omap3 = options->cpu_model ?
				    !strcmp(options->cpu_model->name, "Cortex-A8") :
				    !options->protocol || options->protocol == &etm3_protocol;

	dump->is_open = true;
	dump->digits = dump->bytes_done = 0;
	dump->buffer = (struct capture_buffer){ .trace.may_have_stop_mark = true,
						.size = BUFFER_SIZE_UNKNOWN,
						.line = line_number };
	if (may_be_omap3)
		describe_omap3(dump);
	return dump->dispatcher->sink.begin(dump->dispatcher, &dump->buffer);
}

static int report_missing(struct sysrq_dump *dump, uint64_t up_to, uint64_t line_number)
{
	uint64_t missing = up_to - dump->bytes_done;

	dump->bytes_done = up_to;
	dispatcher_note_damage(dump->dispatcher, line_number, missing);
	return dump->dispatcher->sink.gap(dump->dispatcher, BUFFER_GAP_DAMAGED, missing);
}

static int put_digits(struct sysrq_dump *dump, const char *digits, size_t count)
{
	uint8_t bytes[HEX_LINE_MAX / 2 + 1];
	size_t size = 0;

	for (size_t i = 0; i < count; i++) {
		if (dump->digits++ % 2 == 0)
			dump->high_digit = hex_value(digits[i]);
		else if (dump->high_digit >= 0)
			bytes[size++] = dump->high_digit * 16 + hex_value(digits[i]);
	}
	dump->bytes_done += size;
	return dump->dispatcher->sink.data(dump->dispatcher, bytes, size);
}

/* Noise on a serial line replaces characters, so each stands for one digit. */
static int put_noise(struct sysrq_dump *dump, size_t count, uint64_t line_number)
{
	dump->digits += count;
	dump->high_digit = -1;
	return report_missing(dump, (dump->digits + 1) / 2, line_number);
}

/* Trace on a line with other text: a prefix, a message that cut in, or noise. */
static int put_runs(struct sysrq_dump *dump, const char *text, uint64_t line_number)
{
	const char *previous_end = NULL;
	int err = 0;

	for (const char *start = text; !err && *text; text += *text != '\0') {
		size_t count = hex_run_length(text);

		if (count >= RUN_MIN) {
			size_t word = 0;

			/* Characters joined to the run are damaged digits. */
			while (text - word > (previous_end ? previous_end : start) &&
			       !strchr(" \t:]>", text[-(ptrdiff_t)word - 1]))
				word++;
			if (word)
				err = put_noise(dump, word, line_number);
			if (!err)
				err = put_digits(dump, text, count);
			previous_end = text + count;
		}
		text += count;
	}

	size_t tail = previous_end ? strcspn(previous_end, " \t[<") : 0;

	return err || !tail ? err : put_noise(dump, tail, line_number);
}

static int put_line(struct sysrq_dump *dump, const char *text, uint64_t line_number)
{
	text = line_prefix_skip(text);
	if (text[strspn(text, "0123456789abcdefABCDEF" BLANKS)])
		return put_runs(dump, text, line_number);
	for (int err; *text; text += strspn(text, " \t")) {
		size_t count = hex_run_length(text);

		if ((err = put_digits(dump, text, count)))
			return err;
		text += count;
	}
	return 0;
}

static int finish(struct sysrq_dump *dump, bool has_marker, uint64_t line_number)
{
	struct dispatcher *dispatcher = dump->dispatcher;
	uint64_t announced = dump->words * 8;
	int err = 0;

	if (!has_marker)
		diag_note_at(dispatcher->diag, dispatcher->info->name, dump->buffer.line,
			     "the dump has no end marker");
	else if (announced && announced != dump->digits)
		diag_note_at(dispatcher->diag, dispatcher->info->name, dump->buffer.line,
			     "the dump should have %" PRIu64 " hex digits and has %" PRIu64
			     "; the trace is unreliable from wherever they differ",
			     announced, dump->digits);
	if (announced / 2 > dump->bytes_done)
		err = report_missing(dump, announced / 2, line_number);
	dump->is_open = false;
	dump->words = 0;
	return err ? err : dispatcher->sink.end(dispatcher);
}

int sysrq_dump_line(struct sysrq_dump *dump, char *text, uint64_t line_number)
{
	const char *after, *marker = text_find_phrase(text, END_MARKER, &after);

	if (marker) {
		size_t length = marker - text;

		while (length && strchr("- \t", text[length - 1]))
			length--;
		text[length] = '\0';
	}

	int err = put_line(dump, text, line_number);

	return err || !marker ? err : finish(dump, true, line_number);
}

int sysrq_dump_cut(struct sysrq_dump *dump, uint64_t line_number)
{
	return dump->is_open ? finish(dump, false, line_number) : 0;
}
