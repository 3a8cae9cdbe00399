#include "common/image_options.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "common/cli.h"

static struct cli_strings elf_arguments, symbol_arguments;
static struct address_map all_images;

const struct cli_option image_options[] = {
	{ "elf", 'e', "ELF[@OFFSET]", "an image, and what was added to its addresses; repeatable",
	  cli_add_string, &elf_arguments },
	{ "symbols", 0, "FILE[@OFFSET]", "an nm or System.map table, where there is no ELF",
	  cli_add_string, &symbol_arguments },
	{ 0 },
};

/* Cuts "@OFFSET" off a path, unless a file really has that name. */
static int split_offset(char *path, struct mapping *mapping)
{
	char *at = strrchr(path, '@');

	if (!at || strchr(at, '/') || !access(path, F_OK))
		return 0;

	const char *number = at + 1 + (at[1] == '-' || at[1] == '+');

	if (cli_set_number(&mapping->offset, number))
		return diag_fail(&cli_diag, ERR_USAGE,
				 "%s: the offset must be a number, such as 0x7f00000 or -4096",
				 path);
	if (at[1] == '-')
		mapping->offset = -mapping->offset;
	mapping->offset_given = true;
	*at = '\0';
	return 0;
}

static int open_symbols(const char *path, struct diag *diag, struct image **image)
{
	struct input input;
	int err = input_open(&input, path, diag);

	if (err)
		return err;
	err = image_read_symbols(&input, image);
	input_close(&input);
	return err;
}

int images_add(struct address_map *images, const char *argument, bool is_elf)
{
	struct mapping mapping = { 0 };
	char *path = strdup(argument);
	int err = path ? split_offset(path, &mapping) : ERR_MEMORY;

	if (!err)
		err = named_files_add_input(path);
	if (!err)
		err = (is_elf ? image_open_elf : open_symbols)(path, &cli_diag, &mapping.image);
	if (!err)
		err = address_map_add(images, mapping);
	free(path);
	return err;
}

int images_open(const struct address_map **images)
{
	int err = 0;

	*images = &all_images;
	if (all_images.mappings.count)
		return 0;
	for (size_t i = 0; !err && i < elf_arguments.list.count; i++)
		err = images_add(&all_images, elf_arguments.list.items[i], true);
	for (size_t i = 0; !err && i < symbol_arguments.list.count; i++)
		err = images_add(&all_images, symbol_arguments.list.items[i], false);
	return err;
}

const char *images_default_path(const char **reason)
{
	static char found[PATH_MAX];
	char program[PATH_MAX] = "", beside[PATH_MAX + 32];
	const char *from_environment = getenv("FWTRACE_ELF");

	*reason = "from $FWTRACE_ELF";
	if (from_environment && from_environment[0])
		return from_environment;

	/* The build leaves this link: look from the current directory, then from build/bin. */
	*reason = "the last image built here";
	if (realpath("build/last-firmware.elf", found))
		return found;
	if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
		return NULL;
	snprintf(beside, sizeof(beside), "%.*s/../last-firmware.elf",
		 (int)(strrchr(program, '/') - program), program);
	return realpath(beside, found);
}

int images_open_or_default(const struct address_map **images)
{
	int err = images_open(images);

	if (err || all_images.mappings.count)
		return err;

	const char *reason, *path = images_default_path(&reason);

	if (!path)
		return diag_fail(
			&cli_diag, ERR_EMPTY,
			"no image: give -e ELF or set FWTRACE_ELF; none has been built here");
	diag_note(&cli_diag, "using %s, %s", path, reason);
	return images_add(&all_images, path, true);
}
