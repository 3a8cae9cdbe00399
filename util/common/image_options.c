#include "common/image_options.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "common/cli.h"

static struct cli_strings elf_arguments, symbol_arguments, overlay_arguments;
static struct address_map all_images;

const struct cli_option image_options[] = {
	{ "elf", 'e', "ELF[@OFFSET]", "an image, and what was added to its addresses; repeatable",
	  cli_add_string, &elf_arguments },
	{ "symbols", 0, "FILE[@OFFSET]", "an nm or System.map table, where there is no ELF",
	  cli_add_string, &symbol_arguments },
	{ "overlay", 0, "SECTION",
	  "of code sections with the same addresses, the one that was loaded; repeatable",
	  cli_add_string, &overlay_arguments },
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

static int open_elf(const char *path, const char *debug_path, struct image **image)
{
	const struct elf_options options = { debug_path,
					     (const char *const *)overlay_arguments.list.items,
					     overlay_arguments.list.count };

	return image_open_elf_with(path, &options, &cli_diag, image);
}

/* Makes one image of a stripped ELF and its debug file, in either order. Returns 1 if it did. */
static int pair_up(struct address_map *images, struct mapping *added)
{
	for (size_t i = 0; i < images->mappings.count; i++) {
		struct mapping *known = &images->mappings.items[i];
		bool is_debug = image_is_completed_by(known->image, added->image);
		struct image *whole;

		if ((!is_debug && !image_is_completed_by(added->image, known->image)) ||
		    (known->offset_given && added->offset_given && known->offset != added->offset))
			continue;

		int err = is_debug ? open_elf(known->image->path, added->image->path, &whole) :
				     open_elf(added->image->path, known->image->path, &whole);

		image_close(added->image);
		if (err)
			return err;
		image_close(known->image);
		if (added->offset_given)
			*known = *added;
		known->image = whole;
		return 1;
	}
	return 0;
}

int images_add(struct address_map *images, const char *argument, bool is_elf)
{
	struct mapping mapping = { 0 };
	char *path = strdup(argument);
	int err = path ? split_offset(path, &mapping) : ERR_MEMORY;

	if (!err)
		err = named_files_add_input(path);
	if (!err)
		err = is_elf ? open_elf(path, NULL, &mapping.image) :
			       open_symbols(path, &cli_diag, &mapping.image);
	if (!err)
		err = pair_up(images, &mapping);
	if (!err)
		err = address_map_add(images, mapping);
	free(path);
	return MIN(err, 0);
}

static void note_limits(const struct image *image)
{
	char sections[DIAG_MESSAGE_SIZE / 2] = "";

	if (image->debug_problem[0])
		diag_note(&cli_diag, "%s: %s", image->path, image->debug_problem);
	for (size_t i = 0; i < image->overlay_count; i++)
		if (image->overlays[i].state == OVERLAY_UNDECIDED)
			message_list(sections, sizeof(sections), "%s", image->overlays[i].section);
	if (sections[0])
		diag_note(
			&cli_diag,
			"%s: the overlays %s share addresses. Until --overlay SECTION says which was loaded, their functions have every possible name and no lines, and instruction trace has a gap there",
			image->path, sections);
}

static int check_overlay(const struct address_map *images, const char *section)
{
	char known[DIAG_MESSAGE_SIZE / 2] = "";

	for (size_t n = 0; n < images->mappings.count; n++) {
		const struct image *image = images->mappings.items[n].image;

		for (size_t i = 0; i < image->overlay_count; i++) {
			if (strcmp(image->overlays[i].section, section))
				message_list(known, sizeof(known), "%s",
					     image->overlays[i].section);
			else if (image->overlays[i].state == OVERLAY_CHOSEN)
				return 0;
			else
				return diag_fail(
					&cli_diag, ERR_USAGE,
					"--overlay %s: a later --overlay has the same addresses",
					section);
		}
	}
	return diag_fail(&cli_diag, ERR_USAGE, "--overlay %s: no such overlay; the images have %s",
			 section, known[0] ? known : "none");
}

int images_check(const struct address_map *images)
{
	int err = 0;

	for (size_t i = 0; !err && images->mappings.count && i < overlay_arguments.list.count; i++)
		err = check_overlay(images, overlay_arguments.list.items[i]);
	for (size_t i = 0; !err && i < images->mappings.count; i++)
		note_limits(images->mappings.items[i].image);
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
	return err ? err : images_check(&all_images);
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
	err = images_add(&all_images, path, true);
	return err ? err : images_check(&all_images);
}
