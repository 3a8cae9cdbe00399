#include "view/totals.h"

#include <inttypes.h>
#include <math.h>

enum gmon_tag {
	TAG_HISTOGRAM = 0,
	TAG_ARC = 1,
};

#define GMON_VERSION      1
#define DIMENSION_SIZE    15
#define BIN_SIZE          2 /* bytes of code; the smallest histogram bin that gprof accepts */
#define TICKS_PER_RUN_MIN 100000
/* Bins have 16 bits and arc counts 32, but gprof adds up repeated entries. At most this many. */
#define REPEATS_MAX 65536

struct sample {
	uint64_t address, cost;
};

struct writer {
	FILE *file;
	const struct profile *profile;
	const struct program *program;
	ARRAY(struct sample) samples;
	const char *dimension;
	uint64_t cost_per_unit, ticks_per_unit;
};

static void put_number(const struct writer *writer, uint64_t value, unsigned int size)
{
	for (unsigned int i = 0; i < size; i++)
		fputc((int)(value >> 8 * (writer->program->big_endian ? size - 1 - i : i) & 0xff),
		      writer->file);
}

static void put_address(const struct writer *writer, uint64_t address)
{
	put_number(writer, address, writer->program->pointer_size == 8 ? 8 : 4);
}

/*
 * gprof prints two decimals, which in seconds would show most firmware as 0.00. So the unit is
 * the largest in which the whole run still has significant digits.
 */
static void choose_scale(struct writer *writer)
{
	static const char *const dimensions[][4] = {
		[UNIT_NONE] = { "calls", "kcalls", "Mcalls", "Gcalls" },
		[UNIT_NANOSECONDS] = { "ns", "us", "ms", "seconds" },
		[UNIT_CYCLES] = { "cycles", "kcycles", "Mcycles", "Gcycles" },
		[UNIT_INSTRUCTIONS] = { "insns", "kinsns", "Minsns", "Ginsns" },
		[UNIT_TICKS] = { "ticks", "kticks", "Mticks", "Gticks" },
		[UNIT_SAMPLES] = { "samples" },
	};
	const struct profile *profile = writer->profile;
	uint64_t whole = profile->unit ? profile->all_cost : profile->all_calls;
	uint64_t least = profile->unit == UNIT_NANOSECONDS ? 1 : 100;
	size_t step = 0;

	for (writer->cost_per_unit = 1; step < 3 && dimensions[profile->unit][step + 1] &&
					whole / writer->cost_per_unit / 1000 >= least;
	     step++)
		writer->cost_per_unit *= 1000;
	writer->dimension = dimensions[profile->unit][step];
	writer->ticks_per_unit = MIN(writer->cost_per_unit, TICKS_PER_RUN_MIN / least);
}

static void put_bin(const struct writer *writer, struct sample sample)
{
	char dimension[DIMENSION_SIZE + 1] = "";
	double exact = (double)sample.cost * (double)writer->ticks_per_unit /
		       (double)writer->cost_per_unit;
	/* gprof leaves out a root with no time below it, so every function gets a tick. */
	uint64_t ticks = (uint64_t)fmin(fmax(round(exact), 1), (double)UINT16_MAX * REPEATS_MAX);

	strcpy(dimension, writer->dimension);
	dimension[DIMENSION_SIZE] = writer->dimension[0];
	for (; ticks; ticks -= MIN(ticks, UINT16_MAX)) {
		fputc(TAG_HISTOGRAM, writer->file);
		put_address(writer, sample.address);
		put_address(writer, sample.address + BIN_SIZE);
		put_number(writer, 1, 4);
		put_number(writer, writer->ticks_per_unit, 4);
		fwrite(dimension, sizeof(dimension), 1, writer->file);
		put_number(writer, MIN(ticks, UINT16_MAX), 2);
	}
}

static bool add_sample(struct writer *writer, uint64_t address, uint64_t cost)
{
	return array_push(&writer->samples,
			  (struct sample){ address & ~(uint64_t)(BIN_SIZE - 1), cost });
}

static bool collect_histogram(struct writer *writer)
{
	const struct profile *profile = writer->profile;
	bool ok = true;

	for (size_t i = 0; ok && i < profile->histogram.count; i++) {
		const struct sample_count *bin = &profile->histogram.items[i];

		if (bin->at.program == writer->program)
			ok = add_sample(writer, bin->at.address, bin->count);
	}
	return ok;
}

static void note_samples_without_pc(const struct profile *profile, struct diag *diag)
{
	uint64_t left_out = profile->all_cost;

	for (size_t i = 0; i < profile->histogram.count; i++)
		left_out -= MIN(left_out, profile->histogram.items[i].count);
	if (profile->unit == UNIT_SAMPLES && left_out)
		diag_note(diag,
			  "the histogram leaves out %" PRIu64
			  " sample%s with no PC, as when the core slept",
			  left_out, plural(left_out));
}

/* Uses each call's target address: gprof sees each copy of a header's static function apart. */
static bool collect_samples(struct writer *writer)
{
	const struct profile *profile = writer->profile;
	uint64_t *in_calls = calloc(profile->functions.count + 1, sizeof(*in_calls));
	bool ok = in_calls;

	for (size_t i = 0; ok && i < profile->calls.count; i++) {
		const struct call *call = profile->catalog->calls.items[i];
		const struct call_cost *cost = &profile->calls.items[i];

		in_calls[call->callee->id] += cost->self;
		if (cost->count && call->callee->program == writer->program)
			ok = add_sample(writer, call->to, profile->unit ? cost->self : cost->count);
	}
	for (size_t i = 0; ok && i < profile->functions.count; i++) {
		const struct function *function = profile->catalog->functions.items[i];
		uint64_t rest = profile->functions.items[i].self - in_calls[i];

		if (rest && function->program == writer->program)
			ok = add_sample(writer, function->address, rest);
	}
	free(in_calls);
	return ok;
}

