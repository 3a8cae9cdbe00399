/* Names a boot stage after its image file. */
#pragma once

#include "image/address_map.h"

/*
 * The file's name without its extension, and with as many directories as tell it from the other
 * `images`, which may be NULL. The caller frees it; NULL if memory ran out.
 */
char *stage_name_of_image(const struct image *image, const struct address_map *images);
