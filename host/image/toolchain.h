/* What the compiler and the linker left in an ELF, for the tools that read profiles of it. */
#pragma once

#include "image/scopes.h"

bool image_built_by_clang(const struct image *image, const struct scope *scope);

/* Whether the line table says that a statement begins at an address. */
bool image_starts_statement(struct image *image, uint64_t address);

/* The address of the first loadable segment; 0 if there is none. */
uint64_t image_first_load_address(const struct image *image);