static int by_address(const void *left, const void *right)
{
	return COMPARE(((const struct sample *)left)->address,
		       ((const struct sample *)right)->address);
}

static void add_cost(struct sample *sum, const struct sample *more)
{
	sum->cost += more->cost;
}

static void put_arc(const struct writer *writer, const struct call *call, uint64_t count)
{
	count = MIN(count, (uint64_t)UINT32_MAX * REPEATS_MAX);
	for (; count; count -= MIN(count, UINT32_MAX)) {
		fputc(TAG_ARC, writer->file);
		put_address(writer, call->from);
		put_address(writer, call->to);
		put_number(writer, MIN(count, UINT32_MAX), 4);
	}
}

/* An exception has no call site, so it gets no arc: to gprof, its handler is a root. */
static bool is_arc_of(const struct call *call, const struct program *program)
{
	return call->callee->program == program && (call->from || call->caller->symbol);
}

/* gprof takes a local symbol such as f.part.0 for a label in the function before it. */
static bool gprof_ignores(const struct symbol *symbol)
{
	return symbol && symbol->local && symbol->name[symbol_stem_size(symbol->name)];
}

static void note_limits(const struct profile *profile, const struct program *program,
			struct diag *diag)
{
	const struct image *image = program->image;
	const struct symbol *example = NULL;
	uint64_t from_nowhere = 0, misplaced = 0;

	for (size_t i = 0; image && i < profile->calls.count; i++) {
		const struct call *call = profile->catalog->calls.items[i];
		uint64_t count = profile->calls.items[i].count;

		if (!count || !is_arc_of(call, program))
			continue;

		const struct symbol *caller = image_function_at(image, call->from);
		const struct symbol *callee = image_function_at(image, call->to);

		if (!caller || call->caller->program != program) {
			from_nowhere += count;
		} else if (gprof_ignores(caller) || gprof_ignores(callee)) {
			example = gprof_ignores(callee) ? callee : caller;
			misplaced += count;
		}
	}
	if (from_nowhere)
		diag_note(diag,
			  "gprof will drop or misplace %" PRIu64
			  " call%s from outside the functions of %s; 'fwtrace graph' shows them",
			  from_nowhere, plural(from_nowhere), image->path);
	if (example)
		diag_note(
			diag,
			"gprof ignores local symbols such as %s, and will misplace %" PRIu64
			" call%s; use 'fwtrace graph', or: nm -n %s | grep -Fv '$' >symbols; gprof -S symbols ...",
			example->name, misplaced, plural(misplaced), image->path);
}

/* Writes one word for a shell. */
static void append_word(char *text, size_t size, const char *word, const char *ending)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-";
	const char *quote = word[strspn(word, plain)] ? "'" : "";

	message_append(text, size, " ", "%s", quote);
	for (; *word; word++)
		message_append(text, size, "", *word == '\'' ? "'\\''" : "%c", *word);
	message_append(text, size, "", "%s%s", quote, ending);
}

/*
 * gprof ends the last function where .text ends, so the highest section is the one to rename. The
 * generic ELF format lets any GNU objcopy do it, whichever CPU it was built for.
 */
void gmon_note_missing_text(const struct image *image, const char *path, struct diag *diag)
{
	const char *section = image ? image_text_section(image) : NULL;
	char command[DIAG_MESSAGE_SIZE] = "";

	if (!section || !strcmp(section, ".text"))
		return;
	message_append(command, sizeof(command), "", "objcopy -I elf%u-%s --rename-section",
		       image->pointer_size * 8, image->big_endian ? "big" : "little");
	append_word(command, sizeof(command), section, "=.text");
	append_word(command, sizeof(command), image->path, " for-gprof.elf && gprof for-gprof.elf");
	append_word(command, sizeof(command), strcmp(path, "-") ? path : "gmon.out", "");
	diag_note(diag, "%s: gprof refuses an ELF with no .text section; run: %s", image->path,
		  command);
}

bool gmon_has_data(const struct profile *profile, const struct program *program)
{
	for (size_t i = 0; i < profile->functions.count; i++)
		if ((profile->functions.items[i].calls || profile->functions.items[i].self) &&
		    profile->catalog->functions.items[i]->program == program)
			return true;
	return false;
}

int gmon_write(FILE *file, const struct profile *profile, const struct program *program,
	       struct diag *diag)
{
	static const char spare[12];
	struct writer writer = { .file = file, .profile = profile, .program = program };
	bool ok = (profile->unit == UNIT_SAMPLES ? collect_histogram : collect_samples)(&writer);

	choose_scale(&writer);
	fputs("gmon", file);
	put_number(&writer, GMON_VERSION, 4);
	fwrite(spare, sizeof(spare), 1, file);
	array_merge(&writer.samples, by_address, add_cost);
	for (size_t i = 0; i < writer.samples.count; i++)
		put_bin(&writer, writer.samples.items[i]);
	for (size_t i = 0; i < profile->calls.count; i++)
		if (is_arc_of(profile->catalog->calls.items[i], program))
			put_arc(&writer, profile->catalog->calls.items[i],
				profile->calls.items[i].count);
	note_limits(profile, program, diag);
	note_samples_without_pc(profile, diag);
	free(writer.samples.items);
	return ok ? 0 : diag_no_memory(diag);
}
