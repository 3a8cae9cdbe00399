/* The flame graph, as a picture and as folded stacks. */
#pragma once

#include <stdio.h>

#include "view/flame/stack_tree.h"

/* One SVG file that needs nothing else. In a browser it zooms and searches. */
void flame_write_svg(FILE *file, const struct stack_tree *tree, const char *title);
/* A line "main;boot;delay 1200" for each stack. Returns 0 or ERR_MEMORY. */
int flame_write_folded(FILE *file, const struct stack_tree *tree);
