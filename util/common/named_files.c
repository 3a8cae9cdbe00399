#include "common/named_files.h"

#include <sys/stat.h>

static bool is_file(const char *path, const struct stat *file)
{
	struct stat status;

	return !stat(path, &status) && status.st_dev == file->st_dev &&
	       status.st_ino == file->st_ino;
}

void named_files_note(struct named_files *files, const struct cli_option *option, const char *value)
{
	if (option->letter == 'o')
		files->output = value;
	else if (option->value &&
		 (!strncmp(option->value, "ELF", 3) || !strncmp(option->value, "FILE", 4)) &&
		 files->image_count < ARRAY_SIZE(files->images))
		files->images[files->image_count++] = value;
}

int named_files_check(const struct named_files *files, int count, char **operands)
{
	struct stat output;
	bool is_input = false;

	if (!files->output || stat(files->output, &output) || !S_ISREG(output.st_mode))
		return 0;
	for (int i = 0; i < count; i++)
		is_input |= is_file(operands[i], &output);
	for (size_t i = 0; i < files->image_count; i++)
		is_input |= is_file(files->images[i], &output);
	return is_input ? diag_fail(&cli_diag, ERR_USAGE,
				    "%s: is an input, and -o would replace it", files->output) :
			  0;
}
