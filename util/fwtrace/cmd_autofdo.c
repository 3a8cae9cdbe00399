#include <inttypes.h>
#include <unistd.h>

#include "fwtrace/line_views.h"
#include "view/amount.h"
#include "view/autofdo/autofdo.h"

/* With this many windows, a hot function's share is accurate to about two percentage points. */
#define ENOUGH_WINDOWS 500
/* What that many windows hold at the default length, at 5 cycles for each instruction. */
#define FEWEST_INSTRUCTIONS 500000
/* A few windows will do if they are long ones. */
#define AMPLE_INSTRUCTIONS 10000000

enum format {
	FORMAT_GCC,
	FORMAT_LLVM,
	FORMAT_TEXT,
};

static enum format format;
static unsigned int gcov_version; /* 0 if not given */

static const char *set_version(void *target, const char *value)
{
	*(unsigned int *)target = !strcmp(value, "3") ? 3 : 2;
	return strcmp(value, "2") && strcmp(value, "3") ? "2 or 3" : NULL;
}

static const char *set_format(void *target, const char *value)
{
	static const char *const names[] = {
		[FORMAT_GCC] = "gcc",
		[FORMAT_LLVM] = "llvm",
		[FORMAT_TEXT] = "text",
	};

	return CLI_CHOOSE((enum format *)target, value, names) ? NULL : "gcc, llvm or text";
}

static const struct cli_option options[] = {
	{ "format", 0, "NAME", "gcc (the default), llvm, or text: ranges and branches", set_format,
	  &format },
	{ "gcov-version", 0, "2|3",
	  "of the gcc format: 2 (the default) up to GCC 15, 3 from GCC 16", set_version,
	  &gcov_version },
	{ 0 },
};

static void note_size(const struct code_profile *code)
{
	uint64_t windows = code->range_counts.windows, instructions = code->all_instructions;

	diag_note(&cli_diag, "%" PRIu64 " instruction%s in %" PRIu64 " window%s", instructions,
		  plural(instructions), windows, plural(windows));
	if (instructions < (windows < ENOUGH_WINDOWS ? AMPLE_INSTRUCTIONS : FEWEST_INSTRUCTIONS))
		diag_note(
			&cli_diag,
			"too few samples, unless that is the whole workload: aim for %d windows and %d instructions. Run for longer, take a lower CONFIG_TRACE_ETM_PRESET, or add more dumps",
			ENOUGH_WINDOWS, FEWEST_INSTRUCTIONS);
}

static void note_mismatches(const struct samples *samples, const struct code_profile *code)
{
	double left_out =
		percent_of(code->all_instructions - samples->instructions, code->all_instructions);

	if (left_out >= 10)
		diag_note(
			&cli_diag,
			"%.0f%% of the instructions are left out: they are not in functions that were compiled with -g",
			left_out);
	if (samples->foreign_instructions > samples->instructions / 2)
		diag_note(
			&cli_diag,
			"the image was not built by %s, and compilers number the blocks of a line differently: the profile fits best the one that built it",
			format == FORMAT_LLVM ? "Clang" : "GCC");
}

static int write_samples(FILE *file, const struct code_profile *code)
{
	struct samples samples;
	int err = samples_build(&samples, code,
				format == FORMAT_LLVM ? COMPILER_CLANG : COMPILER_GCC);

	if (!err && !samples.root.total)
		err = diag_fail(
			&cli_diag, ERR_EMPTY,
			"none of the code that ran has source lines; give -e an ELF that was built with -g");
	if (!err) {
		note_mismatches(&samples, code);
		if (format == FORMAT_LLVM)
			autofdo_write_llvm(file, &samples);
		else if (autofdo_write_gcc(file, &samples, gcov_version ?: 2))
			err = diag_no_memory(&cli_diag);
	}
	samples_free(&samples);
	return err;
}

static int write_result(FILE *file, const struct code_profile *code)
{
	int err = (format == FORMAT_TEXT ? autofdo_write_ranges : write_samples)(file, code);

	if (!err)
		note_size(code);
	return err;
}

static int run(int count, char **captures)
{
	if (gcov_version && format != FORMAT_GCC)
		return diag_fail(&cli_diag, ERR_USAGE, "--gcov-version is only for --format gcc");
	if (format == FORMAT_GCC && !output_path && isatty(STDOUT_FILENO))
		return diag_fail(&cli_diag, ERR_USAGE,
				 "GCC's profile is binary: name a file, as in -o firmware.afdo");
	return line_view_run((struct analysis_needs){ .image = true,
						      .instructions = true,
						      .counts_only = true,
						      .addresses_only = format == FORMAT_TEXT },
			     count, captures, write_result);
}

const struct cli_command autofdo_command = {
	.name = "autofdo",
	.summary = "Write a sample profile for the compiler",
	CLI_CAPTURES,
	.examples = "fwtrace autofdo -e firmware.elf -o firmware.afdo run1.log run2.log\n"
		    "fwtrace autofdo -e firmware.elf --format llvm -o firmware.prof serial.log\n",
	.options = { options, LINE_VIEW_OPTION_GROUPS },
	.run = run,
};
