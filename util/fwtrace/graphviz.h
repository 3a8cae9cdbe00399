/* Draws a graph with Graphviz's dot. */
#pragma once

#include <stdio.h>

/* `format` is one of dot's, such as "png". `dot_source` is read from its start. */
int graphviz_render(FILE *dot_source, const char *format, FILE *picture, const char *picture_name);
