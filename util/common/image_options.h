/* The -e, --symbols and --overlay options. */
#pragma once

#include "common/cli.h"
#include "image/address_map.h"

extern const struct cli_option image_options[];

/* Opens the images that the options name, maybe none. They live until the program ends. */
int images_open(const struct address_map **images);

/*
 * For programs that cannot work without one: when the options name none, this takes
 * $FWTRACE_ELF, else the last image built here, and says which.
 */
int images_open_or_default(const struct address_map **images);

/* The default image's path, or NULL. `reason` is set to where it came from, for a message. */
const char *images_default_path(const char **reason);

/* Opens "FILE[@OFFSET]" into a map of the caller's. */
int images_add(struct address_map *images, const char *argument, bool is_elf);
/* After the last images_add(): checks --overlay, and notes what the images cannot tell. */
int images_check(const struct address_map *images);
