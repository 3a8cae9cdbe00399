/* What a command reads and writes. A slip after -o must not cost a capture or an image. */
#pragma once

#include "common/cli.h"

/* Each fails if the file has also been named the other way. */
int named_files_add_input(const char *path);
int named_files_add_output(const char *path);
