#include "common/analysis.h"
#include "view/totals.h"

static bool big_endian;

const struct cli_option gmon_options[] = {
	{ "big-endian", 0, NULL, "the target is big-endian, and neither the log nor an ELF says so",
	  cli_set_flag, &big_endian },
	{ 0 },
};

static const char *describe(const struct program *program, char text[2 * BUILD_ID_MAX + 1])
{
	if (program->image)
		return program->image->path;
	return program->build_id.size ? build_id_format(&program->build_id, text) : "unknown";
}

/* gmon.out becomes gmon-2-loader.elf.out: the number keeps images of one name apart. */
static char *path_for(const char *first, const struct program *program, size_t number)
{
	char id[2 * BUILD_ID_MAX + 1], *path;
	const char *dot = strrchr(basename(first), '.');
	int stem = dot ? (int)(dot - first) : (int)strlen(first);

	if (number == 1)
		return strdup(first);
	if (asprintf(&path, "%.*s-%zu-%.*s%s", stem, first, number, program->image ? 64 : 8,
		     basename(describe(program, id)), first + stem) < 0)
		return NULL;
	return path;
}

/* Those with an image first, so that the plain name goes to the one that the user gave. */
static size_t list_programs(const struct profile *profile, struct program **programs)
{
	size_t count = 0;

	for (int with_image = 1; with_image >= 0; with_image--) {
		for (size_t i = 0; i < profile->catalog->programs.count; i++) {
			struct program *program = profile->catalog->programs.items[i];

			if ((program->image != NULL) == with_image &&
			    gmon_has_data(profile, program))
				programs[count++] = program;
		}
	}
	return count;
}

static int write_files(const struct profile *profile, const struct pipeline *pipeline)
{
	struct program *programs[CATALOG_PROGRAMS_MAX];
	struct output outputs[CATALOG_PROGRAMS_MAX] = { 0 };
	char *paths[CATALOG_PROGRAMS_MAX] = { 0 }, id[2 * BUILD_ID_MAX + 1];
	const char *first = output_path ? output_path : "gmon.out";
	size_t count = list_programs(profile, programs);
	int err = count ? 0 : diag_fail(&cli_diag, ERR_EMPTY, "the capture holds no calls");

	(void)pipeline;
	if (count > 1 && !strcmp(first, "-"))
		return diag_fail(&cli_diag, ERR_USAGE,
				 "the log has %zu images, and each needs a file", count);
	for (size_t i = 0; !err && i < count; i++) {
		programs[i]->big_endian |= big_endian;
		paths[i] = path_for(first, programs[i], i + 1);
		err = paths[i] ? output_open(&outputs[i], paths[i], &cli_diag) : ERR_MEMORY;
		if (!err)
			err = gmon_write(outputs[i].file, profile, programs[i], &cli_diag);
	}
	for (size_t i = 0; i < count; i++) {
		err = output_close(&outputs[i], err);
		if (!err && count > 1)
			diag_summary(&cli_diag, "wrote %s for image %s", paths[i],
				     describe(programs[i], id));
		if (!err)
			gmon_note_missing_text(programs[i]->image, paths[i], &cli_diag);
		if (!err && !programs[i]->image && programs[i]->was_relocated)
			diag_note(
				&cli_diag,
				"%s: the firmware was relocated, so gprof may not find these addresses in its ELF; give the ELF with -e",
				paths[i]);
		free(paths[i]);
	}
	return err;
}

int gmon_files_run(int count, char **captures)
{
	const struct analysis_needs needs = { .image_if_it_matches = true,
					      .real_frames_only = true };

	return analysis_profile(needs, count, captures, write_files);
}
