/* The -o and --json options, and the check that no output overwrites an input. */
#include "common/cli.h"

#include <sys/stat.h>

struct named_file {
	dev_t device;
	ino_t inode;
	bool is_output;
};

static ARRAY(struct named_file) files;

static int add(const char *path, bool is_output)
{
	struct stat status;

	if (!strcmp(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;

	const struct named_file file = { status.st_dev, status.st_ino, is_output };

	for (size_t i = 0; i < files.count; i++) {
		const struct named_file *other = &files.items[i];

		if (other->device == file.device && other->inode == file.inode &&
		    other->is_output != is_output)
			return diag_fail(&cli_diag, ERR_USAGE,
					 "%s: is an input, and the result would replace it", path);
	}
	return array_push(&files, file) ? 0 : diag_no_memory(&cli_diag);
}

int named_files_add_input(const char *path)
{
	return add(path, false);
}

int named_files_add_output(const char *path)
{
	return add(path, true);
}

const char *output_path;
bool output_json;

const struct cli_option output_options[] = {
	{ "output", 'o', "FILE", "write the result to FILE", cli_set_string, &output_path },
	{ 0 },
};

const struct cli_option json_options[] = {
	{ "json", 0, NULL, "write JSON", cli_set_flag, &output_json },
	{ 0 },
};

int result_open(struct output *output)
{
	return output_open(output, output_path, &cli_diag);
}
